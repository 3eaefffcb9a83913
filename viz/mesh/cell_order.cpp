#include "viz/mesh/cell_order.h"

#include <algorithm>

namespace foamscope::mesh {

std::optional<Labels> ranks_of_appended(std::span<const PointRange> cells,
                                        std::span<const Piece> pieces) {
    Labels ranks;
    ranks.reserve(cells.size());
    std::int64_t highest = -1;
    for (const auto& piece : pieces) {
        const auto highest_before = highest;
        const auto end = ranks.size() + piece.cells;
        if (end > cells.size()) {
            return std::nullopt;
        }
        for (auto at = ranks.size();
             at < end || (at < cells.size() && cells[at].highest <= highest); ++at) {
            if (cells[at].lowest <= highest_before) {
                return std::nullopt;
            }
            highest = std::max(highest, cells[at].highest);
            ranks.push_back(static_cast<std::int32_t>(piece.rank));
        }
    }
    return ranks.size() == cells.size() ? std::optional(std::move(ranks)) : std::nullopt;
}

std::optional<Labels> ranks_of_split(std::span<const PointRange> cells, Labels ranks) {
    // The centres are numbered, and the further pieces listed, in the order of the polyhedra.
    const auto count = ranks.size();
    std::size_t whole = 0;
    for (auto at = count; at < cells.size(); ++at) {
        while (whole < count && cells[whole].highest != cells[at].highest) {
            ++whole;
        }
        if (whole == count) {
            return std::nullopt;
        }
        ranks.push_back(ranks[whole]);
    }
    return ranks.size() == cells.size() ? std::optional(std::move(ranks)) : std::nullopt;
}

}  // namespace foamscope::mesh
