// The two figures that divide up wall time: that of each step, and that within a traced one.
#include <QPainter>
#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/scopes.h"
#include "viz/panel/figure.h"
#include "viz/panel/look.h"

namespace foamscope::panel {
namespace {

using analysis::Timeline;
using analysis::html::Series;
using analysis::html::StepChart;

Key key_of(const Series& series, Role role) {
    constexpr std::array<QRgb, 8> phases{0xb8c4cf, colours::sky, colours::blue,   colours::green,
                                         0xcc79a7, 0xf0e442,     colours::orange, colours::red};
    constexpr std::array parts{colours::blue, colours::orange, colours::green};
    constexpr std::array plain{"Computing", "Waiting and exchanging data",
                               "Reading and writing files"};
    return {role == Role::engineer ? plain.at(series.colour) : text_of(series.name),
            {role == Role::developer ? phases.at(series.colour) : parts.at(series.colour)}};
}

void draw_steps(QPainter& painter, const Frame& frame, const StepChart& chart,
                const std::vector<Series>& stack, Role role) {
    const auto& groups = chart.axis.groups;
    const bool has_gaps =
        frame.left_of(static_cast<double>(groups[0].count)) - frame.left_of(0) > 5;
    QPolygonF longest;
    for (std::size_t index = 0; index < groups.size(); ++index) {
        const double begin = static_cast<double>(groups[index].x) - 0.5;
        const double left = std::round(frame.left_of(begin)) + (has_gaps ? 1 : 0);
        const double right =
            std::round(frame.left_of(begin + static_cast<double>(groups[index].count)));
        double below_s = 0;
        for (const auto& series : stack) {
            const QPointF foot(right, std::round(frame.top_of(below_s)));
            below_s += series.seconds[index];
            painter.fillRect(QRectF(QPointF(left, std::round(frame.top_of(below_s))), foot),
                             key_of(series, role).colours[0]);
        }
        longest << QPointF((left + right) / 2, frame.top_of(chart.longest_s[index]));
    }
    if (groups[0].count > 1) {
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(ink());
        painter.drawPolyline(longest);
    }
}

constexpr std::array state_names{"Compute", "MPI transfer", "Waiting"};
constexpr std::array plain_state_names{"Computing", "Exchanging data", "Waiting"};
constexpr std::array state_colours{colours::pale, colours::orange, colours::rust};

using Spans = std::vector<Timeline::Span>;

std::size_t state_of(const Timeline::Span& span) { return static_cast<std::size_t>(span.state); }
bool is_wait(const Timeline::Span& span) { return span.state == Timeline::State::wait; }

// Each pixel shows its states' shares of the time, stacked, so that thousands of short calls
// look like what they add up to.
void draw_lane(QPainter& painter, const Frame& frame, const QRectF& lane, const Spans& spans) {
    std::vector<std::array<double, state_names.size()>> shares(
        static_cast<std::size_t>(std::max(lane.width(), 0.0)));
    const auto pixel_of = [&](double time_s) {
        return std::clamp(frame.left_of(time_s) - lane.left(), 0.0,
                          static_cast<double>(shares.size()));
    };
    for (const auto& span : spans) {
        const double from = pixel_of(span.begin_s);
        const double to = pixel_of(span.end_s);
        for (auto pixel = static_cast<std::size_t>(from); static_cast<double>(pixel) < to;
             ++pixel) {
            const auto left = static_cast<double>(pixel);
            shares[pixel][state_of(span)] += std::min(to, left + 1) - std::max(from, left);
        }
    }
    double left = lane.left();
    for (const auto& pixel : shares) {
        double below = 0;
        for (std::size_t state = 0; state < pixel.size(); ++state) {
            const QPointF foot(left + 1, std::round(lane.bottom() - below * lane.height()));
            below += pixel[state];
            const QPointF head(left, std::round(lane.bottom() - below * lane.height()));
            painter.fillRect(QRectF(head, foot), QColor(state_colours[state]));
        }
        ++left;
    }
}

struct Lanes {
    SharedContent content;
    Role role;
    std::vector<std::uint32_t> ranks = {};

