#include "analysis/findings/decomposition.h"

namespace foamscope::analysis::rules {

// Empty coefficients would merge with the old ones, and leave any processorWeights in force.
Change even_decomposition(std::uint64_t parts) {
    return {"system/decomposeParDict",
            fmt::format("numberOfSubdomains {};\nmethod scotch;\n#remove (coeffs scotchCoeffs)",
                        parts)};
}

std::string decompose_again(const Review& review) {
    const auto* flag = review.profile.sections.count("mesh") > 1 ? " -allRegions" : "";
    return fmt::format(
        "Then run `reconstructPar{0}` to keep any results, and `decomposePar{0} -force`.", flag);
}

std::string use_scotch() {
    return "echo 'method scotch; #remove (coeffs scotchCoeffs)' >> system/decomposeParDict";
}

}  // namespace foamscope::analysis::rules
