// Other orders of the cells, and other ways to share them among the ranks.
#include <fmt/core.h>

#include <algorithm>

#include "analysis/findings/numbers.h"
#include "mapping/renumber/new_case.h"
#include "tune/candidates.h"
#include "tune/meshes.h"

namespace foamscope::tune {
namespace {

void add_decompositions(const Situation& now, Candidates& candidates) {
    const auto& subject = now.subject;
    const auto settings = now.setup.settings();
    const auto values = subject.values_with(decompose_dict, settings);
    const auto method = value_at(values, {"method"});
    const double blamed = now.found("load-imbalance") + now.found("halo-volume");
    const double lost =
        1 - now.diagnosis.overview.efficiency.value_or(analysis::Efficiency{1}).parallel;
    const auto offer = [&](const std::string& title, std::vector<Setting> own, double promise) {
        if (subject.values_with(decompose_dict, own) != values) {
            candidates.open.push_back(
                {{Kind::decomposition, "decomposition", "decompose by " + title, std::move(own),
                  MeshStep::decompose},
                 promise});
        }
    };
    offer("scotch", even_decomposition(subject, settings, "scotch"), 0.3 * lost + blamed);
    offer("metis", even_decomposition(subject, settings, "metis"), 0.05 * lost);
    if (now.extent) {
        // The second is for cells that are long in the domain's longest direction.
        auto extent = *now.extent;
        for (const double gain : {0.25, 0.1}) {
            const auto parts = split_evenly(subject.launch.ranks, extent);
            const auto text = fmt::format("({} {} {})", parts[0], parts[1], parts[2]);
            auto own = even_decomposition(subject, settings, "hierarchical");
            own.push_back({decompose_dict, {"hierarchicalCoeffs", "n"}, text});
            offer("hierarchical " + text, std::move(own), gain * lost + 0.9 * blamed);
            auto sorted = extent;
            std::ranges::sort(sorted);
            *std::ranges::max_element(extent) = sorted[1] / 2;
        }
    }

    analysis::rules::Spread work;
    for (const auto& [number, rank] : now.diagnosis.profile.ranks) {
        work.add(rank.usage.time.compute_s);
    }
    if (subject.has_whole_mesh && subject.regions.size() == 1 && method != "manual") {
        auto own = even_decomposition(subject, settings, method);
        own.push_back({decompose_dict, {"weightField"}, cost_field});
        const double uneven = 1 - analysis::rules::ratio(work.mean(), work.most);
        candidates.open.push_back(
            {{Kind::decomposition, "decomposition/weights",
              "weigh the cells by their measured cost", std::move(own), MeshStep::weigh},
             0.5 * (uneven - 0.04),
             method});
    }
}

void add_placement(const Situation& now, Candidates& candidates) {
    if (now.diagnosis.profile.hosts.size() < 2 || !now.subject.has_whole_mesh) {
        candidates.closed[Kind::placement] =
            now.subject.has_whole_mesh
                ? "all ranks are on one host"
                : "the mesh exists only in parts; see foamscope map for a rankfile";
        return;
    }
    // The list meets any constraints already.
    auto own = even_decomposition(now.subject, now.setup.settings(), "manual");
    own.push_back({decompose_dict,
                   {"manualCoeffs", "dataFile"},
                   fmt::format("\"{}\"", mapping::subdomain_list_name)});
    own.push_back({decompose_dict, {"constraints"}, std::nullopt});
    candidates.open.push_back(
        {{Kind::placement, "decomposition/placement",
          "number the subdomains as foamscope map places them", std::move(own), MeshStep::remap},
         0.005 + now.found("poor-placement")});
}

}  // namespace

std::array<std::uint32_t, 3> split_evenly(std::uint32_t ranks, std::array<double, 3> extent) {
    std::vector<std::uint32_t> primes;
    for (std::uint32_t factor = 2; ranks > 1; ++factor) {
        for (; ranks % factor == 0; ranks /= factor) {
            primes.insert(primes.begin(), factor);
        }
    }
    std::array<std::uint32_t, 3> parts{1, 1, 1};
    for (const auto prime : primes) {
        const auto axis =
            static_cast<std::size_t>(std::ranges::max_element(extent) - extent.begin());
        parts[axis] *= prime;
        extent[axis] /= prime;
    }
    return parts;
}

void add_mesh_candidates(const Situation& now, Candidates& candidates) {
    if (now.mesh_changes) {
        for (const auto kind : {Kind::renumber, Kind::decomposition, Kind::placement}) {
            candidates.closed[kind] = "the mesh changes with time";
        }
        return;
    }
    if (now.subject.has_parcels) {
        candidates.closed[Kind::renumber] = "renumberMesh would lose track of the parcels";
    } else {
        candidates.open.push_back(
            {{Kind::renumber, "renumber", "renumber the cells", {}, MeshStep::renumber},
             0.04 + 2 * now.found("mesh-ordering")});
    }
    if (now.subject.launch.ranks > 1) {
        add_decompositions(now, candidates);
        add_placement(now, candidates);
    }
}

}  // namespace foamscope::tune
