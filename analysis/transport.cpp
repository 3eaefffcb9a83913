#include "analysis/transport.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/findings/network.h"
#include "analysis/findings/placement.h"
#include "analysis/render/words.h"
#include "analysis/transport_speed.h"

namespace foamscope::analysis {
namespace {

// Of the run: the least gain that a finding reports.
constexpr double paying_share = 0.05;
// Two cores copy at most twice as fast as one.
constexpr double most_saved_share = 0.5;
// Bytes in a second. Shared memory that is slower than this is a finding of its own.
constexpr double slowest_copy = 0.2e9;

// What the run's messages have to gain, whatever its MPI and settings.
struct Prospect {
    TransportVerdict verdict = TransportVerdict::would_not_help;
    std::optional<Obstacle> obstacle;
    std::string why;  // A clause to follow a colon, and maybe further sentences.
};

Prospect hindered(Obstacle obstacle, std::string why) {
    return {TransportVerdict::would_not_help, obstacle, std::move(why)};
}

bool is_alone_on_each_host(const Profile& profile) {
    std::set<std::string_view> hosts;
    for (const auto& [number, rank] : profile.traced_ranks) {
        hosts.insert(rank.host);
    }
    return hosts.size() == profile.rank_count && !hosts.contains("");
}

bool has_ranks_without_cores(const Profile& profile) {
    return !rules::starved_ranks(profile).empty() ||
           std::ranges::any_of(rules::hosts_of(profile), [](const rules::HostUse& host) {
               return !host.crowded.empty() ||
                      (host.allowed > 0 && host.ranks.size() > host.allowed);
           });
}

class Prospector {
public:
    Prospector(const Profile& profile, const Transport& transport,
               const std::optional<Waits>& waits, double wall_s)
        : profile_(profile), sizes_(transport.sizes), waits_(waits), wall_s_(wall_s) {}

    [[nodiscard]] Prospect prospect() const {
        if (is_alone_on_each_host(profile_)) {
            return hindered(Obstacle::between_hosts, "no two ranks are on the same host.");
        }
        if (waits_ && waits_->coverage.estimated &&
            waits_->transport_gain_s < paying_share * wall_s_) {
            if (auto untraced = by_sums(untraced_sizes()); !untraced.obstacle) {
                return untraced;
            }
        }
        const auto kinds = waits_ ? waits_->transfer_kinds : TransferKinds();
        if (kinds.one_way_s + kinds.both_busy_s > 0) {
            return by_traces(kinds);
        }
        if (sizes_.calls_with_large.empty()) {
            const bool all_cross =
                !sizes_.mean_local_bytes && kinds.between_hosts_s > kinds.small_s;
            return all_cross ? by_traces(kinds) : too_small();
        }
        // Then the large ones that matter were seen, and were no copies within a host.
        if (waits_ && (kinds.between_hosts_s > 0 || !waits_->coverage.estimated)) {
            return by_traces(kinds);
        }
        return by_sums(sizes_);
    }

private:
    // A message is seen in several calls, so those between two ranks count as one.
    [[nodiscard]] MessageSizes untraced_sizes() const {
        const auto& calls = waits_->calls;
        const bool saw_exchange = std::ranges::any_of(calls, [](const auto& call) {
            return call.second.has_large && rules::is_exchange(call.first);
        });
        return message_sizes_of(profile_, [&](const std::string& call) {
            return rules::is_exchange(call) ? saw_exchange
                                            : calls.contains(call) && calls.at(call).has_large;
        });
    }

    [[nodiscard]] std::string cost(double time_s) const {
        return fmt::format("{} ({} of the run)", duration(time_s), whole_percent(time_s, wall_s_));
    }

    [[nodiscard]] Prospect too_small() const {
        const double large = sizes_.large_share.value_or(0);
        const auto& mean = sizes_.mean_local_bytes;
        const bool is_typical = mean.value_or(0) < large_message_from;
        auto why = fmt::format(
            "{} messages within hosts are too small{}. By default it takes those of {} KiB or "
            "more, {}.",
            is_typical ? "the" : "most",
            mean && is_typical ? ", at a mean of " + byte_size(mean) : "",
            large_message_from >> 10U,
            large > 0 ? "which are " + whole_percent(large, 1) + " of all messages and collectives"
                      : "and there are none");
        if (waits_) {
            why += fmt::format(" The small ones take {}, waiting apart.",
                               cost(waits_->transfer_kinds.small_s));
        }
        return hindered(Obstacle::too_small, why);
    }

