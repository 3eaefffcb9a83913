// What a viewer must say about a Run's figures.
#include <fmt/core.h>

#include <algorithm>

#include "analysis/render/report.h"
#include "analysis/render/words.h"
#include "analysis/view/parts.h"

namespace foamscope::analysis::view {
namespace {

void note_waits(const Diagnosis& diagnosis, Moment moment, std::size_t culprits, Texts& notes) {
    const auto ranks = diagnosis.profile.rank_count;
    if (!diagnosis.waits) {
        if (ranks > 1) {
            notes.emplace_back("Waiting is not available: too little of the run was traced.");
        }
        return;
    }
    if (diagnosis.waits->coverage.estimated) {
        notes.push_back("Waiting: " + diagnosis.waits->coverage.method);
    }
    if (moment.span != Span::whole_run) {
        notes.emplace_back(
            "Waiting in part of the run is estimated: each rank's total is spread over the steps "
            "by the MPI time measured in them.");
    }
    if (ranks > culprits) {
        notes.push_back(fmt::format(
            "Links show a rank's waiting for those it sent to, and for the {} that it waited for "
            "longest.",
            culprits));
    }
}

}  // namespace

Texts Run::notes(Moment moment) const {
    const auto& parts = *parts_;
    const auto& profile = diagnosis().profile;
    auto notes = render::caveats_of(profile);
    if (moment.outside) {
        notes.push_back(fmt::format(
            "The time {:g} is outside this capture, whose steps end at {:g} to {:g}, so {}. Each "
            "restart has a capture of its own.",
            *moment.outside, parts.clock.times.front(), parts.clock.times.back(),
            parts.has_figures(moment) ? "the sums stop there" : "there are no figures"));
    }
    moment = parts.settled(moment);
    note_waits(diagnosis(), moment, parts.culprits, notes);
    if (times().size() < profile.series.size()) {
        notes.push_back(fmt::format(
            "The run is too large to keep each step: up to {} are merged into one.",
            count(std::ranges::max(parts.history.columns, {}, &GridColumn::count).count)));
    }
    if (!parts.has_steps() && !times().empty()) {
        notes.emplace_back(
            "The program has no time steps: times are wall seconds, and the figures of a slice "
            "are interpolated. Scopes are for the whole run.");
    }
    if (const auto moved = parts.clock.first_moved) {
        notes.push_back(fmt::format(
            "The recorded time repeats or goes back, so from step {} on, times are shifted to keep "
            "rising.",
            profile.series[*moved].index));
    }
    if (!graph().is_on_the_mesh && rank_count() > 1) {
        notes.emplace_back("The capture has no geometry, so the graph groups the ranks by host.");
    }
    if (parts.regions_left_out > 0) {
        notes.push_back("The geometry of " + counted(parts.regions_left_out, "region") +
                        " is left out, as there are too many.");
    }
    std::ranges::transform(notes, notes.begin(), printable);
    return notes;
}

}  // namespace foamscope::analysis::view
