#include "tune/tune.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/render/words.h"
#include "analysis/student.h"
#include "tune/search.h"
#include "tune/timeline.h"

namespace foamscope::tune {
namespace {

// Shares of the budget: for the steps of one trial, and of one confirming run.
constexpr double trial_share = 1.0 / 80;
constexpr double long_share = 1.0 / 25;
constexpr std::size_t fewest_rounds = 3;
constexpr std::size_t usual_rounds = 5;
constexpr std::size_t most_rounds = 10;

class Tuner {
public:
    Tuner(Subject& subject, const Options& options, double deadline_s, Result& result)
        : subject_(subject),
          options_(options),
          deadline_s_(deadline_s),
          result_(result),
          baseline_{{}, subject.workspace},
          timeline_(probe(), subject.end_time) {}

    void run() {
        const double whole_s = timeline_.seconds_until(subject_.end_time);
        // A run that is short anyway is tried in part, so that the confirmation sees new steps.
        const double trial_s =
            std::min(trial_share * options_.budget_s, std::max(whole_s / 2, 1.0));
        const Window window{timeline_.time_after(trial_s), true};
        const double window_s = timeline_.seconds_until(window.end_time);
        Search search(subject_, options_, window, 10 * pair_s(window_s, 1) + 5, deadline_s_,
                      result_);
        options_.say(fmt::format("each trial makes {} from time {}",
                                 analysis::counted(result_.trial_steps, "step"),
                                 subject_.start.name));
        const double long_s =
            timeline_.seconds_until(timeline_.time_after(long_share * options_.budget_s));
        const auto reserve_s = [&] {
            // With nothing to confirm so far, the search may use up more.
            const double each_s = search.best().history.empty() ? window_s : long_s;
            return std::min(1.15 * usual_rounds * pair_s(each_s, search.speedup()),
                            0.6 * options_.budget_s);
        };
        while (search.advance(deadline_s_ - reserve_s())) {
        }
        search.explain_untried();
        if (result_.attempts.empty() && !result_.untried.empty() &&
            now_s() + reserve_s() + timeline_.overhead_s() + 2 * trial_s > deadline_s_) {
            throw OutOfTime();
        }
        try {
            if (!search.best().history.empty()) {
                confirm(search);
            }
        } catch (const OutOfTime&) {
            throw;
        } catch (const std::runtime_error& error) {
            result_.notes.push_back(
                fmt::format("The confirmation failed, so nothing is proposed: {}.", error.what()));
        }
    }

private:
    Trial probe() {
        Trial trial;
        if (subject_.start.time < subject_.end_time) {
            options_.say("measuring the baseline from time " + subject_.start.name);
            trial = run_trial(subject_, baseline_, {subject_.end_time},
                              {now_s() + (deadline_s_ - now_s()) / 3, HUGE_VAL, nullptr,
                               long_share * options_.budget_s});
        }
        const auto steps = trial.profile.series.size();
        const bool is_over = trial.fate == Fate::finished && steps < 3 * fewest_steps;
        if ((is_over || trial.fate == Fate::crashed) && !options_.from &&
            subject_.start != subject_.times.front()) {
            result_.notes.push_back(
                fmt::format("The run {} at its latest time, {}, so the trials start from {}.",
                            is_over ? "is all but over" : "fails", subject_.start.name,
                            subject_.times.front().name));
            subject_.start = subject_.times.front();
            return probe();
        }
        if (trial.fate == Fate::crashed) {
            throw std::runtime_error(fmt::format(
                "{}: the case fails as it is: {}: {}", subject_.path.string(),
                command_line(subject_.launch.command(subject_.launch.solver)), trial.cause));
        }
        if (steps < fewest_steps && is_over) {
            throw std::runtime_error(fmt::format(
                "{}: from time {} the run has {}, and a trial needs {}", subject_.path.string(),
                subject_.start.name, analysis::counted(steps, "step"), fewest_steps));
        }
        if (steps < fewest_steps) {
            throw OutOfTime();
        }
        return trial;
    }

    [[nodiscard]] double pair_s(double baseline_s, double speedup) const {
        return 2 * timeline_.overhead_s() + baseline_s * (1 + 1 / std::sqrt(speedup));
    }

    Trial long_run(const Setup& setup, const Window& window, double longest_s) {
        return run_trial(subject_, setup, window, {deadline_s_, longest_s});
    }

