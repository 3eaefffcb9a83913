// Stands in for scotch_library.cpp where there is no Scotch 7.
#include "mapping/strategies/scotch_library.h"

namespace foamscope::mapping {

bool has_scotch() { return false; }

std::optional<Parts> scotch_bisection(const Piece& /*piece*/, Limits /*limits*/,
                                      std::uint64_t /*seed*/) {
    return std::nullopt;
}

std::optional<Parts> scotch_mapping(const Piece& /*piece*/, const Target& /*target*/,
                                    std::uint64_t /*seed*/) {
    return std::nullopt;
}

}  // namespace foamscope::mapping
