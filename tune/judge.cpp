#include "tune/judge.h"

#include <fmt/core.h>

#include <cmath>

#include "tune/meshes.h"
#include "tune/residuals.h"

namespace foamscope::tune {

std::string percentage(double share) {
    return share < 0.1 ? fmt::format("{:.3g}%", 100 * share) : fmt::format("{:.0f}%", 100 * share);
}

std::optional<std::string> fault_of(const Subject& subject, const Window& window,
                                    const Trial& trial, const Trial& baseline) {
    if (trial.fate != Fate::finished) {
        return trial.cause;
    }
    const bool stopped = trial.ended_before(window.end_time);
    if (trial.profile.series.size() < 2 ||
        (stopped && !trial.has_converged && !baseline.ended_before(window.end_time))) {
        return "it ended early";
    }
    if (auto fault = tolerance_fault(trial.profile, baseline.profile)) {
        return fault;
    }
    // A run that has met the user's own criteria pays for any further steps in time.
    if (subject.is_steady) {
        return trial.has_converged ? std::nullopt
                                   : convergence_fault(trial.profile, baseline.profile);
    }
    return stability_fault(trial.profile, baseline.profile);
}

Judge::Judge(const Subject& subject, const Window& window, Trial baseline, double bound)
    : subject_(subject), window_(window), baseline_(std::move(baseline)), bound_(bound) {
    for (const auto& step : baseline_.profile.series) {
        saw_mesh_change_ |= step.cells != baseline_.profile.series.front().cells;
    }
    if (subject.is_steady) {
        return;
    }
    for (const auto& region : subject.regions) {
        const auto source = results_in(*subject.workspace, region);
        for (const auto& name : field_names(source)) {
            fields_[region][name] = read_field<float>(source, name);
        }
    }
    if (fields_.empty()) {
        throw Failure("the solver wrote no cell fields, so no trial could be checked");
    }
}

FieldSource Judge::results_in(const Workspace& workspace, const std::string& region) const {
    const auto ranks = subject_.launch.ranks;
    const auto last = parts_of(workspace.path(), ranks).times().back();
    if (last.time <= subject_.start.time) {
        throw Failure("the solver wrote no results");
    }
    FieldSource source{workspace.path(), last.name, region, {}};
    source.cells = cell_counts(source, ranks);
    return source;
}

const std::map<std::string, Centres>& Judge::centres(double deadline_s) {
    if (centres_.empty()) {
        centres_ = cell_centres(subject_, *subject_.workspace, deadline_s);
    }
    return centres_;
}

Judge::Partners& Judge::partners_in(const std::shared_ptr<Workspace>& workspace,
                                    double deadline_s) {
    std::erase_if(partners_, [](const auto& known) { return known.first.expired(); });
    auto& partners = partners_[workspace];
    if (partners.empty() && workspace->lineage.has_new_order) {
        for (const auto& [region, own] : cell_centres(subject_, *workspace, deadline_s)) {
            partners[region] = match_cells(own, centres(deadline_s).at(region));
        }
    }
    return partners;
}

Ruling Judge::rule_on(const Trial& trial, const std::shared_ptr<Workspace>& workspace,
                      double deadline_s) {
    if (auto fault = fault_of(subject_, window_, trial, baseline_); fault || subject_.is_steady) {
        return {std::move(fault)};
    }
    // pRefCell names another cell then, which shifts the pressure of a closed domain.
    const bool may_shift = workspace->lineage.has_new_order && subject_.has_reference_cell();
    auto& partners = partners_in(workspace, deadline_s);
    Disagreement worst;
    for (const auto& [region, fields] : fields_) {
        const auto source = results_in(*workspace, region);
        for (const auto& [name, reference] : fields) {
            const double difference =
                field_difference(read_field<float>(source, name), reference, partners[region],
                                 may_shift && (name == "p" || name == "p_rgh"));
            if (worst.field.empty() || difference > worst.difference) {
                worst = {in_region(name, region), difference};
            }
        }
    }
    if (std::isinf(worst.difference)) {
        return {worst.field + " is not finite, or is on other cells than the baseline's"};
    }
    if (worst.difference > bound_) {
        return {fmt::format("{} differs from the baseline's by {}, and may by {}", worst.field,
                            percentage(worst.difference), percentage(bound_)),
                worst};
    }
    return {std::nullopt, worst};
}

}  // namespace foamscope::tune
