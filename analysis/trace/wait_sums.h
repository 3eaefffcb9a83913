// Sums episodes up, and extends the sums to the whole run.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "analysis/trace/episode.h"
#include "analysis/trace/exchanges.h"
#include "analysis/trace/transfer_sums.h"

namespace foamscope::analysis::trace {

/// Each episode stands for its own time and for the untraced time since the last one. The sums are
/// then scaled to agree with what was measured all the time: the MPI time of each rank and scope,
/// and that of each call.
class WaitSums {
public:
    explicit WaitSums(const Profile& profile);

    void add(const Episode& episode);

    /// All but the timeline, the efficiencies, and what the coverage says of the reading.
    [[nodiscard]] Waits extended(double wall_s, std::size_t culprits) const;

    /// The share of the time that an ideal network would save.
    [[nodiscard]] double transfer_share() const { return lost_s_ / std::max(weighted_s_, 1e-12); }

private:
    struct Key {
        std::uint32_t scope = 0;
        std::uint32_t culprit = 0;
        std::uint32_t culprit_scope = 0;
        std::uint16_t call = 0;
        WaitKind kind{};

        auto operator<=>(const Key&) const = default;
    };
    struct RankSums {
        std::map<std::pair<std::uint32_t, std::uint16_t>, double>
            matched_s;  ///< By scope and call.
        std::map<Key, double> waits_s;
    };

    /// What was measured of a scope all the time, over the ranks that ran it.
    struct Measured {
        double all_s = 0;
        double most_work_s = 0;
        double least_mpi_s = std::numeric_limits<double>::infinity();
        std::uint32_t busiest = 0;
        std::uint32_t least_waiting = 0;
    };

    [[nodiscard]] bool is_well_traced(std::size_t scope) const;
    [[nodiscard]] double weight_of(const Episode& episode, double length_s);
    void add(const Episode& episode, const Lane& lane, double weight,
             const std::vector<std::uint16_t>& call_numbers);
    /// For each of the episode's names, its index in calls_.
    std::vector<std::uint16_t> number_calls(const Episode& episode);
    /// What turns the traces' sums into the run's, and what of the run they do not stand for.
    struct Fit {
        std::vector<double> by_call;
        std::map<std::string, double> unseen_s;  ///< By call.
        WaitKind unseen_kind{};
    };
    struct ScopeFit {
        double factor = 0;
        double unseen_s = 0;
    };

    [[nodiscard]] Fit fit_calls() const;
    [[nodiscard]] std::vector<ScopeFit> fit_scopes(std::uint32_t rank,
                                                   const std::vector<double>& by_call) const;
    /// Returns the waiting that it found outside the traces.
    double extend_rank(std::uint32_t number, const Fit& fit, std::size_t culprits,
                       Waits& waits) const;
    void extend_critical_path(double wall_s, Waits& waits) const;

    const Profile& profile_;
    std::vector<std::string> calls_;
    std::map<std::uint32_t, RankSums> ranks_;
    std::vector<Measured> measured_;  ///< By scope, as is the next.
    std::vector<double> traced_scopes_s_;
    /// By scope and rank: the path's computing, and its MPI.
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::array<double, 2>> critical_s_;
    std::uint64_t next_window_ = 0;
    TraceCoverage coverage_;
    double traced_s_ = 0;
    double weighted_s_ = 0;
    double lost_s_ = 0;
    double between_hosts_s_ = 0;
    PriceFit price_fit_;
    TransferSums transfer_sums_;
    double mpi_s_ = 0;
    double matched_s_ = 0;
};

}  // namespace foamscope::analysis::trace