    [[nodiscard]] Prospect by_traces(const TransferKinds& kinds) const {
        const double gain_s = waits_->transport_gain_s;
        const double large_s = kinds.one_way_s + kinds.both_busy_s;
        if (gain_s >= paying_share * wall_s_) {
            if (has_ranks_without_cores(profile_)) {
                return hindered(Obstacle::shared_cores,
                                "ranks share cores with each other or with other programs, so a "
                                "sender has none to copy on.");
            }
            return {TransportVerdict::would_help, std::nullopt,
                    fmt::format("large messages within hosts take {} while their senders are "
                                "idle. It would save an estimated {}.",
                                cost(kinds.one_way_s), cost(gain_s))};
        }
        // The reason is where most of the transfer time goes, if that is much at all.
        const double most_s =
            std::max({kinds.small_s, kinds.between_hosts_s, kinds.both_busy_s, kinds.one_way_s});
        const bool is_much = most_s >= paying_share * wall_s_ || large_s <= 0;
        if (is_much && most_s == kinds.small_s) {
            return too_small();
        }
        if (is_much && most_s == kinds.between_hosts_s) {
            return hindered(
                Obstacle::between_hosts,
                fmt::format("messages between hosts take {}, and large ones within hosts {}.",
                            cost(most_s), large_s > 0 ? cost(large_s) : "no time"));
        }
        if (is_much && most_s == kinds.both_busy_s) {
            return hindered(
                Obstacle::both_busy,
                fmt::format("large messages within hosts take {}, but for {} of that both sides "
                            "are busy already, as in an exchange.",
                            cost(large_s), whole_percent(most_s, large_s)));
        }
        return hindered(Obstacle::too_little_time,
                        fmt::format("large messages within hosts take {}, waiting apart, and it "
                                    "would save an estimated {} of the run.",
                                    cost(large_s), whole_percent(gain_s, wall_s_)));
    }

    // No trace has the large messages, so their calls' time and their bytes can only set bounds.
    [[nodiscard]] Prospect by_sums(const MessageSizes& messages) const {
        double sum_s = 0;
        for (const auto& call : messages.calls_with_large) {
            sum_s += waits_ && waits_->calls.contains(call) ? waits_->calls.at(call).transfer_s
                                                            : profile_.calls.at(call).time_s;
        }
        double longest_s = 0;
        for (const auto& [number, rank] : profile_.ranks) {
            longest_s = std::max(longest_s, rank.usage.time.mpi_s);
        }
        const double most_s =
            std::min({sum_s, longest_s, messages.most_large_bytes / slowest_copy});
        const double large = messages.large_share.value_or(0);
        const auto why =
            fmt::format("{} of the messages and collectives are large, and take at most {}.",
                        whole_percent(large, 1), cost(most_s));
        if (most_saved_share * most_s >= paying_share * wall_s_) {
            return {TransportVerdict::unknown, std::nullopt,
                    why + " No trace has them; `trace all` would."};
        }
        if (large >= 0.1) {
            return hindered(Obstacle::too_little_time, why);
        }
        auto prospect = too_small();
        prospect.why += fmt::format(" The large ones take at most {}.", cost(most_s));
        return prospect;
    }

