#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <random>

#include "analysis/live/view.h"
#include "analysis/live/watcher.h"
#include "analysis/load.h"
#include "analysis/tests/generator/generator.h"
#include "format/records_builder.h"
#include "format/tests/support.h"

namespace foamscope::analysis::live {
namespace {

namespace fs = std::filesystem;
using format::BlockKind;
using format::Metric;

void append_to(const fs::path& file, const std::string& bytes) {
    fs::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary | std::ios::app) << bytes;
}

// A run to time 100, each of whose ranks has a host of its own. Rank 1 computes for three quarters
// of each step, and the others for one quarter.
struct Job {
    fs::path directory;
    std::uint64_t id = 1;
    std::uint32_t ranks = 2;

    [[nodiscard]] fs::path file(std::uint32_t rank) const {
        return format::host_file(directory, "h" + std::to_string(rank));
    }

    void facts(std::uint32_t rank, const format::Facts& sections) const {
        append_to(file(rank),
                  format::encode_block(
                      {BlockKind::facts, {id, rank, ranks}, format::encode_facts(sections)}));
    }

    void start(std::uint32_t rank) const {
        facts(rank, {{"rank", {{"host", "h" + std::to_string(rank)}}},
                     {"control", {{"endTime", "100"}}}});
    }

    void end(std::uint32_t rank, const char* reason) const {
        facts(rank, {{"end", {{"reason", reason}}}});
    }

    // Step n ends at time n times `delta`.
    [[nodiscard]] std::string block(std::uint32_t rank, std::uint64_t first, std::uint64_t last,
                                    std::uint64_t step_s = 1, double delta = 0.5) const {
        const std::uint64_t wall = step_s * 1'000'000'000;
        const auto compute = wall / 4 * (rank == 1 ? 3 : 1);
        format::RecordsBuilder columns;
        for (auto step = first; step <= last; ++step) {
            columns.add(std::vector<format::Cell>{
                {{Metric::wall_ns}, wall},
                {{Metric::time_index}, step},
                {{Metric::time_value},
                 std::bit_cast<std::uint64_t>(static_cast<double>(step) * delta)},
                {{Metric::scope_compute_ns}, compute},
                {{Metric::scope_mpi_ns}, wall - compute}});
        }
        auto records = columns.take();
        records.first = first;
        records.tables = {{{}}, {}, {}};
        return format::encode_block(
            {BlockKind::records, {id, rank, ranks}, format::encode_records(records)});
    }

    void steps(std::uint32_t rank, std::uint64_t first, std::uint64_t last,
               std::uint64_t step_s = 1) const {
        append_to(file(rank), block(rank, first, last, step_s));
    }

    void run_to(std::uint64_t last) const {
        for (std::uint32_t rank = 0; rank < ranks; ++rank) {
            start(rank);
            steps(rank, 1, last);
        }
    }
};

class Watch : public ::testing::Test {
protected:
    Status after(double seconds) { return watcher.refresh(now_s += seconds); }

