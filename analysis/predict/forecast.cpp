#include "analysis/predict/forecast.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

namespace foamscope::analysis::predict {
namespace {

// Of a normal distribution, for nine in ten.
constexpr double range_deviations = 1.645;
constexpr double fewest_cells = 500;

// The logarithms of a shape's cells and ranks.
using Point = std::array<double, 2>;

Point point_of(const Shape& shape) { return {std::log2(shape.cells), std::log2(shape.ranks)}; }

// Several samples show where the model is wrong for this case. A plane through their errors
// corrects it, and the nearest sample counts most.
class Blend {
public:
    Blend(const std::vector<Sample>& samples, const Machines& machines)
        : samples_(samples), machines_(machines) {
        fit({machines.recorded, std::nullopt});
    }

    [[nodiscard]] Estimate at(const Shape& shape) const {
        double nearest = HUGE_VAL;
        for (const auto& sample : samples_) {
            nearest = std::min(nearest, distance(sample, shape));
        }
        const auto to = point_of(shape);
        std::vector<std::pair<double, Estimate>> votes;
        double weights = 0;
        for (const auto& sample : samples_) {
            const auto from = point_of(sample.shape);
            double error = 0;
            for (std::size_t axis = 0; axis < to.size(); ++axis) {
                error +=
                    slope_[axis] * (std::clamp(to[axis], low_[axis], high_[axis]) - from[axis]);
            }
            auto vote = estimate(sample, shape, machines_);
            for (auto* time_s : {&vote.compute_s, &vote.waiting_s, &vote.transfer_s}) {
                *time_s *= std::exp(error);
            }
            votes.emplace_back(std::exp(-4 * (distance(sample, shape) - nearest)), vote);
            weights += votes.back().first;
        }
        Estimate mean;
        for (const auto& [weight, vote] : votes) {
            for (const auto part : {&Estimate::compute_s, &Estimate::waiting_s,
                                    &Estimate::transfer_s, &Estimate::memory_s}) {
                mean.*part += vote.*part * weight / weights;
            }
        }
        double squares = 0;
        for (const auto& [weight, vote] : votes) {
            const double apart = std::log(vote.total_s() / mean.total_s());
            squares += (vote.doubt * vote.doubt + apart * apart) * weight / weights;
        }
        mean.doubt = std::sqrt(squares);
        return mean;
    }

private:
    // Other ranks change the traffic more than other cells do.
    static double distance(const Sample& sample, const Shape& shape) {
        const auto from = point_of(sample.shape);
        const auto to = point_of(shape);
        return std::abs(to[0] - from[0]) / 2 + std::abs(to[1] - from[1]) +
               ((sample.shape.hosts() > 1) != (shape.hosts() > 1) ? 1 : 0) +
               (sample.shared_cores ? 1 : 0);
    }

    void fit(const Machines& recorded) {
        // Keeps samples of nearly one size from making a steep plane of their noise.
        constexpr double ridge = 0.05;
        const auto number = static_cast<double>(samples_.size());
        Point mean{};
        low_ = high_ = point_of(samples_.front().shape);
        for (const auto& sample : samples_) {
            const auto point = point_of(sample.shape);
            for (std::size_t axis = 0; axis < point.size(); ++axis) {
                mean[axis] += point[axis] / number;
                low_[axis] = std::min(low_[axis], point[axis]);
                high_[axis] = std::max(high_[axis], point[axis]);
            }
        }
        double xx = ridge;
        double yy = ridge;
        double xy = 0;
        Point sums{};
        for (const auto& sample : samples_) {
            const double error =
                std::log(estimate(sample, sample.shape, recorded).total_s() /
                         estimate(samples_.front(), sample.shape, recorded).total_s());
            const double x = point_of(sample.shape)[0] - mean[0];
            const double y = point_of(sample.shape)[1] - mean[1];
            xx += x * x;
            yy += y * y;
            xy += x * y;
            sums = {sums[0] + x * error, sums[1] + y * error};
        }
        const double determinant = xx * yy - xy * xy;
        slope_ = {(sums[0] * yy - sums[1] * xy) / determinant,
                  (sums[1] * xx - sums[0] * xy) / determinant};
        // A trend with the mesh tends to go on; one with the ranks does not.
        const double span = high_[0] - low_[0];
        low_[0] -= span;
        high_[0] += span;
    }

    const std::vector<Sample>& samples_;
    const Machines& machines_;
    Point slope_{};
    Point low_{};
    Point high_{};
};

std::uint32_t usual_ranks_per_host(const std::vector<Sample>& samples, const Machines& machines) {
    if (const auto* target = machines.target()) {
        return std::min(target->ranks_per_host, target->cores);
    }
    const auto& widest =
        *std::ranges::max_element(samples, {}, [](const Sample& each) { return each.shape.ranks; });
    return widest.shape.hosts() > 1 ? std::min(widest.shape.ranks_per_host, widest.host_cores)
                                    : widest.host_cores;
}

class Table {
public:
    explicit Table(const Forecast& forecast)
        : forecast_(forecast),
          blend_(forecast.samples, forecast.question.machines),
          baseline_(blend_.at(shape_of(forecast.baseline_ranks))) {}

