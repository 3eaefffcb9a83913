#include "analysis/live/live_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/findings/phrases.h"
#include "analysis/render/words.h"
#include "analysis/scopes.h"

namespace foamscope::analysis::live {
namespace {

// The ranks that a launcher kills after an abort may write once more before they go.
constexpr double abort_grace_s = 2;

State ending_of(const format::Entries& end) {
    namespace reasons = format::end_reason;
    const auto reason = fact(end, "reason");
    return reason == reasons::finished                               ? State::finished
           : reason == reasons::stopped                              ? State::stopped
           : reason == reasons::aborted || reason == reasons::exited ? State::aborted
                                                                     : State::failed;
}

std::optional<double> end_time_of(const Profile& profile) {
    const auto control = profile.sections.find("control");
    if (control == profile.sections.end()) {
        return std::nullopt;
    }
    const double time = rules::real_of(control->second, "endTime", NAN);
    return std::isnan(time) ? std::nullopt : std::optional(time);
}

std::optional<double> remaining_s_of(const Status& status) {
    if (status.state != State::running || !status.end_time || !status.last || !status.recent) {
        return std::nullopt;
    }
    const double rate = status.recent->simulated_per_s.value_or(0);
    const double left = *status.end_time - status.last->time;
    return rate > 0 && left >= 0 ? std::optional(left / rate) : std::nullopt;
}

Breakdown whole_of(const Profile& profile, const Overview& overview) {
    Breakdown whole{overview.wall_s.value_or(0), overview.time.value_or(Times()), {}, {}};
    const auto phases = scope_phases_of(profile);
    for (std::size_t scope = 0; scope < phases.size(); ++scope) {
        whole.phase_s[static_cast<std::size_t>(phases[scope])] +=
            profile.scopes[scope].self.total_s() / static_cast<double>(profile.ranks.size());
    }
    std::map<std::uint32_t, Load> loads;
    for (const auto& [number, rank] : profile.ranks) {
        loads[number] = {rank.usage.wall_s, rank.usage.time.mpi_s};
    }
    whole.slowest = slowest_of(loads);
    return whole;
}

void name_host(Breakdown& breakdown, const Profile& profile) {
    if (breakdown.slowest) {
        breakdown.slowest->host = fact(profile.ranks.at(breakdown.slowest->rank).facts, "host");
    }
}

// The builder lists a rank from its first facts on; means are over those that have been measured.
Profile measured_part(const Profile& all) {
    Profile part;
    part.run = all.run;
    part.rank_count = all.rank_count;
    part.scopes = all.scopes;
    for (const auto& [number, rank] : all.ranks) {
        if (rank.usage.wall_s > 0) {
            part.ranks[number].usage = rank.usage;
            part.ranks[number].steps = rank.steps;
        }
    }
    return part;
}

}  // namespace

LiveRun::LiveRun(const format::CaptureFiles& capture)
    : path_(capture.path),
      run_id_(capture.run_id),
      builder_({.on_steps = [this](const AddedSteps& added) { recent_.add(added); }}, run_id_),
      feed_([this](const format::Block& block) { sum(block); }) {}

// By now the scanner has gone on, and cannot count the block as damage.
void LiveRun::sum(const format::Block& block) {
    try {
        builder_.add(block);
    } catch (const format::Malformed&) {
        ++refused_blocks_;
    }
}

void LiveRun::take(format::Block&& block) {
    run_id_ = run_id_.value_or(block.origin.run_id);
    const bool is_ours = block.origin.run_id == run_id_;
    if (is_ours && block.kind == format::BlockKind::records) {
        feed_.add(std::move(block));
        return;
    }
    builder_.add(block);
    if (is_ours && block.kind == format::BlockKind::facts) {
        const auto rank = block.origin.rank;
        feed_.expect(rank);
        for (const auto& [name, entries] : format::decode_facts(block.content)) {
            if (name == "end") {
                endings_[rank] = ending_of(entries);
                // Only a monitor that gives up leaves the other ranks running.
                if (endings_[rank] == State::failed) {
                    feed_.end(rank);
                }
            }
        }
    }
}

FileTail::Change LiveRun::read(const std::vector<std::filesystem::path>& files, double now_s) {
    using Change = FileTail::Change;
    std::set<std::filesystem::path> known;
    for (const auto& tail : tails_) {
        known.insert(tail.file());
    }
    for (const auto& file : files) {
        if (!known.contains(file)) {
            tails_.emplace_back(file);
            builder_.begin_file(file, 0);
        }
    }
    bool has_grown = false;
    double written_s = 0;
    for (std::uint32_t index = 0; index < tails_.size(); ++index) {
        const auto change =
            tails_[index].read({[&](std::uint64_t bytes) { builder_.resume_file(index, bytes); },
                                [&](format::Block&& block) { take(std::move(block)); },
                                [&](const format::Skimmed& block) { builder_.add_trace(block); }});
        if (change == Change::lost) {
            return change;
        }
        has_grown |= change == Change::grew;
        written_s = std::max(written_s, tails_[index].written_s());
    }
    // A file server's clock may differ from ours, so it counts only for what came before us.
    if (!grown_s_) {
        grown_s_ = written_s > 0 ? std::min(written_s, now_s) : now_s;
    } else if (has_grown) {
        grown_s_ = now_s;
    }
    if (has_ended(state_at(now_s))) {
        feed_.pass_all();
    } else if (has_grown) {
        feed_.pass_level();
    }
    return has_grown ? Change::grew : Change::none;
}

State LiveRun::state_at(double now_s) const {
    const auto& profile = builder_.so_far();
    const double quiet_s = now_s - grown_s_.value_or(now_s);
    const bool is_silent = quiet_s > feed_.silence_limit_s();
    const auto any = [&](State ending) {
        return std::ranges::any_of(endings_, [&](const auto& one) { return one.second == ending; });
    };
    const bool all_ended = !endings_.empty() && endings_.size() >= profile.rank_count;
    if (any(State::aborted) && (all_ended || quiet_s > abort_grace_s)) {
        return State::aborted;
    }
    for (const auto ending : {State::stopped, State::finished}) {
        if (any(ending) && (all_ended || is_silent)) {
            return ending;
        }
    }
    if (all_ended) {
        return State::failed;
    }
    if (std::ranges::all_of(profile.ranks,
                            [](const auto& rank) { return rank.second.usage.wall_s == 0; })) {
        return State::starting;
    }
    return is_silent ? State::silent : State::running;
}

std::vector<std::string> LiveRun::problems(bool is_final) const {
    std::vector<std::string> problems;
    const auto& profile = builder_.so_far();
    if (const auto seen = profile.traced_ranks.size(); seen < profile.rank_count) {
        problems.push_back(fmt::format("only {} of {} ranks have appeared in the capture",
                                       count(seen), count(profile.rank_count)));
    }
    if (const auto lagging = feed_.lagging_ranks(); lagging > 0) {
        problems.push_back("the latest steps are missing for " + counted(lagging, "rank"));
    }
    if (refused_blocks_ > 0) {
        problems.push_back("skipped " + counted(refused_blocks_, "damaged block"));
    }
    for (const auto& tail : tails_) {
        if (auto problem = tail.problem(is_final)) {
            problems.push_back(std::move(*problem));
        }
    }
    return problems;
}

Status LiveRun::status(double now_s) const {
    const auto& profile = builder_.so_far();
    Status status;
    status.state = state_at(now_s);
    status.capture = path_.lexically_normal().string();
    status.run = profile.run;
    status.ranks = profile.rank_count;
    status.quiet_s = std::max(now_s - grown_s_.value_or(now_s), 0.0);
    status.silence_limit_s = feed_.silence_limit_s();
    status.problems = problems(has_ended(status.state));
    status.end_time = end_time_of(profile);

    const auto measured = measured_part(profile);
    status.overview = overview_of(measured);
    if (!measured.ranks.empty()) {
        name_host(status.whole.emplace(whole_of(measured, status.overview)), profile);
    }
    status.last = recent_.last();
    status.recent = recent_.pace();
    if (status.recent) {
        name_host(status.recent->breakdown, profile);
    }
    status.remaining_s = remaining_s_of(status);
    return status;
}

Profile LiveRun::snapshot() const {
    auto profile = builder_.snapshot();
    profile.path = path_.lexically_normal().string();
    if (!profile.complete && !profile.series.empty()) {
        // Traces are not held back with their steps.
        std::erase_if(profile.trace_blocks, [&](const TraceBlock& block) {
            return block.label.is_step && block.label.window > profile.series.back().record;
        });
    }
    return profile;
}

}  // namespace foamscope::analysis::live
