#include "tune/search.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/findings/numbers.h"
#include "tune/meshes.h"

namespace foamscope::tune {
namespace {

using analysis::rules::median_of;

constexpr double least_promise = 0.004;

// A new mesh is more trouble to the user than a new entry.
double least_gain(const Change& change) { return change.step == MeshStep::none ? 1.015 : 1.04; }

std::string key_of(const Candidate& candidate) {
    return candidate.change.title + "\n" + candidate.context;
}

std::array<double, 3> extent_of(const Centres& centres) {
    std::array<double, 3> extent{};
    for (std::size_t axis = 0; axis < 3 && !centres.values.empty(); ++axis) {
        double least = centres.values[axis];
        double most = least;
        for (auto at = axis; at < centres.values.size(); at += 3) {
            least = std::min(least, centres.values[at]);
            most = std::max(most, centres.values[at]);
        }
        extent[axis] = most - least;
    }
    return extent;
}

Outcome outcome_of(Fate failure) {
    return failure == Fate::dropped ? Outcome::dropped : Outcome::rejected;
}

std::string progress_line(const Attempt& attempt) {
    switch (attempt.outcome) {
    case Outcome::kept:
        return fmt::format("{}: {:.2f}x, kept", attempt.title, *attempt.speedup);
    case Outcome::no_gain:
        return fmt::format("{}: {:.2f}x", attempt.title, *attempt.speedup);
    case Outcome::dropped:
        return fmt::format("{}: dropped, as {}", attempt.title, attempt.cause);
    case Outcome::rejected:
        break;
    }
    return fmt::format("{}: rejected: {}", attempt.title, attempt.cause);
}

}  // namespace

Search::Search(const Subject& subject, const Options& options, const Window& window,
               double longest_s, double deadline_s, Result& result)
    : subject_(subject),
      options_(options),
      window_(window),
      result_(result),
      best_{{{}, subject.workspace}} {
    for (int round = 0; round < 2; ++round) {
        auto trial = run_trial(subject, best_.setup, window, {deadline_s, longest_s});
        if (trial.fate != Fate::finished || trial.profile.series.size() < 2) {
            throw std::runtime_error(subject.path.string() + ": the case fails in a short run: " +
                                     (trial.cause.empty() ? "it made no steps" : trial.cause));
        }
        if (round == 0) {
            judge_.emplace(subject, window, trial, options.agreement);
        } else if (const auto fault = judge_->rule_on(trial, subject.workspace, deadline_s).fault) {
            is_repeatable_ = false;
            result.notes.push_back(
                "Nothing was tried, since a second run of the baseline fails the checks: " +
                *fault + ".");
        }
        best_.trials.push_back(std::move(trial));
    }
    best_.diagnosis = analysis::diagnose(best_.trials.back().profile);
    result.trial_steps = best_.trials.back().profile.series.size();
}

double Search::speedup() const {
    double speedup = 1;
    for (const auto& change : best_.setup.history) {
        speedup *= change.trial_speedup;
    }
    return speedup;
}

Candidates Search::candidates(double deadline_s) {
    const bool mesh_changes = subject_.has_changing_mesh || judge_->saw_mesh_change();
    const bool decomposes = options_.allows(Kind::decomposition);
    if (subject_.launch.ranks > 1 && decomposes && !mesh_changes && !extent_ && !lacks_extent_) {
        try {
            extent_ = extent_of(judge_->centres(deadline_s).begin()->second);
        } catch (const std::runtime_error&) {
            lacks_extent_ = true;
        }
    }
    const Situation now{subject_, best_.setup,  best_.trials.back(), *best_.diagnosis,
                        extent_,  mesh_changes, misjudged_};
    auto all = candidates_for(now);
    for (const auto& each : all.in_force) {
        tried_.insert(key_of(each));
    }
    std::erase_if(all.open, [&](const Candidate& each) { return !is_wanted(each); });
    return all;
}

bool Search::is_wanted(const Candidate& candidate) const {
    const auto kind = candidate.change.kind;
    if (tried_.contains(key_of(candidate)) || !options_.allows(kind)) {
        return false;
    }
    if (options_.only.empty()) {
        return candidate.promise >= least_promise;
    }
    return candidate.promise > 0 || !candidate.change.is_of_solvers();
}

Limits Search::limits_for(double deadline_s, bool is_rival) const {
    const auto& last = best_.trials.back();
    return {deadline_s, last.hang_limit_s(), is_rival ? &last.pace : nullptr};
}

void Search::run_best_again(double deadline_s) {
    auto trial = run_trial(subject_, best_.setup, window_, limits_for(deadline_s, false));
    if (trial.fate != Fate::finished) {
        throw Failure("the best setup so far failed beside it: " + trial.cause);
    }
    best_.trials.push_back(std::move(trial));
}

// A change to one phase is measured against the rest of the same run, which the machine's noise
// slows alike. One trial then does for several.
std::optional<double> Search::quick_speedup(const Change& change, const Trial& trial) const {
    const auto part = change.kind == Kind::write ? &Trial::write_s : &Trial::solver_s;
    const auto& before = best_.trials.back();
    const auto weight = [&](const Trial& each) { return each.time_s / (each.time_s - each.*part); };
    const double solves = analysis::rules::ratio(trial.solves, before.solves);
    if ((!change.is_of_solvers() && change.kind != Kind::write) ||
        (before.solves > 0 && std::abs(solves - 1) > 0.01) || !(weight(before) < 20) ||
        !(weight(trial) >= 1)) {
        return std::nullopt;
    }
    return median_of(best_.trials, weight) / weight(trial);
}

void Search::race(const Candidate& candidate, Attempt& attempt, double deadline_s) {
    const auto& change = candidate.change;
    if (change.step == MeshStep::remap) {
        run_best_again(deadline_s);
    }
    Contender rival{
        with_change(subject_, best_.setup, change, best_.trials.back().profile, deadline_s)};
    // How far a mean of so many rounds must be from the least gain, to settle the matter.
    constexpr std::array margins{0.15, 0.05, 0.0};
    const double patience = candidate.promise > 0.03 ? 0.6 : 0.15;
    double log_sum = 0;
    for (std::size_t round = 0; round < margins.size(); ++round) {
        if (round > 0) {
            run_best_again(deadline_s);
        }
        auto trial = run_trial(subject_, rival.setup, window_, limits_for(deadline_s, true));
        if (trial.fate != Fate::finished) {
            attempt.outcome = outcome_of(trial.fate);
            attempt.cause = trial.cause;
            return;
        }
        const auto quick = round == 0 ? quick_speedup(change, trial) : std::nullopt;
        const double before_s =
            round > 0 ? best_.trials.back().time_s
                      : median_of(best_.trials, [](const Trial& each) { return each.time_s; });
        log_sum += std::log(quick.value_or(before_s / trial.time_s));
        attempt.speedup = std::exp(log_sum / static_cast<double>(round + 1));
        const double lead = std::log(*attempt.speedup / least_gain(change));
        const double margin = quick ? 0 : margins[round];
        if (!(lead >= -patience * margin)) {
            return;
        }
        if (round == 0) {
            const auto ruling = judge_->rule_on(trial, rival.setup.workspace, deadline_s);
            if (ruling.fault) {
                attempt.outcome = Outcome::rejected;
                attempt.cause = *ruling.fault;
                return;
            }
            rival.disagreement = ruling.worst;
        }
        rival.trials.push_back(std::move(trial));
        if (lead >= margin) {
            break;
        }
    }
    rival.diagnosis = analysis::diagnose(rival.trials.back().profile);
    rival.setup.history.back().trial_speedup = *attempt.speedup;
    attempt.outcome = Outcome::kept;
    result_.disagreement = rival.disagreement;
    best_ = std::move(rival);
}

bool Search::advance(double deadline_s) {
    if (!is_repeatable_) {
        return false;
    }
    last_ = candidates(deadline_s);
    if (last_.open.empty() || now_s() + best_.trials.back().process_s > deadline_s) {
        return false;
    }
    // Where several changes have lost, the next is less likely to win.
    const auto candidate = *std::ranges::max_element(last_.open, {}, [&](const Candidate& each) {
        return each.promise / (1 + 0.25 * losses_[each.change.slot]);
    });
    const auto& change = candidate.change;
    Attempt attempt{change.kind, change.title};
    try {
        race(candidate, attempt, deadline_s);
    } catch (const OutOfTime&) {
        return false;
    } catch (const std::runtime_error& error) {
        attempt.outcome = Outcome::rejected;
        attempt.cause = error.what();
    }
    tried_.insert(key_of(candidate));
    auto& losses = losses_[change.slot];
    losses = attempt.outcome == Outcome::kept ? 0 : losses + 1;
    if (attempt.cause.find("symmetric matrix") != std::string::npos) {
        misjudged_.insert(change.slot);
    }
    options_.say(progress_line(attempt));
    result_.attempts.push_back(std::move(attempt));
    return true;
}

void Search::explain_untried() {
    for (std::size_t index = 0; index < kind_names.size() && is_repeatable_; ++index) {
        const auto kind = static_cast<Kind>(index);
        if (std::ranges::count(result_.attempts, kind, &Attempt::kind) > 0) {
            continue;
        }
        const auto is_open = [&](const Candidate& each) { return each.change.kind == kind; };
        auto& why = result_.untried[kind] = "the measurements promise too little";
        if (!options_.allows(kind)) {
            why = "it was not asked for";
        } else if (last_.closed.contains(kind)) {
            why = last_.closed[kind];
        } else if (std::ranges::any_of(last_.open, is_open)) {
            why = "the budget ran out";
        }
    }
    if (!last_.open.empty()) {
        result_.notes.push_back(fmt::format(
            "The budget left {} of the less promising changes untried.", last_.open.size()));
    }
}

// Solvers first, the latest first: only they change more than round-off from step to step.
void Search::give_up(const std::string& cause, bool all_solvers) {
    auto& history = best_.setup.history;
    auto culprit = std::find_if(history.rbegin(), history.rend(),
                                [](const Change& each) { return each.is_of_solvers(); });
    const bool is_mesh = culprit == history.rend() && best_.setup.has_mesh_steps();
    culprit = culprit == history.rend() ? history.rbegin() : culprit;
    const auto title = culprit->title;
    std::erase_if(history, [&](const Change& each) {
        const bool goes = is_mesh ? each.step != MeshStep::none
                                  : each.title == title || (all_solvers && each.is_of_solvers());
        if (goes) {
            result_.attempts.push_back({each.kind, each.title, Outcome::rejected, {}, cause});
            options_.say(progress_line(result_.attempts.back()));
        }
        return goes;
    });
    if (is_mesh) {
        best_.setup.workspace = subject_.workspace;
    }
}

bool Search::retreat(const std::string& cause, bool all_solvers, double deadline_s) {
    give_up(cause, all_solvers);
    // What is left may never have had a trial as it is.
    while (!best_.setup.history.empty()) {
        const auto trial = run_trial(subject_, best_.setup, window_, {deadline_s});
        const auto ruling = judge_->rule_on(trial, best_.setup.workspace, deadline_s);
        if (!ruling.fault) {
            result_.disagreement = ruling.worst;
            return true;
        }
        give_up("without the changes given up, " + *ruling.fault, false);
    }
    return false;
}

}  // namespace foamscope::tune
