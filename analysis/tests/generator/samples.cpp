#include <array>
#include <cmath>
#include <map>

#include "analysis/tests/generator/model.h"

namespace foamscope::generator {
namespace {

constexpr std::uint32_t period_ns = 10'000'000;
// In each component. The first few take most of the samples.
constexpr std::uint32_t functions = 64;

struct Component {
    const char* id;
    const char* library;
};

enum Code : std::uint8_t { mpi, linear_solvers, assembly, turbulence, files, function_objects };

constexpr std::array<Component, 6> components{{{"mpi", "libmpi.so"},
                                               {"linear_solvers", "libOpenFOAM.so"},
                                               {"assembly", "libfiniteVolume.so"},
                                               {"turbulence", "libturbulenceModels.so"},
                                               {"files", "libOpenFOAM.so"},
                                               {"function_objects", "libforces.so"}}};

Code code_of(std::size_t stage) {
    if (stages()[stage].equation) {
        return linear_solvers;
    }
    switch (tables().scopes[stages()[stage].scope].kind) {
    case format::ScopeKind::write:
        return files;
    case format::ScopeKind::function_object:
        return function_objects;
    default:
        // What follows the pressure's solver is the turbulence model.
        return stage > 0 && stages()[stage - 1].repeat == Repeat::with_pressure_iterations
                   ? turbulence
                   : assembly;
    }
}

}  // namespace

// A sample's site is for now a number over all components and functions.
void take_samples(const Model& model, std::uint32_t rank, const Step& step,
                  std::vector<format::Sample>& samples) {
    const auto posts = 2 * model.peers_of(rank).size();
    auto until_next_ns = period_ns - 1 - (step.begin_ns + rank * 7'919'000ULL) % period_ns;
    for (std::size_t stage = 0; stage < step.stages.size(); ++stage) {
        const auto& round = step.stages[stage].ranks[rank];
        const auto round_ns = round.work + posts * round.post + round.waitall + round.ending;
        const auto stage_ns = step.stages[stage].rounds * round_ns;
        for (; until_next_ns < stage_ns; until_next_ns += period_ns) {
            const auto code = until_next_ns % round_ns < round.work ? code_of(stage) : mpi;
            const auto luck = std::abs(model.chance(rank, step.number, until_next_ns));
            const auto function = static_cast<std::uint32_t>(std::pow(functions, luck)) - 1;
            samples.push_back({step.number, code * functions + function});
        }
        until_next_ns -= stage_ns;
    }
}

format::Samples named(std::vector<format::Sample> samples) {
    format::Samples block{period_ns, {}, {}, std::move(samples)};
    for (const auto& [id, library] : components) {
        block.names.insert(block.names.end(), {id, library});
    }
    std::map<std::uint32_t, std::uint32_t> sites;
    for (auto& sample : block.samples) {
        const auto [site, is_new] = sites.try_emplace(sample.site, block.sites.size());
        if (is_new) {
            const auto code = sample.site / functions;
            block.sites.push_back(
                {2 * code + 1, static_cast<std::uint32_t>(block.names.size()), 2 * code});
            block.names.push_back(std::string("Foam::generated::") + components[code].id +
                                  "<Foam::Vector<double>>::function" +
                                  std::to_string(sample.site % functions));
        }
        sample.site = site->second;
    }
    return block;
}

}  // namespace foamscope::generator
