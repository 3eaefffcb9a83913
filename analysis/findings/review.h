// One run, as the rules see it, and what they have found in it so far.
#pragma once

#include <fmt/core.h>

#include "analysis/findings/balance.h"
#include "analysis/findings/finding.h"
#include "analysis/findings/network.h"
#include "analysis/findings/phrases.h"
#include "analysis/findings/placement.h"
#include "analysis/findings/solver_use.h"
#include "analysis/from_log.h"
#include "analysis/profile.h"
#include "analysis/render/words.h"

namespace foamscope::analysis::rules {

/// What a gain is a part of. Gains from separate parts add up; one that shortens everything also
/// shortens the others.
enum class Reach : std::uint8_t { own_part, everything, startup };

struct Proposal : Finding {
    Proposal(std::string rule, std::vector<Role> readers, Reach gain_reach = Reach::own_part)
        : reach(gain_reach) {
        id = std::move(rule);
        roles = std::move(readers);
    }

    Reach reach;
    /// For a fault that matters whatever it costs: it is reported even without a gain.
    std::optional<Severity> at_least;
    Severity at_most = Severity::high;
    /// Why this run cannot settle the matter. If it is set, the finding is of low severity and its
    /// gain is in no total.
    std::string doubt;
    /// The machine's noise could have caused it. It is then no finding, only a remark.
    bool may_be_chance = false;
};

inline const std::vector<Role> everyone{Role::engineer, Role::developer, Role::hpc};
inline const std::vector<Role> case_owners{Role::engineer, Role::developer};
inline const std::vector<Role> job_owners{Role::engineer, Role::hpc};

class Review {
public:
    /// The diagnosis must have a rank with some measured time.
    explicit Review(const Diagnosis& diagnosis);

    const Diagnosis& whole;  ///< Without its findings.
    const Profile& profile;
    const Waits* waits;  ///< Null without traces.
    double wall_s;
    std::optional<double> startup_s;
    std::uint64_t steps;  ///< 0 for a program without steps.
    Balance balance;
    Network network;
    std::vector<HostUse> hosts;
    std::vector<SolverUse> solvers;

    /// A log has no phases, no settings, and only estimates of a solver's time.
    [[nodiscard]] bool is_log() const { return is_from_log(profile); }

    /// Keeps the proposal if it is worth a reader's time, and says whether it did.
    bool add(Proposal proposal);
    void rule_out(std::string id, std::vector<Role> roles, std::string reason);

    /// The first finding so far of this rule and, if a key is given, with this detail. Or null.
    [[nodiscard]] const Proposal* found(std::string_view id, const std::string& key = {},
                                        std::string_view value = {}) const;

    /// True if ranks lost time off their cores. The others' waiting then says nothing of the
    /// network.
    [[nodiscard]] bool cores_were_shared() const;

    /// The part of the exchanges' time that poor-placement has claimed.
    [[nodiscard]] double misplaced_s() const;

    /// 2 or 3.
    [[nodiscard]] double dimensions() const {
        return fact(profile.run, "dimensions") == "2" ? 2 : 3;
    }

    /// Over in less time than a busy spell of the machine may last.
    [[nodiscard]] bool is_short() const { return wall_s < 30; }
    /// So short that what happens once, such as the last write, looms larger than it will later.
    [[nodiscard]] bool is_trial() const { return is_short() || steps < 100; }
    /// Puts the proposal down to chance if the run is short, and the gain below this share of it.
    void allow_for_chance(Proposal& proposal, double chance_share) const;

    /// "1.20 s (35% of the run)".
    [[nodiscard]] std::string cost(double seconds) const;

    /// The same for a part of a solver's time, which a log may not tell.
    [[nodiscard]] std::string cost(const SolverUse& use, double seconds) const;
    /// As add(), for a gain that is a part of a solver's time.
    bool add(Proposal proposal, const SolverUse& use);

    /// The first section of facts with this name, and with this entry if a key is given.
    [[nodiscard]] const format::Entries& section(const std::string& name,
                                                 const std::string& key = {},
                                                 std::string_view value = {}) const;

    /// The steps in which a phase took a good part of its usual time.
    [[nodiscard]] std::uint64_t steps_with(format::ScopeKind phase) const;

    std::vector<Proposal> proposals;
    std::vector<RuledOut> ruled_out;
};

}  // namespace foamscope::analysis::rules