    [[nodiscard]] Row row(std::uint32_t ranks) const {
        Row row;
        row.shape = shape_of(ranks);
        row.estimate = blend_.at(row.shape);
        const double factor = std::exp(range_deviations * row.estimate.doubt);
        row.low_s = row.time_s() / factor;
        row.high_s = row.time_s() * factor;
        row.speedup = baseline_.total_s() / row.time_s();
        row.efficiency = row.speedup * forecast_.baseline_ranks / ranks;
        // The doubt that a row shares with the baseline cancels in their ratio, but not its noise.
        const double own = std::abs(std::pow(row.estimate.doubt, 2) - std::pow(baseline_.doubt, 2));
        if (ranks != forecast_.baseline_ranks) {
            row.efficiency_factor = std::exp(range_deviations * std::sqrt(own + noise * noise));
        }
        row.extrapolated = extrapolations_of(forecast_, row.shape);
        return row;
    }

    /// The samples' counts, and doublings within a host and then of hosts, to well past any use.
    [[nodiscard]] std::vector<std::uint32_t> usual_counts() const {
        const auto& question = forecast_.question;
        const auto full = question.ranks_per_host.value_or(1);
        const double cells = question.cells.value_or(1);
        std::vector<std::uint32_t> counts{1};
        for (int poor = 0; poor < 2;) {
            const auto last = counts.back();
            const auto next = last < full ? std::min(2 * last, full) : 2 * last;
            if (next > max_ranks || cells / next < (next == 2 ? 1 : fewest_cells)) {
                break;
            }
            counts.push_back(next);
            poor = row(next).efficiency < question.least_efficiency ? poor + 1 : 0;
        }
        for (const auto& sample : forecast_.samples) {
            if (sample.shape.ranks <= cells) {
                counts.push_back(sample.shape.ranks);
            }
        }
        return counts;
    }

private:
    [[nodiscard]] Shape shape_of(std::uint32_t ranks) const {
        const auto& question = forecast_.question;
        return {question.cells.value_or(1), question.steps.value_or(1), ranks,
                std::min(ranks, question.ranks_per_host.value_or(1))};
    }

    const Forecast& forecast_;
    Blend blend_;
    Estimate baseline_;
};

std::optional<std::size_t> best_of(const Forecast& forecast, std::uint32_t most_hosts) {
    const auto merit = [&](const Row& row) {
        const bool is_efficient = row.efficiency >= forecast.question.least_efficiency;
        return std::pair(is_efficient, is_efficient ? row.speedup : row.efficiency);
    };
    std::optional<std::size_t> best;
    for (std::size_t index = 0; index < forecast.rows.size(); ++index) {
        const auto& row = forecast.rows[index];
        if (row.shape.hosts() <= most_hosts &&
            (!best || merit(row) > merit(forecast.rows[*best]))) {
            best = index;
        }
    }
    return best;
}

}  // namespace

Forecast forecast_of(std::vector<Sample> samples, Question question) {
    const auto& first = samples.at(0);
    for (const auto& sample : samples) {
        if (sample.program != first.program) {
            throw std::runtime_error(
                fmt::format("{} is a run of {}, and {} of {}; predict takes runs of one case",
                            first.path, first.program, sample.path, sample.program));
        }
    }
    const double cells = question.cells.value_or(first.shape.cells);
    const auto full =
        question.ranks_per_host.value_or(usual_ranks_per_host(samples, question.machines));
    question.cells = cells;
    question.steps = question.steps.value_or(first.shape.steps);
    question.ranks_per_host = full;

    Forecast forecast;
    forecast.samples = std::move(samples);
    forecast.question = std::move(question);
    forecast.baseline_ranks = cells / full >= cells_to_fill_core ? full : 1;
    const Table table(forecast);
    auto& counts = forecast.question.ranks;
    if (counts.empty()) {
        counts = table.usual_counts();
    }
    std::ranges::sort(counts);
    counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
    if (counts.back() > cells) {
        throw std::runtime_error(
            fmt::format("{} ranks are more than the mesh's {:.0f} cells", counts.back(), cells));
    }
    for (const auto ranks : counts) {
        forecast.rows.push_back(table.row(ranks));
    }
    forecast.recommended = best_of(forecast, max_ranks).value_or(0);
    forecast.recommended_on_one_host = best_of(forecast, 1);
    forecast.notes = caveats_of(forecast);
    return forecast;
}

}  // namespace foamscope::analysis::predict