    // The first pair. The tuned run is made again, with less, as long as it fails the checks.
    std::optional<Trial> vet(Search& search, Window window, Confirmation& confirmation) {
        window.writes_at_end = !subject_.is_steady;
        auto baseline = long_run(baseline_, window, options_.budget_s);
        if (baseline.fate != Fate::finished) {
            throw Failure("in a longer run, the case fails as it is: " + baseline.cause);
        }
        confirmation.steps = baseline.profile.series.size();
        Judge judge(subject_, window, baseline, std::numeric_limits<double>::infinity());
        for (;;) {
            const auto tuned = long_run(search.best(), window, baseline.hang_limit_s());
            auto fault = fault_of(subject_, window, tuned, baseline);
            // What suits a flow's first steps may not suit the later ones.
            const bool solvers_lose =
                !fault && tuned.solver_s > baseline.solver_s &&
                std::ranges::any_of(search.best().history, &Change::is_of_solvers);
            if (!fault && !solvers_lose) {
                confirmation.disagreement =
                    judge.rule_on(tuned, search.best().workspace, deadline_s_).worst;
                confirmation.baseline_s.push_back(baseline.time_s);
                confirmation.tuned_s.push_back(tuned.time_s);
                round_s_ = baseline.process_s + tuned.process_s;
                return baseline;
            }
            if (!search.retreat("in a longer run, " + fault.value_or("the solvers were slower"),
                                solvers_lose, deadline_s_)) {
                return std::nullopt;
            }
        }
    }

    // The number of rounds goes by the time left, and never by how they turn out.
    void confirm(Search& search) {
        // A small gain is told from noise better by more pairs than by longer ones.
        const double rounds = search.speedup() < 1.25 ? most_rounds - 2 : usual_rounds;
        const double each_s = ((deadline_s_ - now_s()) / (1.15 * rounds) - pair_s(0, 1)) /
                              (pair_s(1, search.speedup()) - pair_s(0, 1));
        const Window window{timeline_.time_after(each_s)};
        Confirmation confirmation{window.end_time, window.end_time == subject_.end_time};
        options_.say(fmt::format("confirming with fresh runs up to time {:g}", window.end_time));
        const auto reference = vet(search, window, confirmation);
        if (!reference) {
            return;
        }
        while (confirmation.tuned_s.size() < (search.speedup() < 2 ? most_rounds : usual_rounds) &&
               now_s() + 1.1 * round_s_ < deadline_s_) {
            options_.say(fmt::format("round {}: {} against {}", confirmation.tuned_s.size(),
                                     analysis::duration(confirmation.tuned_s.back()),
                                     analysis::duration(confirmation.baseline_s.back())));
            try {
                if (!add_round(search.best(), window, *reference, confirmation)) {
                    return;
                }
            } catch (const OutOfTime&) {
                break;
            }
        }
        if (confirmation.tuned_s.size() < fewest_rounds) {
            throw OutOfTime();
        }
        confirmation.ratio = ratio_of(confirmation.baseline_s, confirmation.tuned_s);
        if (confirmation.ratio.low > 1) {
            result_.verdict = Verdict::faster;
            result_.winner = search.best();
        }
        result_.confirmation = std::move(confirmation);
    }

    // Each goes first in turn, so that a drift of the machine's speed favours neither.
    bool add_round(const Setup& best, const Window& window, const Trial& reference,
                   Confirmation& confirmation) {
        std::array<double, 2> times_s{};
        for (std::size_t turn = 0; turn < 2; ++turn) {
            const auto side = (turn + confirmation.tuned_s.size()) % 2;
            const auto trial =
                long_run(side == 0 ? baseline_ : best, window, reference.hang_limit_s());
            if (const auto fault = fault_of(subject_, window, trial, reference)) {
                result_.notes.push_back(
                    "A confirming run failed, so nothing is proposed: " + *fault + ".");
                return false;
            }
            times_s[side] = trial.time_s;
        }
        confirmation.baseline_s.push_back(times_s[0]);
        confirmation.tuned_s.push_back(times_s[1]);
        return true;
    }

    Subject& subject_;
    const Options& options_;
    double deadline_s_;
    Result& result_;
    Setup baseline_;
    Timeline timeline_;
    double round_s_ = 0;
};

}  // namespace

Ratio ratio_of(const std::vector<double>& baseline_s, const std::vector<double>& tuned_s) {
    const auto count = static_cast<double>(tuned_s.size());
    double sum = 0;
    double squares = 0;
    for (std::size_t round = 0; round < tuned_s.size(); ++round) {
        const double log_ratio = std::log(baseline_s[round] / tuned_s[round]);
        sum += log_ratio;
        squares += log_ratio * log_ratio;
    }
    const double mean = sum / count;
    const double variance = std::max(squares - sum * mean, 0.0) / (count - 1);
    const double half = analysis::student_quantile(0.975, count - 1) * std::sqrt(variance / count);
    return {std::exp(mean), std::exp(mean - half), std::exp(mean + half)};
}

Result tune_case(Subject& subject, const Options& options, double deadline_s) {
    Result result;
    result.winner.workspace = subject.workspace;
    result.notes = subject.notes;
    try {
        Tuner(subject, options, deadline_s, result).run();
    } catch (const OutOfTime&) {
        result.verdict = Verdict::budget_too_small;
    }
    if (result.verdict != Verdict::faster) {
        result.disagreement.reset();
    }
    return result;
}

}  // namespace foamscope::tune
