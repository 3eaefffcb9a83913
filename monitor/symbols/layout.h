// All that is read from OpenFOAM's objects, and the checks that come before it is believed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace foamscope::symbols {

/// libstdc++'s std::string since GCC 5, and the one before it.
enum class StringAbi { cxx11, counted };

struct Layout {
    StringAbi strings = StringAbi::cxx11;
    std::size_t scalar_bytes = 8;
    std::size_t label_bytes = 4;
};

/// That of the loaded OpenFOAM, whose static objects must have been made. Nothing if it is unknown.
std::optional<Layout> find_layout();

/// Of a string that a function's mangled name vouches for.
std::string_view text_of(const void* string, const Layout& layout);

/// Of what should be a word of at most 1,024 bytes. No pointer in it is trusted.
std::optional<std::string> checked_text_of(const void* word, const Layout& layout);

/// Raises no floating-point exception.
double scalar_at(const void* address, std::size_t bytes);

/// One component of a SolverPerformance.
struct Outcome {
    std::string solver;
    double initial_residual = 0;
    double final_residual = 0;
    std::uint64_t iterations = 0;
    bool stopped_short = false;  ///< Neither converged nor singular.
};

/// Empty unless the object holds `field`'s name and plausible values, each in its place.
std::vector<Outcome> outcomes_of(const void* performance, std::string_view field,
                                 std::size_t components, const Layout& layout);

}  // namespace foamscope::symbols