    const Profile& profile_;
    const MessageSizes& sizes_;
    const std::optional<Waits>& waits_;
    double wall_s_;
};

// Empty if no engine moved anything.
std::string what_was_served(const TransportUse& use) {
    std::vector<std::string> parts;
    double bytes = 0;
    double helped_bytes = 0;
    for (const auto& [engine, from_bytes, moved] : use.engines) {
        if (moved.bytes > 0) {
            parts.push_back(fmt::format("{} in {} through {}", byte_size(moved.bytes),
                                        counted(moved.messages, "message"), engine));
            bytes += static_cast<double>(moved.bytes);
            helped_bytes += static_cast<double>(std::min(moved.helped_bytes, moved.bytes));
        }
    }
    return parts.empty() ? ""
                         : fmt::format(
                               "The transport served {}. The senders copied {} of that; the nearer "
                               "to half, the more it gains.",
                               listed(parts), whole_percent(helped_bytes, bytes));
}

void judge_when_on(Transport& transport, const Prospect& prospect, bool has_all_ranks) {
    const auto& use = *transport.use;
    const auto is_ready = [](const EngineUse& engine) { return engine.from_bytes.has_value(); };
    transport.verdict = TransportVerdict::unused;
    if (auto served = what_was_served(use); !served.empty()) {
        transport.verdict = TransportVerdict::served;
        transport.reason = std::move(served);
    } else if (std::ranges::none_of(use.engines, is_ready)) {
        transport.obstacle = Obstacle::no_engine;
        transport.reason =
            use.is_measured
                ? "The transport's engines moved nothing: `auto` found no engine faster than "
                  "MPI's own paths."
                : "The transport moved nothing: it had no engine to use.";
    } else if (!has_all_ranks) {
        transport.reason = "These ranks received nothing through the transport. Others may have.";
    } else if (prospect.obstacle == Obstacle::too_small ||
               prospect.obstacle == Obstacle::between_hosts) {
        transport.obstacle = prospect.obstacle;
        transport.reason = "The transport moved nothing: " + prospect.why;
    } else {
        transport.reason =
            "The transport moved nothing: no contiguous message within a host reached an "
            "engine's size.";
    }
    if (use.two_copies_from) {
        transport.reason +=
            fmt::format(" From {}, what no engine took went by Open MPI's two copies{}.",
                        byte_size(use.two_copies_from),
                        use.is_measured ? ", which proved faster here than its default" : "");
    }
    if (!use.shortfall.empty()) {
        transport.reason += " It did less than was asked: " + use.shortfall;
    }
}

void judge_when_off(Transport& transport, const Prospect& prospect,
                    const std::optional<std::string>& mpi) {
    constexpr std::string_view subject = "The single-copy transport";
    constexpr std::string_view unknown =
        "Whether the single-copy transport would help is not known";
    transport.verdict = prospect.verdict;
    transport.obstacle = prospect.obstacle;
    if (mpi && mpi->find("Open MPI v4.1.") == std::string::npos) {
        transport.verdict = TransportVerdict::would_not_help;
        transport.obstacle = Obstacle::unsupported_mpi;
        transport.gain_s.reset();
        transport.reason =
            fmt::format("{} needs Open MPI 4.1, and this run used {}.", subject, *mpi);
        if (prospect.obstacle) {
            transport.reason += " Nor would it help: " + prospect.why;
        }
    } else if (prospect.obstacle) {
        transport.reason = fmt::format("{} would not help: {}", subject, prospect.why);
    } else if (prospect.verdict == TransportVerdict::unknown) {
        transport.reason = fmt::format("{}: {}", unknown, prospect.why);
    } else if (!mpi) {
        transport.verdict = TransportVerdict::unknown;
        transport.gain_s.reset();
        transport.reason = fmt::format("{}: the capture does not name its MPI.", unknown);
    } else {
        transport.reason = fmt::format("{} would pay: {} Put `{}` before the program.", subject,
                                       prospect.why, transport_wrapper);
    }
}

bool was_asked_for(const TransportUse& use) {
    return use.mode != "native" || !use.shortfall.empty() || !what_was_served(use).empty();
}

}  // namespace

std::string_view name_of(TransportVerdict verdict) {
    constexpr std::array names{"unknown", "would_not_help", "would_help", "unused", "served"};
    return names[static_cast<std::size_t>(verdict)];
}

std::string_view name_of(Obstacle obstacle) {
    constexpr std::array names{"unsupported_mpi", "no_engine", "between_hosts",  "too_small",
                               "shared_cores",    "both_busy", "too_little_time"};
    return names[static_cast<std::size_t>(obstacle)];
}

std::optional<Transport> transport_of(const Profile& profile, const Overview& overview,
                                      const std::optional<Waits>& waits) {
    const double wall_s = overview.wall_s.value_or(0);
    if (profile.rank_count < 2 || wall_s <= 0) {
        return std::nullopt;
    }
    Transport transport;
    transport.use = transport_use_of(profile);
    transport.sizes = message_sizes_of(profile);
    if (waits) {
        transport.transfer = waits->transfer_kinds;
    }
    const auto prospect = Prospector(profile, transport, waits, wall_s).prospect();
    if (transport.use && was_asked_for(*transport.use)) {
        judge_when_on(transport, prospect, profile.ranks.size() == profile.rank_count);
        return transport;
    }
    if (waits && prospect.verdict != TransportVerdict::unknown &&
        prospect.obstacle != Obstacle::shared_cores) {
        transport.gain_s = std::min(waits->transport_gain_s, wall_s);
    }
    judge_when_off(transport, prospect, fact(profile.run, "mpi"));
    return transport;
}

}  // namespace foamscope::analysis
