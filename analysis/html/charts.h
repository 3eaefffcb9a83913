// The numbers behind the page's charts, reduced to a size that does not grow with the run.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "analysis/diagnosis.h"

namespace foamscope::analysis::html {

inline constexpr double not_measured = std::numeric_limits<double>::quiet_NaN();

/// The numbers from `first` to `last` in bins of `size`; the last bin may be smaller.
struct Bins {
    std::int64_t first = 0;
    std::int64_t last = 0;
    std::int64_t size = 1;

    static Bins at_most(std::int64_t count, std::int64_t first, std::int64_t last) {
        return {first, last, (last - first) / count + 1};
    }
    [[nodiscard]] std::size_t index_of(std::int64_t number) const {
        return static_cast<std::size_t>((number - first) / size);
    }
    [[nodiscard]] std::size_t count() const { return index_of(last) + 1; }
};

/// Leaves each row of a chart some pixels high.
inline constexpr std::int64_t max_rank_bins = 128;

/// Consecutive steps that are drawn as one.
struct StepGroup {
    std::int64_t x = 0;  ///< Of the first, on the axis.
    std::size_t count = 0;
    std::int64_t first_index = 0;
    std::int64_t last_index = 0;
    double end_time = 0;
};

struct StepAxis {
    std::string title;
    bool of_steps = true;  ///< Or of slices of wall time.
    std::vector<StepGroup> groups;
};

/// `columns` are not empty, and lie inside Profile::series.
StepAxis step_axis(const Diagnosis& diagnosis, const std::vector<GridColumn>& columns);

struct Series {
    std::string name;
    std::size_t colour = 0;  ///< An index into the page's palette for this kind of series.
    std::vector<double> seconds = {};
};

inline constexpr std::size_t max_bars = 300;

struct StepChart {
    StepAxis axis;
    std::vector<Series> parts;   ///< Compute, MPI and I/O: means over ranks and a group's steps.
    std::vector<Series> phases;  ///< The same time, divided otherwise.
    std::vector<double> longest_s;
    std::vector<double> iterations;  ///< Only a log's page draws them.
};

/// One quantity of a grid, row by row. Where a cell stands for several ranks it holds the value
/// of the most extreme, which a mean would hide, and says which that is.
struct Layer {
    std::string name;
    std::string unit;  ///< "seconds", "bytes", "count" or "ratio".
    std::vector<double> values = {};
    std::vector<std::uint32_t> row_offsets = {};  ///< Within the bin. Empty if it has size 1.
    std::vector<std::uint32_t> column_offsets = {};
};

struct HeatMap {
    StepAxis axis;
    Bins ranks;
    std::vector<Layer> layers;
};

/// In world ranks.
struct Matrix {
    Bins senders;
    Bins receivers;
    std::vector<Layer> layers;
};

struct Frame {
    std::string name;
    std::size_t depth = 0;
    std::size_t phase = 0;
    double begin_s = 0;  ///< Where it is drawn; frames are in order of cost, not of time.
    Times time;
    double self_s = 0;
    double share = 0;
    double entries = 0;
};

struct FlameGraph {
    static constexpr std::size_t max_frames = 2000;

    std::vector<Frame> frames;
    std::size_t left_out = 0;
};

/// What was not measured is empty.
struct Charts {
    std::optional<StepChart> steps;
    std::optional<HeatMap> heat_map;
    std::optional<FlameGraph> flame_graph;
    std::optional<Matrix> matrix;
    const Timeline* timeline = nullptr;  ///< The diagnosis's own.
};

std::optional<StepChart> step_chart_of(const Diagnosis& diagnosis);
std::optional<HeatMap> heat_map_of(const Diagnosis& diagnosis);
std::optional<Matrix> matrix_of(const Profile& profile);
std::optional<FlameGraph> flame_graph_of(const Profile& profile);

/// All of them. The result points into `diagnosis`.
Charts charts_of(const Diagnosis& diagnosis);

/// For the page's scripts. It has no '<', so that no name can end the element around it.
std::string charts_json(const Charts& charts, const Profile& profile);

}  // namespace foamscope::analysis::html
