#include "viz/panel/plot.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>
#include <algorithm>
#include <cmath>

#include "viz/panel/look.h"

namespace foamscope::panel {
namespace {

constexpr double gap = 4;

struct Tick {
    double value;
    QString label;
};

struct Scale {
    QString title;
    std::vector<Tick> ticks;
};

// The least of 1, 2, 5, 10, 20... times a power of ten that is at least `least`.
double round_step(double least) {
    const double power = std::pow(10, std::floor(std::log10(least)));
    const double digit = least / power;
    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

std::pair<QString, double> time_unit(double seconds) {
    if (seconds < 1) {
        return seconds < 1e-3 ? std::pair("µs", 1e-6) : std::pair("ms", 1e-3);
    }
    return seconds < 7200 ? std::pair("s", 1.0) : std::pair("h", 3600.0);
}

// `room` is the number of labels that would fit.
Scale scale_of(const Axis& axis, double room) {
    const auto [low, high] = std::minmax(axis.from, axis.to);
    const auto [unit_name, unit] = axis.is_time ? time_unit(high) : std::pair(QString(), 1.0);
    Scale scale{axis.is_time ? axis.title + " (" + unit_name + ")" : axis.title, {}};
    const double least = (high - low) / unit / std::max(room, 2.0);
    const double step = !axis.labels.empty() ? std::ceil(least)
                        : axis.is_time       ? round_step(least)
                                             : round_step(std::max(least, 1.0));
    const double first = std::ceil(low / unit / step);
    for (int index = 0; index <= room + 2 && (first + index) * step * unit <= high; ++index) {
        const double number = (first + index) * step;
        scale.ticks.push_back({number * unit, axis.labels.empty()
                                                  ? QString::number(number, 'g', 12)
                                                  : axis.labels.value(static_cast<int>(number))});
    }
    return scale;
}

Scale y_scale_of(const Axis& axis, double height, const QFontMetricsF& font) {
    return scale_of(axis, height / (font.height() * (axis.labels.empty() ? 1.4 : 0.95)));
}

double widest_of(const Scale& scale, const QFontMetricsF& font) {
    double widest = 0;
    for (const auto& tick : scale.ticks) {
        widest = std::max(widest, font.horizontalAdvance(tick.label));
    }
    return widest;
}

void draw_axes(QPainter& painter, const Frame& frame) {
    const QFontMetricsF font(painter.font());
    const auto& area = frame.area;
    const double line = font.height();
    const auto write = [&](QPointF anchor, int alignment, const QString& text) {
        painter.drawText(QRectF(anchor, QSizeF(0.1, 0.1)), alignment | Qt::TextDontClip, text);
    };
    painter.setPen(faint_ink());
    const double label_width = widest_of(scale_of(frame.x, 10), font) + 1.5 * line;
    const auto x = scale_of(frame.x, area.width() / label_width);
    for (const auto& [value, label] : x.ticks) {
        const QPointF foot(frame.left_of(value), area.bottom());
        painter.drawLine(foot, foot + QPointF(0, gap - 1));
        const double most = painter.window().width() - font.horizontalAdvance(label) / 2;
        write({std::min(foot.x(), most), foot.y() + gap + line / 2}, Qt::AlignCenter, label);
    }
    write({area.center().x(), area.bottom() + gap + 1.5 * line}, Qt::AlignCenter, x.title);

    const auto y = y_scale_of(frame.y, area.height(), font);
    for (const auto& [value, label] : y.ticks) {
        const QPointF foot(area.left() - 1, frame.top_of(value));
        painter.drawLine(foot, foot - QPointF(gap - 2, 0));
        write(foot - QPointF(gap, 0), Qt::AlignRight | Qt::AlignVCenter, label);
    }
    painter.save();
    painter.translate(area.left() - widest_of(y, font) - 2 * gap - line / 2, area.center().y());
    painter.rotate(-90);
    write({}, Qt::AlignCenter, y.title);
    painter.restore();
}

}  // namespace

Axis axis_of(const analysis::html::StepAxis& steps) {
    const auto& last = steps.groups.back();
    return counting_axis(text_of(steps.title), steps.groups.front().x,
                         last.x + static_cast<std::int64_t>(last.count) - 1);
}

StepHit step_at(const analysis::html::StepAxis& steps, double x) {
    const auto& groups = steps.groups;
    const auto axis = axis_of(steps);
    const std::int64_t number = std::llround(std::clamp(x, axis.from + 0.5, axis.to - 0.5));
    const auto group =
        std::ranges::upper_bound(groups, number, {}, &analysis::html::StepGroup::x) - 1;
    const QString noun = steps.of_steps ? "Step" : "Slice";
    const auto name =
        group->count == 1
            ? QString("%1 %2").arg(noun).arg(group->first_index)
            : QString("%1s %2 to %3").arg(noun).arg(group->first_index).arg(group->last_index);
    const QString end = steps.of_steps ? ", ending at time %1" : ", ending at %1 s";
    return {static_cast<std::size_t>(group - groups.begin()),
            static_cast<std::size_t>(number - groups.front().x), name + end.arg(group->end_time)};
}

void mark_step(QPainter& painter, const Frame& frame, const analysis::html::StepAxis& steps,
               std::optional<std::size_t> step) {
    if (!step) {
        return;
    }
    const double value = static_cast<double>(steps.groups.front().x) + static_cast<double>(*step);
    const QPointF top(std::floor(frame.left_of(value)) + 0.5, frame.area.top());
    painter.setClipping(value < frame.x.from || value > frame.x.to);
    painter.setRenderHint(QPainter::Antialiasing);
    // In two colours, so that it shows on any.
    for (const auto& pen : {QPen(paper(), 3), QPen(ink(), 1)}) {
        painter.setPen(pen);
        painter.drawLine(top, QPointF(top.x(), frame.area.bottom()));
    }
    painter.setBrush(ink());
    painter.drawPolygon(QPolygonF({top, top + QPointF(-4, -6), top + QPointF(4, -6)}));
}

void mark_band(QPainter& painter, QRectF band) {
    painter.setBrush(Qt::NoBrush);
    painter.setPen(
        QPen(QColor(colours::highlight), 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    painter.drawRect(band.toRect());
}

Plot::Plot(OnClick on_click) : on_click_(std::move(on_click)) {
    setMouseTracking(true);
    setMinimumSize(120, 110);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void Plot::set_figure(Figure figure) {
    figure_ = std::move(figure);
    if (zoom_ && (zoom_->first < figure_.x.from || zoom_->second > figure_.x.to)) {
        zoom_.reset();
    }
    setAccessibleName(figure_.title);
    update();
}

void Plot::mark(Place marked) {
    marked_ = std::move(marked);
    update();
}

Frame Plot::frame() const {
    const QFontMetricsF font(small_font());
    const double line = font.height();
    Frame frame{QRectF(rect()).adjusted(0, 2 * gap, -3 * gap, -std::ceil(2 * line + gap)),
                figure_.x, figure_.y};
    if (zoom_) {
        std::tie(frame.x.from, frame.x.to) = *zoom_;
    }
    auto& area = frame.area;
    area.setLeft(
        std::ceil(widest_of(y_scale_of(frame.y, area.height(), font), font) + line + 2 * gap));
    if (const double spare = std::floor((area.width() - area.height()) / 2);
        figure_.is_square && spare > 0) {
        area.adjust(spare, 0, -spare, 0);
    }
    return frame;
}

Hit Plot::hit_at(QPoint point) const {
    if (!figure_.hit) {
        return {};
    }
    const auto shown = frame();
    const auto centre = QPointF(point) + QPointF(0.5, 0.5);
    if (centre.x() > shown.area.right() || centre.y() < shown.area.top()) {
        return {};
    }
    const auto values = shown.values_at(centre);
    Pointer pointer;
    if (centre.x() > shown.area.left()) {
        pointer.x = values.x();
    }
    if (centre.y() < shown.area.bottom()) {
        pointer.y = values.y();
    }
    return figure_.hit(pointer);
}

void Plot::zoom_to(double from, double span) {
    const auto& whole = figure_.x;
    if (!(span < whole.to - whole.from)) {
        zoom_.reset();
    } else {
        from = std::max(std::min(from, whole.to - span), whole.from);
        zoom_ = {from, from + span};
    }
    update();
}

void Plot::paintEvent(QPaintEvent* /*event*/) {
    if (!figure_.draw) {
        return;
    }
    QPainter painter(this);
    painter.setFont(small_font());
    const auto shown = frame();
    draw_axes(painter, shown);
    painter.setClipRect(shown.area.adjusted(-1, -2 * gap, 1, 1));
    figure_.draw(painter, shown, marked_);
}

void Plot::mousePressEvent(QMouseEvent* event) {
    held_at_ = event->pos();
    is_dragging_ = false;
}

void Plot::mouseMoveEvent(QMouseEvent* event) {
    if (zoom_ && event->buttons().testFlag(Qt::LeftButton)) {
        is_dragging_ |=
            (event->pos() - held_at_).manhattanLength() >= QApplication::startDragDistance();
        if (is_dragging_) {
            const auto shown = frame();
            const auto moved = shown.values_at(event->pos()) - shown.values_at(held_at_);
            zoom_to(shown.x.from - moved.x(), shown.x.to - shown.x.from);
            held_at_ = event->pos();
        }
        return;
    }
    const auto hit = hit_at(event->pos());
    setCursor(hit.place.ranks || hit.place.step ? Qt::PointingHandCursor : Qt::ArrowCursor);
    if (hit.tooltip.empty()) {
        QToolTip::hideText();
    } else {
        QToolTip::showText(event->globalPos(),
                           "<p style='white-space:pre'>" + hit.tooltip.join('\n').toHtmlEscaped(),
                           this);
    }
}

void Plot::mouseReleaseEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton && !is_dragging_ && rect().contains(event->pos())) {
        on_click_(hit_at(event->pos()).place);
    }
}

void Plot::wheelEvent(QWheelEvent* event) {
    const auto shown = frame();
    const double span = shown.x.to - shown.x.from;
    const double wanted =
        std::max(span * std::pow(0.7, event->angleDelta().y() / 120.0), figure_.narrowest);
    const double pivot = shown.values_at(event->position()).x();
    zoom_to(pivot - (pivot - shown.x.from) * wanted / span, wanted);
}

}  // namespace foamscope::panel
