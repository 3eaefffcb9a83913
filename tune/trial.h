// One run of the solver in a scratch copy, and what it measured.
#pragma once

#include <cmath>

#include "analysis/profile.h"
#include "tune/subject.h"

namespace foamscope::tune {

/// The least that a trial must have, since its first step is not timed.
inline constexpr std::size_t fewest_steps = 3;

struct Window {
    double end_time = 0;
    /// It writes once, at its end, for the fields to be compared. If not, as the user's case does.
    bool writes_at_end = false;
};

struct Limits {
    double deadline_s = 0;  ///< The budget's: reaching it throws OutOfTime, unless enough_s is set.
    double longest_s = HUGE_VAL;  ///< After this, it has hung.
                                  /// It is dropped once it has fallen well behind this Trial::pace.
    const std::vector<double>* rival_pace = nullptr;
    /// It is ended after stepping for so long, and that is no failure.
    std::optional<double> enough_s = {};
};

enum class Fate : std::uint8_t { finished, cut_short, dropped, hung, crashed };

struct Trial {
    Fate fate = Fate::finished;
    std::string cause;           ///< Unless it finished.
    double process_s = 0;        ///< With the launcher and start-up.
    std::vector<double> pace;    ///< When each step ended in the log, from the first on.
    bool has_converged = false;  ///< By residualControl, as the log says.
    /// The rest is there if it finished or was cut short.
    analysis::Profile profile;
    /// The steps' time. With Window::writes_at_end, that is without the first step, and with as
    /// much of the write as the user's interval would bring.
    double time_s = 0;
    double solver_s = 0;  ///< This and the next are parts of that.
    double write_s = 0;
    std::uint64_t solves = 0;

    /// For another run of the same window.
    [[nodiscard]] double hang_limit_s() const { return 3 * process_s + 3; }

    /// By the solver's own choice, such as residualControl.
    [[nodiscard]] bool ended_before(double end_time) const;
};

/// The results and the capture stay in the workspace until its next trial. Throws Failure if the
/// settings cannot be written, OutOfTime and Interrupted.
Trial run_trial(const Subject& subject, const Setup& setup, const Window& window,
                const Limits& limits);

}  // namespace foamscope::tune
