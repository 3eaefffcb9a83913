// Where the samples of the program counter fell. Every time here is an estimate from them.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace foamscope::analysis {

/// Sums over the selected ranks.
struct Hotspots {
    std::uint64_t samples = 0;
    /// Clang 14 cannot compare a tuple of strings with one of views.
    struct AsViews {
        using is_transparent = void;
        using Key = std::tuple<std::size_t, std::string_view, std::string_view>;
        bool operator()(const Key& a, const Key& b) const { return a < b; }
    };
    /// By the hash of the name, the library and the name. C++ names begin alike, so they are slow
    /// to compare.
    std::map<std::tuple<std::size_t, std::string, std::string>, double, AsViews> function_s;
    /// By rank, then by the id of a ComponentRow.
    std::map<std::uint32_t, std::map<std::string, double>> component_s;
};

/// Adds the content of a samples block, as far as its records are `wanted`. Returns the bytes
/// that this made `hotspots` grow by. Throws format::Malformed, and then has added nothing.
std::uint64_t add_samples(Hotspots& hotspots, std::uint32_t rank, std::string_view content,
                          const std::function<bool(std::uint64_t record)>& wanted);

struct ComponentRow {
    /// "turbulence", "thermophysics", "chemistry", "assembly", "linear_solvers", "mpi" and the
    /// like, or "user:" and the name of a library.
    std::string id;
    std::string title;
    double time_s = 0;  ///< Mean over ranks, as in the next.
    double share = 0;   ///< Of all samples.
};

struct FunctionRow {
    std::string library;
    std::string function;  ///< Demangled; empty if the library has no name for the address.
    double time_s = 0;
    double share = 0;
};

/// Costliest first; empty if nothing was sampled.
std::vector<ComponentRow> components_of(const Hotspots& hotspots);
std::vector<FunctionRow> functions_of(const Hotspots& hotspots, std::size_t most);

}  // namespace foamscope::analysis
