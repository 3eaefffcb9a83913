// What tuning has found.
#pragma once

#include "tune/judge.h"

namespace foamscope::tune {

enum class Outcome : std::uint8_t { kept, no_gain, dropped, rejected };

struct Attempt {
    Kind kind = Kind::solver;
    std::string title;
    Outcome outcome = Outcome::no_gain;
    std::optional<double> speedup = {};  ///< Over the best before it.
    std::string cause = {};
};

/// A geometric mean of ratios, with its 95% interval.
struct Ratio {
    double mean = 1;
    double low = 0;
    double high = 0;
};

/// From runs in pairs, of which there must be two or more.
Ratio ratio_of(const std::vector<double>& baseline_s, const std::vector<double>& tuned_s);

struct Confirmation {
    double end_time = 0;
    bool is_whole_run = false;
    std::size_t steps = 0;  ///< The baseline's.
    std::vector<double> baseline_s = {};
    std::vector<double> tuned_s = {};
    Ratio ratio = {};
    /// At the end of the first pair. It is not judged: many flows amplify any round-off.
    std::optional<Disagreement> disagreement = {};
};

enum class Verdict : std::uint8_t { faster, no_gain, budget_too_small };

struct Result {
    Verdict verdict = Verdict::no_gain;
    Setup winner;  ///< Without changes, unless it is faster.
    std::optional<Confirmation> confirmation;
    std::optional<Disagreement> disagreement;  ///< The winner's, at the end of a trial.
    std::size_t trial_steps = 0;
    std::vector<Attempt> attempts;
    std::map<Kind, std::string> untried;  ///< Why nothing of a kind was tried.
    std::vector<std::string> notes;

    [[nodiscard]] double speedup() const {
        return verdict == Verdict::faster ? confirmation->ratio.mean : 1;
    }
};

}  // namespace foamscope::tune
