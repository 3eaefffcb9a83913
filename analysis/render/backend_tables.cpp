#include <algorithm>

#include "analysis/backends.h"
#include "analysis/render/tables.h"
#include "analysis/render/words.h"
#include "analysis/transport.h"

namespace foamscope::analysis::render {
namespace {

void add_trials(Report& report, std::vector<CollectiveTrial> trials) {
    const auto time_of = [](const CollectiveTrial& trial) {
        return trial.native_s * static_cast<double>(trial.native_calls + trial.tree_calls);
    };
    std::stable_sort(trials.begin(), trials.end(),
                     [&](auto& a, auto& b) { return time_of(a) > time_of(b); });
    Table table{"lrrrrl", {"Call", "Bytes", "Calls", "Native", "Tree", "Chosen"}};
    for (const auto& trial : trials) {
        table.rows.push_back({trial.call + (trial.order_matters ? ", floating" : ""),
                              trial.min_bytes == trial.max_bytes
                                  ? count(trial.max_bytes)
                                  : count(trial.min_bytes) + " to " + count(trial.max_bytes),
                              count(trial.native_calls + trial.tree_calls),
                              duration(trial.native_s), duration(trial.tree_s), trial.chosen});
    }
    report.table("Timed by auto (rank 0, for one call)", std::move(table), 4);
}

Table engines_table(const TransportUse& use) {
    Table table{"lrrrr", {"Engine", "From", "Messages", "Bytes", "By senders"}};
    for (const auto& [engine, from_bytes, moved] : use.engines) {
        if (from_bytes || moved.bytes > 0) {
            table.rows.push_back({std::string(engine), byte_size(from_bytes), count(moved.messages),
                                  byte_size(moved.bytes),
                                  percent(static_cast<double>(moved.helped_bytes),
                                          static_cast<double>(moved.bytes))});
        }
    }
    return table;
}

Table transfer_table(const Report& report, const TransferKinds& kinds) {
    Table table{"lrr", {report.traced("Mean rank's transfer"), "Time", "Share"}};
    for (const auto& [title, time_s] : {std::pair("Large, sender idle", kinds.one_way_s),
                                        {"Large, both sides busy", kinds.both_busy_s},
                                        {"Small", kinds.small_s},
                                        {"Between hosts", kinds.between_hosts_s}}) {
        if (time_s > 0) {
            table.rows.push_back({title, duration(time_s), report.share(time_s)});
        }
    }
    return table;
}

}  // namespace

void add_collectives(Report& report) {
    const auto backends = backends_of(report.profile, report.diagnosis.overview, report.waits);
    if (!backends) {
        return;
    }
    const auto is_tree = [](const ServedBy& row) {
        return row.backend != format::backend_names[0];
    };
    if (backends->mode == "off" && std::ranges::none_of(backends->served, is_tree)) {
        report.heading("Tree collectives");
        report.say(backends->reason);
        return;
    }
    Table table{"llrrr", {"Call", "Served by", "Calls", "Time", "Per call"}};
    for (const auto& [call, backend, sums] : backends->served) {
        table.rows.push_back({call, std::string(backend), count(sums.calls), duration(sums.time_s),
                              duration(sums.time_s / static_cast<double>(sums.calls))});
    }
    report.table("Collectives by back-end (sum over ranks)", std::move(table));
    add_trials(report, backends->trials);
    report.say(backends->reason);
}

void add_transport(Report& report) {
    const auto transport = transport_of(report.profile, report.diagnosis.overview, report.waits);
    if (!transport) {
        return;
    }
    const auto& use = transport->use;
    report.heading(use && use->mode != "native"
                       ? "Single-copy transport: " + use->mode + " (sum over ranks)"
                       : "Single-copy transport");
    if (use) {
        report.table("", engines_table(*use));
    }
    // With only small messages, the verdict says all that the table would.
    if (const auto& kinds = transport->transfer;
        kinds && !use && (report.full || kinds->one_way_s + kinds->both_busy_s > 0)) {
        report.table("", transfer_table(report, *kinds));
    }
    report.say(transport->reason);
    if (use && !use->settings.empty()) {
        report.say(
            "These sizes were measured at the start. The flags below set them for `--transport "
            "kmod` or `cma`, or for plain MCA settings, which do not measure.");
        report.document.parts.emplace_back(Change{"launcher", use->settings});
    }
}

void add_reorderings(Report& report) {
    Table table{"lrrrr", {"Call", "Ranks", "Moved", "Before", "After"}};
    for (auto [at, end] = report.profile.sections.equal_range("reorder"); at != end; ++at) {
        const auto& facts = at->second;
        const auto between_hosts = [&](const char* key) {
            const auto part = number_fact(facts, key);
            return part ? percent(static_cast<double>(*part),
                                  static_cast<double>(number_fact(facts, "weight").value_or(0)))
                        : unknown;
        };
        table.rows.push_back(
            {fact(facts, "call").value_or(unknown), count(number_fact(facts, "ranks")),
             count(number_fact(facts, "moved")), between_hosts("between_hosts_before"),
             between_hosts("between_hosts_after")});
    }
    report.table("Reordered topologies (edge weight between hosts)", std::move(table), 4);
}

}  // namespace foamscope::analysis::render
