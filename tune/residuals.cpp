#include "tune/residuals.h"

#include <fmt/core.h>

#include <cmath>

namespace foamscope::tune {
namespace {

// Geometric means over steps.
struct Course {
    double log_initial = 0;
    double log_final = 0;
    double count = 0;
    std::uint64_t limit_hits = 0;
    bool is_finite = true;

    [[nodiscard]] double initial() const { return std::exp(log_initial / count); }
    [[nodiscard]] double final() const { return std::exp(log_final / count); }
};

// By field, since the solvers' names differ. Below `floor`, residuals count as equal.
std::map<std::string, Course> courses_of(const analysis::Profile& profile, double from_share,
                                         double floor) {
    std::map<std::string, Course> courses;
    const auto& steps = profile.steps.value();
    auto skipped = static_cast<std::size_t>(from_share * static_cast<double>(steps.size()));
    for (const auto& [record, step] : steps) {
        if (skipped > 0) {
            --skipped;
            continue;
        }
        std::map<std::string, std::pair<double, double>> residuals;
        for (const auto& [equation, solves] : step.equations) {
            const auto name = in_region(equation.field, equation.region);
            const double initial = solves.initial_residual.value_or(0);
            const double final = solves.final_residual.value_or(0);
            auto& course = courses[name];
            course.limit_hits += solves.limit_hits;
            course.is_finite &= std::isfinite(initial) && std::isfinite(final);
            auto& [highest, lowest] = residuals.try_emplace(name, initial, final).first->second;
            highest = std::max(highest, initial);
            lowest = std::min(lowest, final);
        }
        for (const auto& [name, residual] : residuals) {
            auto& course = courses[name];
            course.log_initial += std::log(std::max(residual.first, floor));
            course.log_final += std::log(std::max(residual.second, floor));
            ++course.count;
        }
    }
    return courses;
}

}  // namespace

std::string in_region(const std::string& field, const std::string& region) {
    return region.empty() ? field : field + " in " + region;
}

std::optional<std::string> tolerance_fault(const analysis::Profile& trial,
                                           const analysis::Profile& baseline) {
    auto before = courses_of(baseline, 0, 1e-30);
    for (const auto& [field, course] : courses_of(trial, 0, 1e-30)) {
        const auto& old = before[field];
        if (!course.is_finite) {
            return "the solves of " + field + " diverged";
        }
        if (course.limit_hits > old.limit_hits) {
            return fmt::format("{} stopped at maxIter, short of its tolerance, in {} solves", field,
                               course.limit_hits);
        }
        if (course.limit_hits > 0 && course.final() > 1.05 * old.final()) {
            return fmt::format("{} stops at maxIter with a residual of {:.2g}, and did with {:.2g}",
                               field, course.final(), old.final());
        }
    }
    return std::nullopt;
}

std::optional<std::string> stability_fault(const analysis::Profile& trial,
                                           const analysis::Profile& baseline) {
    constexpr double small = 1e-3;
    const auto before = courses_of(baseline, 0.75, small);
    for (const auto& [field, course] : courses_of(trial, 0.75, small)) {
        const auto old = before.find(field);
        if (old != before.end() && course.initial() > 3 * old->second.initial()) {
            return fmt::format("it is less stable: the residual of {} is {:.1f} times as high",
                               field, course.initial() / old->second.initial());
        }
    }
    return std::nullopt;
}

std::optional<std::string> convergence_fault(const analysis::Profile& trial,
                                             const analysis::Profile& baseline) {
    constexpr double converged = 1e-8;
    const auto after = courses_of(trial, 0.75, converged);
    double log_factors = 0;
    double fields = 0;
    for (const auto& [field, old] : courses_of(baseline, 0.75, converged)) {
        const auto found = after.find(field);
        if (found == after.end()) {
            return "it did not solve for " + field;
        }
        const double factor = found->second.initial() / old.initial();
        if (!(factor <= worst_residual_factor)) {
            return fmt::format("it converges worse: the residual of {} is {:.2f} times as high",
                               field, factor);
        }
        log_factors += std::log(factor);
        ++fields;
    }
    if (const double mean = std::exp(log_factors / std::max(fields, 1.0));
        mean > mean_residual_factor) {
        return fmt::format("it converges worse: the residuals are {:.2f} times as high in the mean",
                           mean);
    }
    return std::nullopt;
}

}  // namespace foamscope::tune
