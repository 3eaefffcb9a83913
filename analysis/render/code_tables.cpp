#include <fmt/core.h>

#include "analysis/render/tables.h"
#include "analysis/render/words.h"

namespace foamscope::analysis::render {
namespace {

constexpr const char* not_available = "not available";

std::string rate(std::optional<double> value, double unit) {
    return value ? fmt::format("{:.2f}", *value / unit) : unknown;
}

void add_events(Report& report, const std::vector<CounterRow>& rows) {
    Table table{"l", {report.is_parallel() ? "Phase (sum over ranks)" : "Phase"}};
    for (const auto& [name, total] : rows[0].events) {
        table.alignment += 'r';
        table.header.push_back(name);
    }
    for (const auto& row : rows) {
        auto& cells = table.rows.emplace_back(1, row.title);
        for (const auto& [name, total] : rows[0].events) {
            cells.push_back(row.events.contains(name) ? count(row.events.at(name)) : unknown);
        }
    }
    report.table("", std::move(table));
}

}  // namespace

void add_hotspots(Report& report) {
    const auto& hotspots = report.profile.hotspots;
    if (hotspots.samples == 0) {
        report.heading("By component and function");
        report.say("Not available: the capture has no samples of the program counter here.");
        return;
    }
    document::Bars bars;
    for (const auto& row : components_of(hotspots)) {
        if (report.full || row.share >= 0.005) {
            bars.bars.push_back(
                {row.title, fmt::format("{} {:>6}", duration(row.time_s), percent(row.share, 1)),
                 row.share});
        }
    }
    report.heading("By component, estimated from " + counted(hotspots.samples, "sample"));
    report.document.parts.emplace_back(std::move(bars));

    Table table{"rrll", {"Time", "Share", "Function", "Library"}};
    for (const auto& row : functions_of(hotspots, report.full ? Report::all_rows : 10)) {
        table.rows.push_back({duration(row.time_s), percent(row.share, 1),
                              row.function.empty() ? "(no symbol)"
                              : report.full        ? row.function
                                                   : short_function_name(row.function),
                              row.library});
    }
    report.table("By function, without those that it calls (from the same samples)",
                 std::move(table));
}

void add_counters(Report& report) {
    auto counters = report.diagnosis.counters;
    // A program without scopes is all one phase.
    if (counters.rows.size() == 2) {
        counters.rows.pop_back();
    }
    report.heading("Counters");
    const auto whole = counters.rows.empty() ? CounterRow() : counters.rows[0];
    std::vector<std::string> missing;
    for (const auto& [name, value] :
         {std::pair("IPC", whole.ipc), std::pair("FLOP rate", whole.flops_per_s),
          std::pair("cache misses", whole.cache_misses_per_1000_instructions)}) {
        if (!value) {
            missing.emplace_back(name);
        }
    }
    const bool has_rates = missing.size() < 3 || whole.cycles_per_s;
    if (has_rates) {
        Table table{"lrrrr", {"Phase", "IPC", "GHz", "GFLOP/s", "Misses per 1,000 instr."}};
        for (const auto& row : counters.rows) {
            table.rows.push_back({row.title, rate(row.ipc, 1), rate(row.cycles_per_s, 1e9),
                                  rate(row.flops_per_s, 1e9),
                                  rate(row.cache_misses_per_1000_instructions, 1)});
        }
        report.table("", std::move(table));
    }
    if (!whole.events.empty() && (report.full || !has_rates)) {
        add_events(report, counters.rows);
    }
    if (!missing.empty()) {
        report.say(fmt::format("{}: {}.{}{}", listed(missing), not_available,
                               counters.note.empty() ? "" : " ", counters.note));
    } else {
        report.say(counters.note);
    }
}

}  // namespace foamscope::analysis::render
