// What is known of a case at one moment. What was not measured is empty.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/diagnosis.h"

namespace foamscope::analysis::live {

/// From `finished` on, the run has recorded its end.
enum class State : std::uint8_t {
    waiting,   ///< There is no capture.
    starting,  ///< It has no step yet.
    running,
    silent,  ///< Nothing has come for longer than the run's rhythm explains.
    finished,
    stopped,
    aborted,
    failed,  ///< The monitor, not the solver.
};

constexpr bool has_ended(State state) { return state >= State::finished; }

/// The rank that spent the largest share of its time outside MPI.
struct SlowestRank {
    std::uint32_t rank = 0;
    std::optional<std::string> host;
    double excess = 0;  ///< Over the mean rank's share: 0.25 is a quarter more.
};

/// Where a span of the run went, as means over ranks.
struct Breakdown {
    double wall_s = 0;
    Times time;
    std::array<double, format::phase_count> phase_s{};
    std::optional<SlowestRank> slowest;  ///< Empty with one rank.
};

struct Pace {
    std::uint64_t steps = 0;
    double steps_per_s = 0;
    std::optional<double> simulated_per_s;
    Breakdown breakdown;
};

struct LastStep {
    std::int64_t index = 0;
    double time = 0;
};

struct Event {
    std::string kind;  ///< "restarted", "deleted" or "truncated".
    std::string text;
};

struct Status {
    State state = State::waiting;
    std::string capture;
    format::Entries run;
    std::uint32_t ranks = 0;
    Overview overview;
    std::optional<LastStep> last;
    std::optional<double> end_time;
    std::optional<double> remaining_s;  ///< An estimate.
    std::optional<Pace> recent;
    std::optional<Breakdown> whole;
    double quiet_s = 0;          ///< Since a file last grew.
    double silence_limit_s = 0;  ///< Beyond this, the state is `silent`.
    std::vector<std::string> problems;

    /// The latest, which may be older than the figures above. Null before the first.
    std::shared_ptr<const Diagnosis> diagnosis;
    /// For each of its findings: whether it has turned up lately, while the run was watched.
    std::vector<bool> is_new;

    std::vector<Event> events;  ///< Since the refresh before.
    bool has_changed = false;   ///< Since then, in more than quiet_s.
};

/// What makes a finding of one diagnosis the same as that of another.
inline std::string identity_of(const Finding& finding) {
    return finding.id + " " + fact(finding.details, "field").value_or("");
}

}  // namespace foamscope::analysis::live
