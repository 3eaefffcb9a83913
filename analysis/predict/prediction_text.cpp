#include <fmt/core.h>

#include "analysis/findings/phrases.h"
#include "analysis/predict/forecast.h"
#include "analysis/render/words.h"

namespace foamscope::analysis::predict {
namespace {

std::string hours_text(double hours) {
    return hours < 10 ? fmt::format("{:.2g}", hours) : rules::whole_number(hours);
}

std::string place_text(const Row& row) {
    return counted(row.shape.ranks, "core") +
           (row.shape.hosts() > 1 ? " on " + counted(row.shape.hosts(), "host") : "");
}

std::string advice_of(const Forecast& forecast) {
    const auto& best = forecast.rows[forecast.recommended];
    auto text = fmt::format("Use {}: about {}, and {} core-hours.", place_text(best),
                            duration(best.time_s()), hours_text(best.core_hours(best.time_s())));
    if (!best.extrapolated.empty()) {
        text += " This is an extrapolation.";
    }
    if (const auto local = forecast.recommended_on_one_host; local && best.shape.hosts() > 1) {
        const auto& row = forecast.rows[*local];
        text += fmt::format(" With one host, use {}: about {}.", place_text(row),
                            duration(row.time_s()));
    }
    return text;
}

std::string rule_of(const Forecast& forecast) {
    const double least = forecast.question.least_efficiency;
    const auto against = forecast.baseline_ranks == 1
                             ? "one core"
                             : "a full host of " + counted(forecast.baseline_ranks, "core");
    return fmt::format("{} of {:.0f}% or more, against {}.",
                       forecast.rows[forecast.recommended].efficiency >= least
                           ? "That is the quickest count here with an efficiency"
                           : "That is the most efficient count here, since none has an efficiency",
                       100 * least, against);
}

document::Table table_of(const Forecast& forecast) {
    document::Table table{
        "lrrrrrrrl",
        {"", "Cores", "Hosts", "Cells each", "Time", "Range", "Efficiency", "Core-hours", ""}};
    for (const auto& row : forecast.rows) {
        table.rows.push_back(
            {&row == &forecast.rows[forecast.recommended] ? ">" : "", count(row.shape.ranks),
             count(row.shape.hosts()), rules::whole_number(row.shape.cells / row.shape.ranks),
             duration(row.time_s()), duration(row.low_s) + " to " + duration(row.high_s),
             fmt::format("{:.0f}%", 100 * row.efficiency), hours_text(row.core_hours(row.time_s())),
             row.extrapolated.empty() ? "" : "*"});
    }
    return table;
}

}  // namespace

document::Document describe(const Forecast& forecast) {
    using document::Heading;
    using document::Paragraph;
    using document::Tone;
    const auto& shape = forecast.rows.front().shape;
    document::Document page{
        fmt::format("Prediction for {}: {} cells, {}", forecast.samples.front().program,
                    rules::whole_number(shape.cells),
                    counted(static_cast<std::uint64_t>(shape.steps), "step")),
        {Paragraph{advice_of(forecast), Tone::good}, Paragraph{rule_of(forecast)},
         Heading{"Estimates, without start-up"}, table_of(forecast),
         Paragraph{"Nine runs in ten should lie in the range. * is beyond what was recorded.",
                   Tone::faint},
         Heading{"Recorded"}}};
    document::Table runs{"rrrrrl", {"Ranks", "Hosts", "Cells", "Steps", "Time", "Capture"}};
    for (const auto& sample : forecast.samples) {
        runs.rows.push_back({count(sample.shape.ranks), count(sample.shape.hosts()),
                             rules::whole_number(sample.shape.cells),
                             rules::whole_number(sample.shape.steps), duration(sample.wall_s),
                             sample.path});
    }
    page.parts.emplace_back(std::move(runs));
    if (!forecast.notes.empty()) {
        page.parts.emplace_back(Heading{"Extrapolations and assumptions"});
    }
    for (const auto& note : forecast.notes) {
        page.parts.emplace_back(Paragraph{note});
    }
    return page;
}

}  // namespace foamscope::analysis::predict
