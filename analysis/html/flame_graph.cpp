#include <algorithm>
#include <functional>

#include "analysis/html/charts.h"
#include "analysis/scopes.h"

namespace foamscope::analysis::html {
namespace {

// Scopes that take no longer than this are left out. None is longer than its parent, so what
// remains is a tree.
double cut_off_s(const std::vector<ScopeRow>& rows) {
    if (rows.size() <= FlameGraph::max_frames) {
        return 0;
    }
    std::vector<double> times(rows.size());
    std::ranges::transform(rows, times.begin(), [](const auto& row) { return row.time.total_s(); });
    std::ranges::nth_element(times, times.begin() + FlameGraph::max_frames, std::greater());
    return times[FlameGraph::max_frames];
}

}  // namespace

std::optional<FlameGraph> flame_graph_of(const Profile& profile) {
    const auto rows = scope_tree_of(profile);
    const auto least_s = cut_off_s(rows);
    FlameGraph graph;
    const auto phases = scope_phases_of(profile);
    std::vector<double> next_child_s(rows.size());
    for (std::size_t index = 0; index < rows.size(); ++index) {
        const auto& row = rows[index];
        const auto total_s = row.time.total_s();
        if (index > 0) {
            next_child_s[index] = next_child_s[row.parent];
            next_child_s[row.parent] += total_s;
        }
        if (total_s > least_s) {
            graph.frames.push_back({scope_label(profile, row.scope), row.depth,
                                    static_cast<std::size_t>(phases[row.scope]),
                                    next_child_s[index], row.time, row.self.total_s(),
                                    total_s / rows.front().time.total_s(), row.entries});
        } else if (total_s > 0) {
            ++graph.left_out;
        }
    }
    return graph.frames.size() > 1 ? std::optional(std::move(graph)) : std::nullopt;
}

}  // namespace foamscope::analysis::html
