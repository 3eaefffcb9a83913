// Where a forecast goes beyond what was measured.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "analysis/findings/numbers.h"
#include "analysis/findings/phrases.h"
#include "analysis/predict/forecast.h"
#include "analysis/render/words.h"

namespace foamscope::analysis::predict {
namespace {

rules::Spread recorded(const Forecast& forecast, auto member) {
    return rules::spread_of(forecast.samples, [&](const Sample& sample) {
        return static_cast<double>(std::invoke(member, sample.shape));
    });
}

bool is_beyond(const Forecast& forecast, std::string_view what) {
    return std::ranges::any_of(forecast.rows, [&](const Row& row) {
        return std::ranges::find(row.extrapolated, what) != row.extrapolated.end();
    });
}

std::string span_text(const rules::Spread& spread) {
    return rules::whole_number(spread.least) +
           (spread.most > spread.least ? " to " + rules::whole_number(spread.most) : "");
}

void explain_extrapolation(const Forecast& forecast, std::vector<std::string>& notes) {
    const auto& first = forecast.samples.front();
    const auto& shape = forecast.rows.back().shape;
    if (const auto ranks = recorded(forecast, &Shape::ranks); is_beyond(forecast, "ranks")) {
        notes.push_back(
            ranks.most == 1
                ? "Ranks: only a serial run was recorded, so messages and waiting are estimated "
                  "from its iterations and cells. Add a short parallel run."
                : fmt::format("Ranks: {} were recorded. Add a short run near the count that you "
                              "mean to use.",
                              span_text(ranks)));
    }
    if (is_beyond(forecast, "cells")) {
        notes.push_back(fmt::format(
            "Cells: {} were recorded. The mesh is taken to be refined evenly, with the same "
            "parcels. At one Courant number, a transient run takes {:.2g} times the steps; the "
            "times here are for {}.",
            span_text(recorded(forecast, &Shape::cells)),
            std::pow(shape.cells / first.shape.cells, 1 / first.dimensions),
            rules::whole_number(shape.steps)));
    }
    if (is_beyond(forecast, "steps")) {
        notes.push_back(fmt::format(
            "Steps: {} were recorded. Further ones are taken to go at the pace of the last half.",
            span_text(recorded(forecast, &Shape::steps))));
    }
    if (is_beyond(forecast, "machine")) {
        notes.emplace_back(
            "Machine: its memory and links are the other file's, and its cores are taken to be as "
            "fast as those that were recorded.");
    }
}

void explain_machine(const Forecast& forecast, std::vector<std::string>& notes) {
    const auto& machines = forecast.question.machines;
    const auto* target = machines.target();
    const auto& shape = forecast.rows.back().shape;
    if (shape.hosts() > 1 && std::ranges::all_of(forecast.samples, [&](const Sample& sample) {
            return assumes_network(sample, machines);
        })) {
        notes.emplace_back(
            "Hosts: no link between hosts was measured, so a fast fabric is assumed (2 us, "
            "10 GB/s). Ethernet is far slower. Run foamscope calibrate on two hosts.");
    } else if (is_beyond(forecast, "hosts")) {
        notes.emplace_back(
            "Hosts: no capture has so many. Their links are taken not to slow each other.");
    }
    if (target == nullptr) {
        notes.emplace_back(
            "Memory: its bandwidth is assumed. Measure it with foamscope calibrate, and give "
            "--machine.");
    } else if (shape.ranks_per_host > target->memory.back().ranks) {
        notes.push_back(
            fmt::format("Memory: {} goes up to {} on a host; more are taken to share "
                        "the same bandwidth.",
                        target->origin, counted(target->memory.back().ranks, "rank")));
    }
    const auto cores = target != nullptr ? target->cores : forecast.samples.front().host_cores;
    if (shape.ranks_per_host > cores) {
        notes.push_back(fmt::format(
            "Each rank is taken to have a core of its own, but the measured host has only {}.",
            count(cores)));
    }
    if (target != nullptr) {
        for (const auto& note : target->notes) {
            notes.push_back(target->origin + ": " + note);
        }
    }
}

void explain_sample(const Sample& sample, std::vector<std::string>& notes) {
    const auto note = [&](const char* text) { notes.push_back(sample.path + ": " + text); };
    if (sample.shared_cores) {
        note(
            "its ranks did not have their cores to themselves, so only their time on a core and "
            "their counts of messages are used.");
    }
    if (sample.cells_change) {
        note("its mesh changes; the mean number of cells is used.");
    }
    if (sample.cloud_s > 0.1 * sample.wall_s) {
        note("parcels take much of its time, and may fall on few of many ranks.");
    }
    if (sample.shape.steps < 10) {
        note("it has under 10 steps, and the first ones are seldom typical.");
    }
}

}  // namespace

std::vector<std::string> extrapolations_of(const Forecast& forecast, const Shape& shape) {
    std::vector<std::string> reasons;
    const auto check = [&](const char* name, auto member, double margin, bool is_less_too) {
        const auto known = recorded(forecast, member);
        const double value = std::invoke(member, shape);
        if (value > known.most * margin || (is_less_too && value < known.least / margin)) {
            reasons.emplace_back(name);
        }
    };
    check("ranks", &Shape::ranks, 1, true);
    check("cells", &Shape::cells, 1.05, true);
    check("steps", &Shape::steps, 1.05, false);
    check("hosts", &Shape::hosts, 1, false);
    check("ranks_per_host", &Shape::ranks_per_host, 1, false);
    if (forecast.question.machines.other) {
        reasons.emplace_back("machine");
    }
    return reasons;
}

std::vector<std::string> caveats_of(const Forecast& forecast) {
    std::vector<std::string> notes;
    explain_extrapolation(forecast, notes);
    explain_machine(forecast, notes);
    for (const auto& sample : forecast.samples) {
        explain_sample(sample, notes);
    }
    return notes;
}

}  // namespace foamscope::analysis::predict
