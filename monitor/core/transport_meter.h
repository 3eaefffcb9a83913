// Follows what the single-copy transport has moved, from one record to the next.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "comm/transport/status.h"
#include "format/facts.h"
#include "format/records_builder.h"

namespace foamscope::monitor {

/// It only reads the component's counters, and does no floating-point arithmetic.
class TransportMeter {
public:
    /// `status` outlives the meter. What has moved so far is in no record.
    explicit TransportMeter(const transport::Status& status);

    /// Adds what has moved since the last record. Start-up gets nothing: `auto` sends its own
    /// messages then, and the counters do not tell them from the program's.
    void close_record(format::RecordKind kind, std::vector<format::Cell>& cells);

    /// The section `transport` the first time, and again only if a size has changed, as it does
    /// when an engine fails.
    format::Facts new_facts();

private:
    struct Counts {
        std::uint64_t messages = 0;
        std::uint64_t bytes = 0;
        std::uint64_t helped_bytes = 0;
    };

    [[nodiscard]] transport::ByEngine<Counts> read_counts() const;

    const transport::Status& status_;
    transport::ByEngine<Counts> counts_;  ///< At the record's start.
    std::optional<transport::ByEngine<std::uint64_t>> described_sizes_;
};

}  // namespace foamscope::monitor
