// Hands blocks to a ProfileBuilder, with no file in between.
#pragma once

#include "analysis/profile_builder.h"
#include "format/records_builder.h"

namespace foamscope::analysis {

inline constexpr std::uint64_t second = 1'000'000'000;

class Capture {
public:
    explicit Capture(std::uint32_t ranks, const Detail& detail = {})
        : builder(detail, {}), ranks_(ranks) {}

    void add(std::uint32_t rank, format::BlockKind kind, std::string content) {
        builder.add({kind, {1, rank, ranks_}, std::move(content)});
    }

    void facts(std::uint32_t rank, const format::Facts& facts) {
        add(rank, format::BlockKind::facts, format::encode_facts(facts));
    }

    /// One block of records.
    void records(std::uint32_t rank, std::uint64_t first,
                 const std::vector<std::vector<format::Cell>>& rows,
                 const format::Tables& tables = {{{}}, {}, {}}) {
        format::RecordsBuilder columns;
        for (const auto& cells : rows) {
            columns.add(cells);
        }
        auto block = columns.take();
        block.first = first;
        block.tables = tables;
        add(rank, format::BlockKind::records, format::encode_records(block));
    }

    void record(std::uint32_t rank, std::uint64_t number, const std::vector<format::Cell>& cells,
                const format::Tables& tables = {{{}}, {}, {}}) {
        records(rank, number, {cells}, tables);
    }

    void step(std::uint32_t rank, std::uint64_t number, std::uint64_t compute, std::uint64_t mpi,
              std::uint64_t io = 0) {
        record(rank, number,
               {{{format::Metric::wall_ns}, (compute + mpi + io) * second},
                {{format::Metric::cells}, 100},
                {{format::Metric::scope_compute_ns}, compute * second},
                {{format::Metric::scope_mpi_ns}, mpi * second},
                {{format::Metric::scope_io_ns}, io * second}});
    }

    void end(std::uint32_t rank, std::uint64_t records, const char* reason = "finished") {
        facts(rank, {{"rank", {{"host", "h"}, {"before_monitor_ns", "2000000000"}}},
                     {"end", {{"reason", reason}, {"records", std::to_string(records)}}}});
    }

    Profile profile() { return std::move(builder).finish(); }

    ProfileBuilder builder;

private:
    std::uint32_t ranks_;
};

}  // namespace foamscope::analysis