    [[nodiscard]] const Spans& spans_of(std::uint32_t rank) const {
        return content->charts.timeline->ranks.at(rank);
    }
    [[nodiscard]] QString state_name(std::size_t state) const {
        return (role == Role::engineer ? plain_state_names : state_names).at(state);
    }
    [[nodiscard]] QString label_of(const Timeline::Span& span) const {
        if (is_wait(span)) {
            return QString("waits for %1").arg(span.culprit);
        }
        const auto& profile = content->run->diagnosis().profile;
        return role == Role::engineer ? QString()
               : span.call.empty()    ? text_of(analysis::scope_label(profile, span.scope))
                                      : text_of(span.call);
    }
};

struct Arrow {
    double width;  // Of the wait that it ends.
    QPointF from;
    QPointF to;
};

// Labels the spans that are wide enough, and collects the arrows of the waits.
void label_lane(QPainter& painter, const Frame& frame, const QRectF& lane, const Lanes& lanes,
                const Spans& spans, std::vector<Arrow>& arrows) {
    const QFontMetricsF font(painter.font());
    for (const auto& span : spans) {
        auto box = lane;
        box.setLeft(std::max(frame.left_of(span.begin_s), lane.left()));
        box.setRight(std::min(frame.left_of(span.end_s), lane.right()));
        if (box.width() > 5 * font.height() && box.height() >= font.height() - 2) {
            painter.setPen(is_wait(span) ? QColor(Qt::white) : QColor(colours::navy));
            painter.drawText(
                box.adjusted(4, 0, 0, 0), Qt::AlignVCenter | Qt::TextDontClip,
                font.elidedText(lanes.label_of(span), Qt::ElideRight, box.width() - 8));
        }
        if (is_wait(span) && box.width() > 6 && span.end_s <= frame.x.to) {
            const auto culprit = std::ranges::find(lanes.ranks, span.culprit);
            if (culprit != lanes.ranks.end()) {
                const double from =
                    frame.top_of(static_cast<double>(culprit - lanes.ranks.begin()));
                const double x = std::floor(box.right()) - 0.5;
                arrows.push_back({box.width(), {x, from}, {x, lane.center().y()}});
            }
        }
    }
}

void draw_arrows(QPainter& painter, std::vector<Arrow> arrows, std::size_t most) {
    std::ranges::sort(arrows, std::greater(), &Arrow::width);
    arrows.resize(std::min(arrows.size(), most));
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(ink());
    painter.setBrush(ink());
    for (const auto& [width, from, to] : arrows) {
        const double back = to.y() > from.y() ? -5 : 5;
        painter.drawLine(from, to);
        painter.drawEllipse(from, 1.5, 1.5);
        painter.drawPolygon(QPolygonF({to, to + QPointF(-2.5, back), to + QPointF(2.5, back)}));
    }
}

void draw_timeline(QPainter& painter, const Frame& frame, const Lanes& lanes, const Place& marked) {
    std::vector<Arrow> arrows;
    double middle = 0;
    for (const auto rank : lanes.ranks) {
        auto lane = frame.area;
        lane.setTop(std::round(frame.top_of(middle - 0.38)));
        lane.setBottom(std::round(frame.top_of(middle++ + 0.38)));
        draw_lane(painter, frame, lane, lanes.spans_of(rank));
        label_lane(painter, frame, lane, lanes, lanes.spans_of(rank), arrows);
        if (marked.ranks && marked.ranks->contains(rank)) {
            mark_band(painter, lane.adjusted(0, -1, 0, 1));
        }
    }
    // More arrows than these would hide the lanes.
    draw_arrows(painter, std::move(arrows), static_cast<std::size_t>(frame.area.width() / 12));
}

Hit hit_in_timeline(const Lanes& lanes, Pointer pointer) {
    if (!pointer.y) {
        return {};
    }
    const auto lane = static_cast<std::size_t>(std::max(std::round(*pointer.y), 0.0));
    const auto rank = lanes.ranks[std::min(lane, lanes.ranks.size() - 1)];
    const auto noun = rank_noun(lanes.role);
    Hit hit{{capital(noun) + " " + QString::number(rank)}, {Ranks{rank}, {}}};
    const auto& spans = lanes.spans_of(rank);
    const auto span = std::ranges::find_if(spans, [&](const Timeline::Span& each) {
        return pointer.x && *pointer.x >= each.begin_s && *pointer.x <= each.end_s;
    });
    if (span == spans.end()) {
        return hit;
    }
    hit.tooltip[0] += is_wait(*span) ? QString(" waits for %1 %2").arg(noun).arg(span->culprit)
                                     : ": " + lanes.state_name(state_of(*span));
    hit.tooltip << text_of(analysis::duration(span->end_s - span->begin_s));
    if (lanes.role != Role::engineer) {
        hit.tooltip[1] += span->call.empty() ? "" : " in " + text_of(span->call);
        const auto& profile = lanes.content->run->diagnosis().profile;
        hit.tooltip << "Scope: " + text_of(analysis::path_of(profile, span->scope));
    }
    return hit;
}

}  // namespace

Figure steps_figure(const SharedContent& content, Role role, const QString& /*layer*/) {
    if (!content->charts.steps) {
        return {"Time per step", "No step was recorded."};
    }
    constexpr std::array notes{"What the average core was doing.",
                               "By phase, as means over the ranks.", "Means over the ranks."};
    const auto& chart = *content->charts.steps;
    const auto& stack = role == Role::developer ? chart.phases : chart.parts;
    Figure figure{chart.axis.of_steps ? "Time per step" : "Time, slice by slice",
                  notes.at(static_cast<std::size_t>(role))};
    const auto size = chart.axis.groups.front().count;
    if (size > 1) {
        figure.note +=
            QString(" Each bar is the mean of %1, and the line is the longest of them.")
                .arg(text_of(analysis::counted(size, chart.axis.of_steps ? "step" : "slice")));
    }
    figure.x = axis_of(chart.axis);
    figure.y = {"Wall time", std::max(std::ranges::max(chart.longest_s), 1e-9), 0, true};
    figure.narrowest = 4 * static_cast<double>(size);
    for (const auto& series : stack) {
        figure.legend.push_back(key_of(series, role));
    }
    figure.draw = [content, role, &chart, &stack](QPainter& painter, const Frame& frame,
                                                  const Place& marked) {
        draw_steps(painter, frame, chart, stack, role);
        mark_step(painter, frame, chart.axis, marked.step);
    };
    figure.hit = [content, role, &chart, &stack](Pointer pointer) {
        if (!pointer.x) {
            return Hit();
        }
        const auto [group, step, name] = step_at(chart.axis, *pointer.x);
        Hit hit{{name}, {{}, step}};
        for (const auto& series : stack) {
            hit.tooltip << key_of(series, role).name + ": " +
                               text_of(analysis::duration(series.seconds[group]));
        }
        return hit;
    };
    return figure;
}

Figure timeline_figure(const SharedContent& content, Role role, const QString& /*layer*/) {
    const auto& profile = content->run->diagnosis().profile;
    const auto noun = rank_noun(role);
    if (content->charts.timeline == nullptr) {
        return {"Timeline", profile.trace_blocks.empty()
                                ? "No step was traced."
                                : QString("None of this time was traced on all %1s.").arg(noun)};
    }
    const auto& timeline = *content->charts.timeline;
    Figure figure{
        timeline.step ? QString("Timeline of step %1").arg(*timeline.step)
                      : "Timeline of a traced slice",
        QString("An arrow leads from the %1 that came late to the one that waited.").arg(noun)};
    if (timeline.ranks.size() < profile.ranks.size()) {
        figure.note +=
            QString(" It shows %1 of %2: the busiest, the idlest and some of the rest.")
                .arg(timeline.ranks.size())
                .arg(text_of(analysis::counted(profile.ranks.size(), noun.toStdString())));
    }
    figure.x = {"Wall time", 0, timeline.length_s, true};
    figure.y = counting_axis(capital(noun), 0, std::ssize(timeline.ranks) - 1);
    figure.narrowest = std::max(1e-6, timeline.length_s * 1e-5);
    Lanes lanes{content, role};
    for (const auto& [rank, spans] : timeline.ranks) {
        lanes.ranks.push_back(rank);
        figure.y.labels << QString::number(rank);
    }
    for (std::size_t state = 0; state < state_colours.size(); ++state) {
        figure.legend.push_back({lanes.state_name(state), {state_colours[state]}});
    }
    figure.draw = [lanes](QPainter& painter, const Frame& frame, const Place& marked) {
        draw_timeline(painter, frame, lanes, marked);
    };
    figure.hit = [lanes](Pointer pointer) { return hit_in_timeline(lanes, pointer); };
    return figure;
}

}  // namespace foamscope::panel
