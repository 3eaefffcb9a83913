#include "analysis/log/reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analysis/log/clocks.h"
#include "analysis/log/gaps.h"
#include "analysis/log/header.h"
#include "analysis/log/regions.h"
#include "analysis/log/solver_tally.h"
#include "analysis/render/words.h"

namespace foamscope::analysis::logs {
namespace {

constexpr std::size_t most_steps = 20'000'000;
constexpr std::size_t most_runs = 10'000;
constexpr std::size_t most_hosts = 1'000'000;

void check_limit(std::size_t number, std::size_t limit, const char* what, const char* remedy = "") {
    if (number > limit) {
        throw Refused(
            fmt::format("it has over {} {}, which is the limit{}", count(limit), what, remedy));
    }
}

// A program becomes a run with its first step. That leaves out the utilities in a job's output,
// also those that a solver calls on its way.
class Reader {
public:
    Reader(const Selection& selection, bool keeps_step_equations) : selection_(selection) {
        if (keeps_step_equations) {
            log_.step_equations.emplace();
        }
    }

    void operator()(const line::Other& other) {
        regions_.add(other);
        if (starting_ && !step_) {
            starting_->add(other.text);
            check_hosts();
        }
    }

    void operator()(const line::Header& entry) {
        const bool is_first = entry.key == "Build" || entry.key == "Exec";
        if (is_first && (!starting_ || starting_->run.header.contains("Exec"))) {
            close_step(false);
            starting_.emplace();
            regions_.begin_program();
        }
        if (starting_) {
            starting_->add(entry);
            check_hosts();
        }
    }

    void operator()(const line::StepStart& start) {
        const bool is_echo = step_ && !step_->clocks && step_->time == start.time;
        // A solver that prints times may count iterations within a step.
        if (is_echo || (start.is_stand_in && prints_time_ && step_)) {
            return;
        }
        close_step(true);
        prints_time_ = !start.is_stand_in;
        step_ = {start.time};
    }

    void operator()(const line::Clocks& clocks) {
        if (step_) {
            step_->clocks = clocks;
        } else if (!starting_ && log_.runs.empty()) {
            reading_ = clocks;  // The tail of a log.
        }
        regions_.end_step();
    }

    void operator()(const line::Solve& solve) {
        if (!step_) {
            return;  // Start-up, as in a capture.
        }
        regions_.add(solve);
        if (divergence_.empty() && !(std::isfinite(solve.initial_residual.value_or(0)) &&
                                     std::isfinite(solve.final_residual.value_or(0)))) {
            divergence_ = fmt::format(
                "the solution diverged: at time {:g}, the residual of {} is "
                "no finite number",
                step_->time, solve.field);
        }
    }

    void operator()(const line::Region& region) { regions_.add(region); }
    void operator()(const line::Cells& cells) { cells_ = cells.count; }

    void operator()(const line::Parcels& parcels) {
        if (step_) {
            step_->parcels = std::min(step_->parcels.value_or(0) + parcels.count, 1e15);
        }
    }

    void operator()(const line::End& /*end*/) {
        close_step(true);
        if (starting_) {
            utility_ = std::exchange(starting_, std::nullopt)->run.program();
        } else if (!log_.runs.empty()) {
            log_.runs.back().has_ended = true;
        }
    }

    void operator()(const line::Failure& failure) {
        failure_ = failure_.empty() ? failure.cause : failure_;
    }

    Log finish(const Lines& lines) && {
        close_step(false);
        if (starting_ &&
            (log_.runs.empty() || starting_->run.program() == log_.runs.back().program())) {
            log_.runs.push_back(std::move(starting_->run));
            log_.runs.back().first = log_.steps.size();
        }
        check_result();
        if (log_.runs.empty()) {
            log_.runs.emplace_back();
        }
        for (auto& run : log_.runs) {
            settle_clocks(run, log_.steps);
        }
        tally_.move_to(log_);
        log_.bytes = lines.stored_bytes();
        log_.problems = gaps_of(log_);
        for (const auto& problem : {divergence_, lines.damage()}) {
            if (!problem.empty()) {
                log_.problems.insert(log_.problems.begin(), problem);
            }
        }
        log_.complete =
            log_.runs.back().has_ended && log_.runs.front().has_beginning && lines.damage().empty();
        return std::move(log_);
    }

private:
    struct OpenStep {
        double time = 0;
        std::optional<line::Clocks> clocks = {};
        std::optional<double> parcels = {};
    };

    void check_hosts() const {
        check_limit(hosts_ + starting_->run.hosts.size(), most_hosts, "hosts in its headers");
    }

    void check_result() const {
        if (log_.runs.empty() && utility_) {
            throw Refused(fmt::format(
                "this log of {} has no time steps. Give a solver's log, or record the program "
                "with foamscope run.",
                utility_->empty() ? "OpenFOAM" : *utility_));
        }
        if (log_.steps.empty() && !selection_.has_all_steps()) {
            throw Refused(step_count_ == 0
                              ? "nothing is selected; the log has no steps"
                              : fmt::format("no step is selected; the log has steps 1 to {}, at "
                                            "times {:g} to {:g}",
                                            step_count_, earliest_, latest_));
        }
    }

    // `was_followed` if the program went on after the step, so that it is whole even if untimed.
    void close_step(bool was_followed) {
        regions_.end_step();
        const auto step = std::exchange(step_, std::nullopt);
        if (step && (step->clocks || (was_followed && tally_.has_solves()))) {
            add_step(*step);
        }
        auto* run = starting_ ? &starting_->run : log_.runs.empty() ? nullptr : &log_.runs.back();
        // A function object's fatal error is caught, and the run goes on.
        const auto failure = std::exchange(failure_, {});
        if (run != nullptr && !was_followed) {
            run->has_unfinished_step |= step && !step->clocks;
            run->failure = run->failure.empty() ? failure : run->failure;
        }
        tally_.drop_step();
    }

