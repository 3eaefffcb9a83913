// What a Run holds, for the files that implement it.
#pragma once

#include "analysis/view/clock.h"
#include "analysis/view/graph.h"
#include "analysis/view/rank_course.h"

namespace foamscope::analysis::view {

struct Run::Parts {
    Diagnosis diagnosis;
    History history;
    std::unique_ptr<StepWaits> waits;
    std::map<std::uint32_t, RankCourse> courses;
    Clock clock;
    std::vector<double> times;
    Hosts hosts;
    Regions regions;
    std::size_t regions_left_out = 0;
    std::size_t culprits = 0;  ///< As in WaitLimits.
    Graph graph;

    [[nodiscard]] bool has_steps() const { return diagnosis.overview.steps.value_or(0) > 0; }

    [[nodiscard]] bool has_figures(const Moment& moment) const {
        return !moment.outside ||
               (moment.span == Span::cumulative && *moment.outside > times.back());
    }

    /// With a step that exists, and whole_run wherever the figures are the report's.
    [[nodiscard]] Moment settled(Moment moment) const {
        if (times.empty() || (moment.span == Span::cumulative && moment.step >= times.size() - 1)) {
            return {};
        }
        return {moment.span, std::min(moment.step, times.size() - 1)};
    }
};

}  // namespace foamscope::analysis::view
