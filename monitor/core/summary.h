// The five lines that end a solver's log.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "format/records_builder.h"

namespace foamscope::monitor {

/// One rank's sums, without start-up. Plain data, to be sent between ranks.
struct RankSums {
    std::uint64_t steps = 0;
    std::uint64_t wall_ns = 0;
    std::uint64_t mpi_ns = 0;
    std::uint64_t io_ns = 0;
};

/// Keeps running sums of the records that go by.
class Ledger {
public:
    void add(format::RecordKind kind, std::span<const format::Cell> record);

    [[nodiscard]] const RankSums& sums() const { return sums_; }

    /// Which field's linear solver took longest on this rank, as a sentence.
    [[nodiscard]] std::string costliest_equation(const format::Tables& tables) const;

private:
    RankSums sums_;
    std::vector<std::uint64_t> equation_ns_;
};

/// `ranks` must not be empty. The last two lines are given.
std::string summarise(std::span<const RankSums> ranks, const std::string& costliest_equation,
                      const std::string& where_to_look);

}  // namespace foamscope::monitor