    void begin_run() {
        check_limit(log_.runs.size() + 1, most_runs, "runs");
        if (starting_ || !log_.runs.empty()) {
            reading_.reset();
        }
        auto& run = log_.runs.emplace_back(starting_ ? std::move(starting_->run) : LoggedRun());
        run.first = log_.steps.size();
        hosts_ += run.hosts.size();
        starting_.reset();
        untimed_steps_ = 0;
        untimed_kept_ = 0;
    }

    void add_step(const OpenStep& step) {
        const bool clock_went_back =
            step.clocks && reading_ && step.clocks->cpu_s < reading_->cpu_s;
        if (starting_ || log_.runs.empty() || clock_went_back) {
            begin_run();
        }
        auto& run = log_.runs.back();
        run.has_ended = run.has_unfinished_step = false;
        run.failure = {};
        check_limit(++step_count_, UINT32_MAX, "steps");
        earliest_ = std::min(earliest_, step.time);
        latest_ = std::max(latest_, step.time);
        ++untimed_steps_;
        if (selection_.steps.contains(static_cast<std::int64_t>(step_count_)) &&
            selection_.time.contains(step.time)) {
            keep(step, run);
        }
        if (step.clocks) {
            share_out(*step.clocks, run);
        }
    }

    void keep(const OpenStep& step, LoggedRun& run) {
        check_limit(log_.steps.size() + 1, most_steps, "steps",
                    "; select some with --steps or --time");
        log_.steps.push_back({.time = step.time,
                              .number = static_cast<std::uint32_t>(step_count_),
                              .iterations = tally_.step_iterations(),
                              .cells = static_cast<float>(cells_.value_or(0)),
                              .parcels = static_cast<float>(step.parcels.value_or(0))});
        ++run.count;
        ++untimed_kept_;
        const auto whole = [](std::optional<double> size) {
            return size ? std::optional(static_cast<std::uint64_t>(*size)) : std::nullopt;
        };
        log_.cells = whole(cells_);
        log_.parcels = whole(step.parcels);
        if (log_.step_equations) {
            log_.step_equations->push_back(tally_.step_equations());
        }
        const bool is_own = step.clocks && reading_ && untimed_steps_ == 1;
        tally_.keep_step(is_own ? std::optional(step.clocks->cpu_s - reading_->cpu_s)
                                : std::nullopt);
    }

    // Gives the time since the last reading to the steps since then.
    void share_out(const line::Clocks& clocks, LoggedRun& run) {
        const auto before = reading_.value_or(line::Clocks());
        const auto steps = static_cast<double>(std::exchange(untimed_steps_, 0));
        run.begins_at_zero |= !reading_ && untimed_kept_ > 0;
        run.has_fine_clock |= clocks.wall_s != std::floor(clocks.wall_s);
        for (; untimed_kept_ > 0; --untimed_kept_) {
            auto& step = log_.steps[log_.steps.size() - untimed_kept_];
            step.cpu_s = static_cast<float>((clocks.cpu_s - before.cpu_s) / steps);
            // The system's clock may be set back.
            step.wall_s = static_cast<float>(std::max(clocks.wall_s - before.wall_s, 0.0) / steps);
        }
        reading_ = clocks;
    }

    Selection selection_;
    Log log_;
    SolverTally tally_;
    Regions regions_{[this](const line::Solve& solve) { tally_.add(solve); }};
    std::optional<HeaderReader> starting_;  ///< A program that has no step yet.
    std::optional<std::string> utility_;    ///< The last that ended without one.
    std::optional<OpenStep> step_;
    std::optional<line::Clocks> reading_;
    std::optional<double> cells_;
    std::string divergence_;
    std::string_view failure_;
    bool prints_time_ = false;
    std::size_t hosts_ = 0;
    std::size_t step_count_ = 0;
    std::size_t untimed_steps_ = 0;
    std::size_t untimed_kept_ = 0;
    double earliest_ = std::numeric_limits<double>::max();
    double latest_ = std::numeric_limits<double>::lowest();
};

// Most lines that are cut would still parse, with other numbers.
bool is_safe_when_cut(const line::Line& line, std::string_view text) {
    return std::holds_alternative<line::End>(line) || std::holds_alternative<line::Failure>(line) ||
           (std::holds_alternative<line::Clocks>(line) &&
            text.find(" s") != std::string_view::npos);
}

}  // namespace

Log read_log(Source source, const Selection& selection, bool keeps_step_equations) {
    Lines lines(std::move(source));
    Reader reader(selection, keeps_step_equations);
    bool is_log = false;
    while (is_log || lines.text_bytes() <= bytes_to_recognise) {
        const auto text = lines.next();
        if (!text) {
            break;
        }
        const auto line = line::parse(*text);
        is_log = is_log || line::marks_a_log(line);
        if (!lines.was_cut() || is_safe_when_cut(line, *text)) {
            std::visit(reader, line);
        }
    }
    if (!is_log) {
        throw Refused(lines.stored_bytes() == 0
                          ? "it is empty"
                          : "not a log of OpenFOAM" +
                                (lines.damage().empty() ? "" : "; " + lines.damage()));
    }
    return std::move(reader).finish(lines);
}

}  // namespace foamscope::analysis::logs
