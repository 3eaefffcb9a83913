// A chart's content, apart from the widget that gives it axes, zooming and tooltips.
#pragma once

#include <QColor>
#include <QRectF>
#include <QStringList>
#include <vector>

#include "viz/panel/content.h"

class QPainter;

namespace foamscope::panel {

struct Axis {
    QString title;
    double from = 0;  ///< At the left, or at the top.
    double to = 1;
    bool is_time = false;     ///< If not, it counts.
    QStringList labels = {};  ///< For 0, 1, 2..., in place of those numbers.
};

inline Axis counting_axis(QString title, std::int64_t first, std::int64_t last) {
    return {std::move(title), static_cast<double>(first) - 0.5, static_cast<double>(last) + 0.5};
}

/// Where values lie in the widget.
struct Frame {
    QRectF area;
    Axis x;
    Axis y;

    [[nodiscard]] double left_of(double value) const {
        return area.left() + (value - x.from) / (x.to - x.from) * area.width();
    }
    [[nodiscard]] double top_of(double value) const {
        return area.top() + (value - y.from) / (y.to - y.from) * area.height();
    }
    [[nodiscard]] QPointF values_at(QPointF point) const {
        return {x.from + (point.x() - area.left()) / area.width() * (x.to - x.from),
                y.from + (point.y() - area.top()) / area.height() * (y.to - y.from)};
    }
};

/// An entry of a legend: one colour and its name, or a ramp between two names.
struct Key {
    QString name;
    std::vector<QColor> colours;
    QString before = {};
};

struct Hit {
    QStringList tooltip;
    Place place;
};

/// The pointer's values. Over one axis's labels, it has only that axis's.
struct Pointer {
    std::optional<double> x;
    std::optional<double> y;
};

/// One that cannot be drawn has only a title, and the reason as its note.
struct Figure {
    QString title;
    QString note;
    QStringList layers = {};
    Axis x = {};
    Axis y = {};
    double narrowest = 4;  ///< The least span of x that zooming shows.
    bool is_square = false;
    std::vector<Key> legend = {};
    std::function<void(QPainter&, const Frame&, const Place& marked)> draw = {};
    std::function<Hit(Pointer)> hit = {};
};

/// Each keeps `content` alive. A layer that does not exist stands for the first.
Figure heat_map_figure(const SharedContent& content, Role role, const QString& layer);
Figure matrix_figure(const SharedContent& content, Role role, const QString& layer);
Figure steps_figure(const SharedContent& content, Role role, const QString& layer);
Figure timeline_figure(const SharedContent& content, Role role, const QString& layer);

// What several figures share.

/// An engineer's report has no ranks, but parts of the mesh.
inline QString rank_noun(Role role) { return role == Role::engineer ? "part" : "rank"; }
inline QString capital(const QString& text) { return text.left(1).toUpper() + text.mid(1); }

Axis axis_of(const analysis::html::StepAxis& steps);

struct StepHit {
    std::size_t group;
    std::size_t step;
    QString name;  ///< Of the group.
};

StepHit step_at(const analysis::html::StepAxis& steps, double x);

/// Draws the line for ParaView's time.
void mark_step(QPainter& painter, const Frame& frame, const analysis::html::StepAxis& steps,
               std::optional<std::size_t> step);

/// Draws the outline of a highlighted rank.
void mark_band(QPainter& painter, QRectF band);

}  // namespace foamscope::panel