    testing::TemporaryDirectory folder;
    fs::path captures = folder.path() / format::captures_folder;
    Job job{captures / "0"};
    Watcher watcher{folder.path(), Role::hpc};
    double now_s =
        std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count() -
        1;
};

TEST_F(Watch, CoversOnlyTheStepsThatAllRanksHave) {
    EXPECT_EQ(after(0).state, State::waiting);
    job.start(0);
    job.start(1);
    job.steps(0, 1, 10);
    EXPECT_EQ(after(0).state, State::starting);
    job.steps(1, 1, 4);
    auto status = after(1);
    EXPECT_EQ(status.overview.steps, 4U);
    EXPECT_DOUBLE_EQ(status.whole.value().time.compute_s, 2);
    const auto slowest = status.recent.value().breakdown.slowest.value();
    EXPECT_EQ(slowest.host, "h1");
    EXPECT_DOUBLE_EQ(slowest.excess, 0.5);
    EXPECT_DOUBLE_EQ(status.remaining_s.value(), 196);
    EXPECT_FALSE(after(1).has_changed);
    job.steps(1, 5, 12);
    status = after(1);
    EXPECT_EQ(status.overview.steps, 10U);
    EXPECT_TRUE(status.problems.empty());
}

TEST_F(Watch, EstimatesFromTheRecentRateOfSimulatedTime) {
    job.ranks = 1;
    job.start(0);
    append_to(job.file(0), job.block(0, 1, 100, 1, 0.01) + job.block(0, 101, 200, 2, 0.25));
    const auto status = after(0);
    EXPECT_DOUBLE_EQ(status.recent.value().steps_per_s, 0.5);
    EXPECT_DOUBLE_EQ(status.remaining_s.value(), (100 - 50) / 0.25 * 2);
    EXPECT_FALSE(status.whole.value().slowest);
    append_to(job.file(0), job.block(0, 201, 401, 2, 0.25));
    EXPECT_FALSE(after(1).remaining_s) << "endTime must have been raised";
}

TEST_F(Watch, WaitsForAHalfWrittenBlockAndSkipsATornOne) {
    job.ranks = 1;
    job.run_to(2);
    const auto next = job.block(0, 3, 4);
    append_to(job.file(0), next.substr(0, 50));
    EXPECT_TRUE(after(0).problems.empty());
    append_to(job.file(0), next.substr(50));
    EXPECT_EQ(after(1).overview.steps, 4U);
    append_to(job.file(0), job.block(0, 5, 6).substr(0, 50) + job.block(0, 7, 8));
    const auto status = after(1);
    EXPECT_EQ(status.overview.steps, 6U);
    EXPECT_EQ(status.recent.value().simulated_per_s, 0.5);
    EXPECT_EQ(status.problems, std::vector<std::string>{"h0.fscope: skipped 50 damaged bytes"});
}

TEST_F(Watch, TakesInALateHostAndGoesOnWithoutOneThatStalls) {
    job.start(0);
    job.steps(0, 1, 4);
    EXPECT_EQ(after(0).problems.size(), 1U);
    job.start(1);
    job.steps(1, 1, 4);
    EXPECT_TRUE(after(1).problems.empty());
    for (std::uint64_t step = 5; step <= 60; ++step) {
        job.steps(0, step, step);
    }
    const auto status = after(1);
    EXPECT_EQ(status.overview.steps, 60U);
    EXPECT_EQ(status.problems, std::vector<std::string>{"the latest steps are missing for 1 rank"});
}

TEST_F(Watch, JudgesSilenceByTheRunsOwnRhythm) {
    job.run_to(4);
    after(0);
    EXPECT_EQ(after(14).state, State::running);
    const auto silent = after(2);
    EXPECT_EQ(silent.state, State::silent);
    EXPECT_TRUE(silent.has_changed);
    EXPECT_FALSE(silent.remaining_s);
    job.steps(0, 5, 5, 600);
    job.steps(1, 5, 5, 600);
    EXPECT_EQ(after(600).state, State::running);
    EXPECT_EQ(after(1800).state, State::running);
    EXPECT_EQ(after(1800).state, State::silent);
}

TEST_F(Watch, EndsWithTheLastRankOrSoonAfterAnAbort) {
    job.run_to(4);
    job.end(0, "finished");
    EXPECT_EQ(after(0).state, State::running);
    job.end(1, "finished");
    EXPECT_EQ(after(1).state, State::finished);

    const Job next{captures / "0_1", 2};
    next.run_to(2);
    next.steps(0, 3, 5);
    next.end(0, "aborted");
    after(1);
    const auto status = after(3);
    EXPECT_EQ(status.state, State::aborted);
    EXPECT_EQ(status.overview.steps, 5U);
}

TEST_F(Watch, FollowsRestartsTruncationAndDeletion) {
    const auto expect = [&](const char* kind, std::optional<std::uint64_t> steps) {
        const auto status = after(1);
        ASSERT_EQ(status.events.size(), 1U) << kind;
        EXPECT_EQ(status.events[0].kind, kind);
        EXPECT_EQ(status.overview.steps, steps);
        EXPECT_TRUE(after(1).events.empty());
    };
    job.run_to(4);
    after(0);
    Job next{captures / "2", 2, 1};
    next.run_to(3);
    const auto size = fs::file_size(next.file(0));
    next.steps(0, 4, 6);
    expect("restarted", 6);
    fs::resize_file(next.file(0), size);
    expect("truncated", 3);

    fs::remove_all(next.directory);
    ++next.id;
    next.run_to(50);
    expect("restarted", 50);
    fs::remove_all(next.directory);
    expect("deleted", std::nullopt);
}

TEST_F(Watch, EndsWithTheReportsDiagnosisHoweverTheBytesArrive) {
    const testing::TemporaryDirectory source;
    generator::Options options;
    options.ranks = 6;
    options.steps = 40;
    options.ranks_per_host = 2;
    options.imbalance = 0.5;
    generator::generate_capture(options, source.path() / "all");
    std::map<fs::path, std::string> left;
    for (const auto& entry : fs::directory_iterator(source.path() / "all")) {
        std::ifstream in(entry.path(), std::ios::binary);
        left[job.directory / entry.path().filename()] = {std::istreambuf_iterator<char>(in), {}};
    }
    after(0);
    std::mt19937 random(options.seed);
    Status status;
    while (!left.empty()) {
        const auto file = std::next(left.begin(), static_cast<long>(random() % left.size()));
        const auto bytes = 1 + random() % 3000;
        append_to(file->first, file->second.substr(0, bytes));
        if (file->second.erase(0, bytes).empty()) {
            left.erase(file);
        }
        status = after(0.01);
        ASSERT_TRUE(status.events.empty());
    }
    ASSERT_EQ(status.state, State::finished);
    EXPECT_TRUE(status.problems.empty());
    const auto report = diagnose(load_profile(folder.path()));
    const auto& found = status.diagnosis->findings.found;
    ASSERT_EQ(found.size(), report.findings.found.size());
    EXPECT_EQ(found.at(0).evidence, report.findings.found[0].evidence);
    EXPECT_NEAR(status.diagnosis->waits.value().wait_s, report.waits.value().wait_s, 1e-9);
    EXPECT_NEAR(status.whole.value().time.mpi_s, report.overview.time.value().mpi_s, 1e-9);

    EXPECT_TRUE(status.is_new.at(0));
    EXPECT_FALSE(after(61).is_new.at(0));
    EXPECT_FALSE(Watcher(folder.path(), Role::hpc).refresh(now_s).is_new.at(0));
    for (const std::size_t rows : {0U, 5U, 15U, 23U}) {
        const auto lines = view_of(status, Role::hpc, "", {}, rows);
        EXPECT_LE(lines.size(), rows);
        EXPECT_EQ(std::ranges::any_of(lines, [](auto& line) { return line.starts_with("1. NEW"); }),
                  rows >= 15);
    }
}

}  // namespace
}  // namespace foamscope::analysis::live
