// Selections, the series and the grid, against sums over plain lists of records.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "analysis/metrics.h"
#include "analysis/tests/capture.h"
#include "format/samples.h"

namespace foamscope::analysis {
namespace {

using format::Metric;
using format::RecordKind;
using ::testing::HasSubstr;
using ::testing::Optional;

constexpr std::uint32_t ranks = 3;

template <typename T>
T between(T least, T most) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<T>(least, most + 1));
}

template <typename T>
Range<T> any_range(T least, T most) {
    const auto end = [&] {
        return between(0, 1) == 0 ? std::nullopt : std::optional(between(least, most));
    };
    return {end(), end()};
}

bool near(double a, double b) { return std::abs(a - b) <= 1e-5 * (1 + std::abs(b)); }

// Times are whole seconds.
struct Row {
    RecordKind kind = RecordKind::step;
    std::uint64_t index = 0;
    std::uint64_t compute = 0;
    std::uint64_t mpi = 0;
    std::uint64_t cells = 0;

    [[nodiscard]] double wall_s() const { return static_cast<double>(compute + mpi); }

    [[nodiscard]] std::vector<format::Cell> as_cells() const {
        return {
            {{Metric::record_kind}, static_cast<std::uint64_t>(kind)},
            {{Metric::wall_ns}, (compute + mpi) * second},
            {{Metric::time_index}, index},
            {{Metric::time_value}, std::bit_cast<std::uint64_t>(0.1 * static_cast<double>(index))},
            {{Metric::cells}, cells},
            {{Metric::scope_compute_ns}, compute * second},
            {{Metric::scope_mpi_ns, 1}, mpi * second},
            {{Metric::equation_solves}, 1},
            {{Metric::equation_limit_hits}, mpi},
            {{Metric::call_count}, mpi},
            {{Metric::peer_bytes, 1}, compute}};
    }
};

using Course = std::vector<Row>;

// In blocks of any length; those of the ranks take turns.
void write(Capture& capture, const std::vector<Course>& courses, std::size_t longest_block) {
    const format::Tables tables{
        {{}, {0, format::ScopeKind::linear_solver, "p"}}, {{"", "p", "GAMG"}}, {"MPI_Send"}};
    std::vector<std::size_t> written(courses.size());
    for (bool is_done = false; !std::exchange(is_done, true);) {
        for (std::uint32_t rank = 0; rank < courses.size(); ++rank) {
            const auto first = written[rank];
            const auto end =
                std::min(first + between<std::size_t>(1, longest_block), courses[rank].size());
            std::vector<std::vector<format::Cell>> rows;
            for (; written[rank] < end; ++written[rank]) {
                rows.push_back(courses[rank][written[rank]].as_cells());
            }
            if (!rows.empty()) {
                capture.records(rank, first, rows, tables);
                is_done = false;
            }
        }
    }
    for (std::uint32_t rank = 0; rank < courses.size(); ++rank) {
        capture.end(rank, courses[rank].size());
    }
}

// Restarted at step 10.
std::vector<Course> any_steps(std::uint64_t steps) {
    std::vector<Course> courses(ranks, {{RecordKind::startup, 0, 5, 5, 0}});
    for (auto& course : courses) {
        const auto seed = between<std::uint64_t>(1, 1000);
        for (std::uint64_t step = 1; step <= steps; ++step) {
            course.push_back({RecordKind::step, 10 + step, 1 + step * seed % 7,
                              step * step * seed % 5, 100 + step * seed % 11});
        }
        course.push_back({RecordKind::tail, 0, 2, 1, 0});
    }
    return courses;
}

Row sum_of(const Course& rows) {
    Row sum;
    for (const auto& row : rows) {
        sum.index += row.kind == RecordKind::step ? 1 : 0;
        sum.compute += row.compute;
        sum.mpi += row.mpi;
        sum.cells = row.kind == RecordKind::step ? row.cells : sum.cells;
    }
    return sum;
}

void check_rank(const Rank& rank, const Course& rows) {
    const auto sum = sum_of(rows);
    RC_ASSERT(rank.steps == sum.index);
    RC_ASSERT(rank.usage.wall_s == sum.wall_s());
    RC_ASSERT(rank.usage.time.mpi_s == static_cast<double>(sum.mpi));
    RC_ASSERT(rank.usage.cells.value_or(0) == sum.cells);
    RC_ASSERT(rank.scopes.at(0).compute_s == static_cast<double>(sum.compute));
    RC_ASSERT(rank.peers.at(1).bytes == sum.compute);
    RC_ASSERT(rank.equations.begin()->second.solves == rows.size());
    RC_ASSERT(rank.equations.begin()->second.limit_hits == sum.mpi);
}

