// A simulated MPI run, which knows its own waits, and writes its capture.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <vector>

#include "format/block.h"
#include "format/events.h"
#include "format/facts.h"
#include "format/records_builder.h"

namespace foamscope::analysis::testing {

class Simulation {
public:
    struct Rank {
        std::uint64_t now_ns = 0;
        std::uint64_t wait_ns = 0;
        std::uint64_t offset_ns = 0;  ///< Of its clock, which is its own if this is not 0.
        double drift = 0;
    };

    Simulation(std::uint32_t size, std::uint64_t latency_ns)
        : ranks(size), latency_ns_(latency_ns), steps_(1, std::vector<format::Events>(size)) {}

    void compute(std::uint32_t rank, std::uint64_t time_ns) { ranks[rank].now_ns += time_ns; }

    /// A synchronous send ends with its receive, and any other at once.
    void message(std::uint32_t from, std::uint32_t to, bool is_synchronous,
                 std::uint64_t bytes = 8) {
        const auto is_far = ranks[from].offset_ns != ranks[to].offset_ns;
        const auto latency_ns = latency_ns_ + (is_far ? far_message_ns + far_byte_ns * bytes : 0);
        const auto sent_ns = ranks[from].now_ns;
        const auto posted_ns = ranks[to].now_ns;
        const auto both_ns = std::max(sent_ns, posted_ns);
        const auto end_ns =
            is_synchronous ? both_ns + latency_ns : std::max(sent_ns + latency_ns, posted_ns);
        const auto sequence = sequences_[{from, to}]++;
        call(from, {format::Role::sender, 0, to, 0}, sequence, is_synchronous ? both_ns : sent_ns,
             is_synchronous ? end_ns : sent_ns, bytes);
        call(to, {format::Role::receiver, 0, from, 0}, sequence, both_ns, end_ns, bytes);
    }

    /// Rank 0 leaves it later than the others by `lag_ns`.
    void allreduce(std::uint64_t lag_ns = 0) {
        const auto last_ns = end_ns();
        for (std::uint32_t rank = 0; rank < size(); ++rank) {
            call(rank, {format::Role::all_to_all, 0, size(), 0}, collectives_, last_ns,
                 last_ns + latency_ns_ + (rank == 0 ? lag_ns : 0));
        }
        ++collectives_;
    }

    void broadcast(std::uint32_t root) {
        const auto sent_ns = ranks[root].now_ns;
        for (std::uint32_t rank = 0; rank < size(); ++rank) {
            const auto now_ns = ranks[rank].now_ns;
            call(rank,
                 {rank == root ? format::Role::source : format::Role::from_source, 0, size(), 0},
                 collectives_, std::max(now_ns, sent_ns),
                 rank == root ? now_ns : std::max(now_ns, sent_ns + latency_ns_));
        }
        ++collectives_;
    }

    void end_step() {
        steps_.emplace_back(size());
        for (std::uint32_t rank = 0; rank < size(); ++rank) {
            steps_.back()[rank].begin_ns = steps_.end()[-2][rank].end_ns = ranks[rank].now_ns;
        }
    }

    [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(ranks.size()); }
    [[nodiscard]] std::uint64_t end_ns() const {
        return std::ranges::max(ranks, {}, &Rank::now_ns).now_ns;
    }

    /// Writes the steps that have ended, with traces where `is_traced(step, rank)`.
    void write(const std::filesystem::path& file, auto is_traced) const {
        std::ofstream out(file, std::ios::binary);
        for (std::uint32_t rank = 0; rank < size(); ++rank) {
            const auto put = [&](format::BlockKind kind, std::string content,
                                 std::string label = {}) {
                out << format::encode_block(
                    {kind, {1, rank, size()}, std::move(content), std::move(label)});
            };
            format::RecordsBuilder builder;
            for (std::uint32_t step = 0; step + 1 < steps_.size(); ++step) {
                const auto& events = steps_[step][rank];
                builder.add(cells_of(events, step));
                if (is_traced(step, rank)) {
                    const auto count = static_cast<std::uint32_t>(events.events.size());
                    put(format::BlockKind::events,
                        format::encode_events(on_clock_of(ranks[rank], events)),
                        format::encode_label({step, 0, count, 0, true, true}));
                }
            }
            auto records = builder.take();
            records.tables = {{{}}, {}, {"MPI_Call"}};
            put(format::BlockKind::records, format::encode_records(records));
            put(format::BlockKind::facts,
                format::encode_facts({{"rank", {{"host", std::to_string(ranks[rank].offset_ns)}}},
                                      {"end", {{"reason", format::end_reason::finished}}}}));
        }
    }

    std::vector<Rank> ranks;
    /// What a message between two clocks takes beyond the latency.
    std::uint64_t far_message_ns = 0;
    std::uint64_t far_byte_ns = 0;

private:
    void call(std::uint32_t rank, const format::Channel& channel, std::uint32_t sequence,
              std::uint64_t partner_ns, std::uint64_t end_ns, std::uint64_t bytes = 8) {
        auto& events = steps_.back()[rank];
        events.calls = {"MPI_Call"};
        events.operations.push_back(
            {static_cast<std::uint32_t>(events.channels.size()), sequence, bytes, true, true});
        events.channels.push_back(channel);
        events.events.push_back({ranks[rank].now_ns, end_ns, true, 0, 1});
        ranks[rank].wait_ns += partner_ns - ranks[rank].now_ns;
        ranks[rank].now_ns = end_ns;
    }

    static std::vector<format::Cell> cells_of(const format::Events& events, std::uint32_t step) {
        using format::Metric;
        std::uint64_t mpi_ns = 0;
        for (const auto& event : events.events) {
            mpi_ns += event.end_ns - event.begin_ns;
        }
        const auto wall_ns = events.end_ns - events.begin_ns;
        return {{{Metric::wall_ns}, wall_ns},     {{Metric::time_index}, step},
                {{Metric::scope_mpi_ns}, mpi_ns}, {{Metric::scope_compute_ns}, wall_ns - mpi_ns},
                {{Metric::call_ns}, mpi_ns},      {{Metric::call_count}, events.events.size()}};
    }

    static format::Events on_clock_of(const Rank& rank, format::Events events) {
        const auto skew = [&](std::uint64_t& ns) {
            ns += rank.offset_ns + static_cast<std::uint64_t>(rank.drift * static_cast<double>(ns));
        };
        skew(events.begin_ns);
        skew(events.end_ns);
        for (auto& event : events.events) {
            skew(event.begin_ns);
            skew(event.end_ns);
        }
        return events;
    }

    std::uint64_t latency_ns_;
    std::vector<std::vector<format::Events>> steps_;
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> sequences_;
    std::uint32_t collectives_ = 0;
};

}  // namespace foamscope::analysis::testing
