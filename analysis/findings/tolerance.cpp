#include "analysis/findings/tolerance.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/findings/phrases.h"

namespace foamscope::analysis::rules {

bool advise_sensible_tolerance(const SolverUse& use, double time_s, Finding& finding) {
    // A true residual falls little further. PCG's does, but only because it is a recurrence.
    constexpr double round_off = 1e-13;
    constexpr double sensible = 1e-8;
    auto entries = use.entries;
    std::erase_if(entries, [](const format::Entries* entry) {
        return real_of(*entry, "set.tolerance", 1e-6) >= round_off ||
               real_of(*entry, "set.relTol", 0) > 1e-9;
    });
    if (use.logged ? !use.logged->passes_round_off : entries.empty()) {
        return false;
    }
    finding.title = fmt::format("The equation for {} is asked for more digits than a computer has.",
                                use.fields.front());
    finding.action = "Loosen its tolerance to 1e-8, which is still strict.";
    finding.change = use.logged ? use.change("tolerance 1e-8;")
                                : change_solvers(entries, use.region, "tolerance 1e-8;");
    finding.advice = fmt::format(
        "{} is below round-off. {}. This loosens the tolerance: compare the results.",
        use.logged
            ? "A residual under 1e-13, which these solves reach,"
            : fmt::format("A tolerance of {:g}", real_of(*entries.front(), "set.tolerance", 0)),
        append_to(finding.change.where, finding.change.text));
    const double reached = use.solves.final_residual.value_or(1);
    if (reached >= 0 && reached < sensible) {
        // Solves start from a residual of some 1e-2.
        const auto decades = [](double residual) { return std::log10(1e-2 / residual); };
        finding.gain_s = time_s * (1 - decades(sensible) / decades(std::max(reached, 1e-30)));
    }
    finding.basis =
        "The part of those solves that lay below 1e-8, at a steady rate of convergence.";
    return true;
}

}  // namespace foamscope::analysis::rules