RC_GTEST_PROP(Selection, SumsExactlyTheRecordsThatItNames, ()) {
    const auto courses = any_steps(between<std::uint64_t>(1, 20));
    // The times are tenths of the index, as a user would type them.
    const auto tenths = any_range<std::int64_t>(9, 32);
    const auto typed = [](std::optional<std::int64_t> index) {
        return index ? std::optional(static_cast<double>(*index) / 10) : std::nullopt;
    };
    const Selection selection{any_range<std::int64_t>(9, 32),
                              {typed(tenths.first), typed(tenths.last)},
                              any_range(0U, ranks)};
    std::map<std::uint32_t, Course> expected;
    for (std::uint32_t rank = 0; rank < ranks; ++rank) {
        for (const auto& row : courses[rank]) {
            const auto index = static_cast<std::int64_t>(row.index);
            const bool counts = row.kind == RecordKind::step
                                    ? selection.steps.contains(index) && tenths.contains(index)
                                    : row.kind == RecordKind::tail && selection.has_all_steps();
            if (counts && selection.ranks.contains(rank)) {
                expected[rank].push_back(row);
            }
        }
    }

    Capture capture(ranks, {.selection = selection});
    write(capture, courses, 8);
    RC_ASSERT(capture.builder.mismatch().has_value() == expected.empty());
    auto profile = capture.profile();
    RC_ASSERT(profile.complete);
    RC_ASSERT(profile.ranks.size() == expected.size());
    Course sums;
    std::uint64_t cells = 0;
    for (const auto& [rank, rows] : expected) {
        check_rank(profile.ranks.at(rank), rows);
        RC_ASSERT(profile.ranks.at(rank).startup_s.has_value() == selection.has_all_steps());
        RC_ASSERT(profile.series.size() == sum_of(rows).index);
        sums.push_back(sum_of(rows));
        cells += sums.back().cells;
    }
    RC_ASSERT(profile.calls["MPI_Send"].calls == sum_of(sums).mpi);
    const auto overview = overview_of(profile);
    RC_ASSERT(overview.cells.value_or(0) == cells);
    RC_ASSERT(overview.efficiency.has_value() == (expected.size() > 1));
    if (overview.efficiency) {
        const auto longest = std::ranges::max(sums, {}, &Row::wall_s).wall_s();
        RC_ASSERT(near(overview.efficiency->parallel * longest * static_cast<double>(sums.size()),
                       static_cast<double>(sum_of(sums).compute)));
    }
}

void check_step(const StepSums& step, const Course& of_ranks) {
    const auto sum = sum_of(of_ranks);
    RC_ASSERT(step.ranks == ranks);
    RC_ASSERT(step.index == static_cast<std::int64_t>(of_ranks[0].index));
    RC_ASSERT(step.wall_s == std::ranges::max(of_ranks, {}, &Row::wall_s).wall_s());
    RC_ASSERT(step.busiest_s ==
              static_cast<double>(std::ranges::max(of_ranks, {}, &Row::compute).compute));
    RC_ASSERT(near(step.mean.compute_s * ranks, static_cast<double>(sum.compute)));
    RC_ASSERT(near(step.phase_s[2] * ranks, static_cast<double>(sum.mpi)));
    RC_ASSERT(step.cells == of_ranks[0].cells + of_ranks[1].cells + of_ranks[2].cells);
}

RC_GTEST_PROP(Grid, HasColumnsOfEqualStepCountThatHoldTheirSteps, ()) {
    const auto steps = *rc::gen::oneOf(rc::gen::element<std::uint64_t>(1, 256, 257, 512, 513),
                                       rc::gen::inRange<std::uint64_t>(1, 1100));
    const auto skipped = between(0, 1) == 0 ? 0 : between<std::uint64_t>(0, steps - 1);
    const auto courses = any_steps(steps);
    Capture capture(ranks, {.selection = {{11 + skipped, {}}, {}, {}}});
    write(capture, courses, 200);
    const auto profile = capture.profile();

    RC_ASSERT(profile.series.size() == steps - skipped);
    for (const auto& step : profile.series) {
        check_step(step,
                   {courses[0][step.record], courses[1][step.record], courses[2][step.record]});
    }
    const auto width = std::bit_ceil((profile.series.size() + 255) / 256);
    RC_ASSERT(profile.grid_columns.size() == (profile.series.size() + width - 1) / width);
    for (std::size_t column = 0; column < profile.grid_columns.size(); ++column) {
        const auto [first, count] = profile.grid_columns[column];
        RC_ASSERT(first == column * width);
        RC_ASSERT(count == std::min(width, profile.series.size() - first));
        const auto begin = courses[1].begin() + static_cast<std::ptrdiff_t>(1 + skipped + first);
        const auto sum = sum_of({begin, begin + static_cast<std::ptrdiff_t>(count)});
        const auto& cell = profile.ranks.at(1).grid.at(column);
        RC_ASSERT(cell.compute_s == static_cast<float>(sum.compute));
        RC_ASSERT(cell.mpi_s == static_cast<float>(sum.mpi));
        RC_ASSERT(cell.cells == static_cast<float>(sum.cells));
    }
}

