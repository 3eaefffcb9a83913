#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "analysis/particles.h"
#include "analysis/render/tables.h"
#include "analysis/render/words.h"

namespace foamscope::analysis::render {
namespace {

using Calls = std::vector<std::pair<std::string, CallSums>>;

// "8 KiB", where byte_size() has "8.00 KiB".
std::string power_of_two(std::uint64_t bytes) {
    auto text = byte_size(bytes);
    const auto point = text.find('.');
    return point == std::string::npos ? text : text.erase(point, text.find(' ') - point);
}

// The bound below which this share of a call's messages lie.
std::string size_at(const CallSums& sums, double share) {
    const auto all = std::accumulate(sums.sizes.begin(), sums.sizes.end(), 0.0,
                                     [](double sum, auto more) { return sum + double(more); });
    double seen = 0;
    for (std::size_t bucket = 0; all > 0 && bucket < sums.sizes.size(); ++bucket) {
        seen += static_cast<double>(sums.sizes[bucket]);
        if (seen >= share * all) {
            const auto [least, most] = bytes_of_bucket(bucket);
            return !most        ? ">= " + power_of_two(least)
                   : *most == 0 ? "0 B"
                                : "< " + power_of_two(*most + 1);
        }
    }
    return unknown;
}

void add_typical_sizes(Report& report, Calls calls) {
    std::stable_sort(calls.begin(), calls.end(),
                     [](auto& a, auto& b) { return a.second.bytes > b.second.bytes; });
    Table table{"lrrrr", {"Call", "Bytes", "Median", "90%", "Largest"}};
    for (const auto& [name, sums] : calls) {
        if (sums.bytes > 0 && !is_packing_call(name)) {
            table.rows.push_back({name, byte_size(sums.bytes), size_at(sums, 0.5),
                                  size_at(sums, 0.9), size_at(sums, 1)});
        }
    }
    report.table("Message sizes", std::move(table), 4);
}

void add_all_sizes(Report& report, const Calls& calls) {
    Table table{"lrr", {"Call", "Bytes", "Messages"}};
    for (auto [name, sums] : calls) {
        for (std::size_t bucket = 0; bucket < sums.sizes.size(); ++bucket) {
            if (sums.sizes[bucket] > 0) {
                const auto [least, most] = bytes_of_bucket(bucket);
                const auto upper = !most ? " or more" : *most > least ? " to " + count(most) : "";
                table.rows.push_back(
                    {std::exchange(name, {}), count(least) + upper, count(sums.sizes[bucket])});
            }
        }
    }
    report.table("By message size (sum over ranks)", std::move(table));
}

void add_peers(Report& report) {
    Table table{"rrrr", {"From", "To", "Messages", "Bytes"}};
    for (const auto& [number, rank] : report.profile.ranks) {
        const auto from = std::to_string(world_rank_of(number, rank));
        for (const auto& [peer, sent] : rank.peers) {
            table.rows.push_back(
                {from, std::to_string(peer), count(sent.messages), byte_size(sent.bytes)});
        }
    }
    report.table("By peer (point-to-point sends)", std::move(table));
}

// The receiver of a selected rank's message need not be selected.
std::map<std::uint64_t, std::string_view> hosts_by_world_rank(const Profile& profile) {
    std::map<std::uint64_t, std::string_view> hosts;
    for (const auto& [number, rank] : profile.traced_ranks) {
        hosts[rank.world_rank] = rank.host;
    }
    for (const auto& [number, rank] : profile.ranks) {
        if (const auto host = rank.facts.find("host"); host != rank.facts.end()) {
            hosts[world_rank_of(number, rank)] = host->second;
        }
    }
    return hosts;
}

void add(Sent& sum, const Sent& more) {
    sum.messages += more.messages;
    sum.bytes += more.bytes;
}

}  // namespace

void add_calls(Report& report) {
    const auto calls = calls_of(report.profile);
    const auto ranks = static_cast<double>(report.profile.ranks.size());
    Table table{"lrrrrr", {"Call", "Calls", "Time", "Share", "Per call", "Waiting"}};
    for (const auto& [name, sums] : calls) {
        const auto& waits = report.waits;
        const bool is_traced = report.is_parallel() && waits && waits->calls.contains(name);
        const auto split = is_traced ? waits->calls.at(name) : CallWaits();
        table.rows.push_back(
            {name, count(sums.calls), duration(sums.time_s), report.share(sums.time_s / ranks),
             sums.calls > 0 ? duration(sums.time_s / static_cast<double>(sums.calls)) : unknown,
             percent(split.wait_s, split.wait_s + split.transfer_s)});
    }
    report.table("By MPI call (sum over ranks)", std::move(table), 6);
    add_typical_sizes(report, calls);
    if (report.full) {
        add_all_sizes(report, calls);
    }
}

void add_traffic(Report& report) {
    using Link = std::pair<std::string_view, std::string_view>;
    auto hosts = hosts_by_world_rank(report.profile);
    std::array<std::pair<const char*, Sent>, 3> routes{
        {{"Within hosts", {}}, {"Between hosts", {}}, {"Host unknown", {}}}};
    std::map<Link, Sent> links;
    Sent all;
    for (const auto& [number, rank] : report.profile.ranks) {
        const auto from = hosts[world_rank_of(number, rank)];
        for (const auto& [peer, sent] : rank.peers) {
            const auto to = hosts[peer];
            const std::size_t route = from.empty() || to.empty() ? 2 : from == to ? 0 : 1;
            add(routes[route].second, sent);
            add(all, sent);
            if (route == 1) {
                add(links[{from, to}], sent);
            }
        }
    }
    Table table{"lrrr", {"Route", "Messages", "Bytes", "Share"}};
    const auto add_row = [&](std::string name, const Sent& sent) {
        if (sent.messages > 0) {
            table.rows.push_back(
                {std::move(name), count(sent.messages), byte_size(sent.bytes),
                 percent(static_cast<double>(sent.bytes), static_cast<double>(all.bytes))});
        }
    };
    std::vector<std::pair<Link, Sent>> busiest(links.begin(), links.end());
    std::stable_sort(busiest.begin(), busiest.end(),
                     [](auto& a, auto& b) { return a.second.bytes > b.second.bytes; });
    add_row(routes[2].first, routes[2].second);
    add_row(routes[0].first, routes[0].second);
    add_row(routes[1].first, routes[1].second);
    for (const auto& [link, sent] : busiest) {
        add_row(fmt::format("  {} to {}", link.first, link.second), sent);
    }
    report.table("Point-to-point traffic", std::move(table), 5);
    if (report.full) {
        add_peers(report);
    }
}

}  // namespace foamscope::analysis::render
