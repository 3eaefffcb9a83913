// How long the baseline takes to reach each simulated time, which sizes the trials.
#pragma once

#include "tune/trial.h"

namespace foamscope::tune {

class Timeline {
public:
    /// From a run with at least fewest_steps, which was to go on to `end_time`.
    Timeline(const Trial& probe, double end_time);

    /// The simulated time after stepping for so long: at least fewest_steps, and at most the run.
    /// Beyond the probe, it is a cautious extrapolation.
    [[nodiscard]] double time_after(double seconds) const;
    [[nodiscard]] double seconds_until(double time) const;

    /// What a run takes beside its steps.
    [[nodiscard]] double overhead_s() const { return overhead_s_; }

private:
    std::vector<std::pair<double, double>> marks_;  ///< Seconds and time, at each step's end.
    double end_time_;
    bool is_whole_;
    double overhead_s_ = 0;
    double rate_ = 0;  ///< Simulated time for each second, beyond the probe.
};

}  // namespace foamscope::tune