RC_GTEST_PROP(Grid, LosesNoTimeWhateverTheRecordNumbers, ()) {
    const auto records = *rc::gen::nonEmpty<std::vector<std::uint64_t>>();
    Capture capture(1);
    std::set<std::uint64_t> distinct;
    for (const auto record : records) {
        capture.step(0, *distinct.insert(record >> 4U).first, 1, 0);
    }
    const auto profile = capture.profile();
    RC_ASSERT(profile.series.size() == distinct.size());
    for (std::size_t column = 0; column < profile.grid_columns.size(); ++column) {
        RC_ASSERT(profile.ranks.at(0).grid.at(column).compute_s ==
                  static_cast<float>(profile.grid_columns[column].count));
    }
}

// The MPI time in a span of the run, if that of each record is spread evenly over it.
double mpi_between(const Course& course, double from, double to) {
    double sum = 0;
    double begin = 0;
    for (const auto& row : std::span(course).subspan(1)) {
        const auto end = begin + row.wall_s();
        sum += std::max(std::min(to, end) - std::max(from, begin), 0.0) *
               static_cast<double>(row.mpi) / row.wall_s();
        begin = end;
    }
    return sum;
}

RC_GTEST_PROP(Slices, CoverTheSameSpansOnRanksThatCloseTheirRecordsApart, ()) {
    const auto length = between<std::uint64_t>(2, 1500);
    std::vector<Course> courses(ranks, {{RecordKind::startup, 0, 5, 5, 0}});
    for (auto& course : courses) {
        const auto longest = between<std::uint64_t>(1, 40);
        for (auto left = length; left > 0;) {
            const auto wall = std::min(1 + left * 7919 % longest, left);
            course.push_back({RecordKind::interval, 0, wall - left % wall, left % wall, 0});
            left -= wall;
        }
    }
    const auto quarters = between<std::uint64_t>(0, 4 * length - 1);
    const double from = static_cast<double>(quarters) / 4;
    const double to = static_cast<double>(between(quarters + 1, 4 * length)) / 4;
    Capture capture(ranks, {.selection = {{}, {from, to}, {}}});
    write(capture, courses, 200);
    const auto profile = capture.profile();

    RC_ASSERT(profile.series.size() <= Profile::max_grid_columns);
    RC_ASSERT(profile.series.back().time == to);
    for (const auto& [number, rank] : profile.ranks) {
        RC_ASSERT(near(rank.usage.wall_s, to - from));
        RC_ASSERT(near(rank.usage.time.mpi_s, mpi_between(courses[number], from, to)));
        auto begin = from;
        for (std::size_t column = 0; column < profile.series.size(); ++column) {
            const auto& slice = profile.series[column];
            RC_ASSERT(slice.ranks == ranks);
            RC_ASSERT(near(slice.wall_s, slice.time - begin));
            RC_ASSERT(
                near(rank.grid.at(column).mpi_s, mpi_between(courses[number], begin, slice.time)));
            begin = slice.time;
        }
    }
}

RC_GTEST_PROP(Selection, TakesTheSamplesOfItsStepsWhicheverBlockComesFirst, (bool is_early)) {
    const auto steps = any_range<std::int64_t>(9, 22);
    Capture capture(ranks, {.selection = {steps, {}, {0, 1}}});
    format::Samples samples{1000, {"name"}, {{}}, {}};
    std::uint64_t expected = 0;
    for (std::uint32_t record = 0; record <= 10; ++record) {
        samples.samples.resize(samples.samples.size() + (1U << record), {record, 0, 1});
        expected += record > 0 && steps.contains(10 + record) ? 1U << record : 0;
    }
    const auto add_samples = [&](std::uint32_t rank) {
        capture.add(rank, format::BlockKind::samples, format::encode_samples(samples));
    };
    add_samples(is_early ? 0 : 2);
    write(capture, any_steps(10), 4);
    add_samples(is_early ? 2 : 0);
    RC_ASSERT(capture.profile().hotspots.samples == expected);
}

std::optional<std::string> mismatch(RecordKind kind, const Selection& selection) {
    Capture capture(2, {.selection = selection});
    capture.records(0, 1, {Row{kind, 3, 1, 1, 0}.as_cells(), Row{kind, 4, 1, 1, 0}.as_cells()},
                    {{{}, {}}, {{}}, {""}});
    return capture.builder.mismatch();
}

TEST(Selection, ThatMatchesNothingSaysWhatTheCaptureHas) {
    EXPECT_THAT(mismatch(RecordKind::step, {{5, 9}, {}, {}}),
                Optional(HasSubstr("has steps 3 to 4, at times 0.3 to 0.4")));
    EXPECT_THAT(mismatch(RecordKind::step, {{}, {}, {2, {}}}), Optional(HasSubstr("ranks 0 to 1")));
    EXPECT_THAT(mismatch(RecordKind::step, {{}, {}, {1, 1}}), Optional(HasSubstr("these ranks")));
    EXPECT_THAT(mismatch(RecordKind::interval, {{0, 9}, {}, {}}),
                Optional(HasSubstr("has no time steps")));
    EXPECT_THAT(mismatch(RecordKind::interval, {{}, {4, 9}, {}}), Optional(HasSubstr("0 to 4 s")));
    EXPECT_EQ(mismatch(RecordKind::startup, {}), std::nullopt);
}

}  // namespace
}  // namespace foamscope::analysis
