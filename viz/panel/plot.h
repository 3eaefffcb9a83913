// Draws a figure between its axes. The wheel zooms along x, and dragging pans.
#pragma once

#include <QWidget>

#include "viz/panel/figure.h"

namespace foamscope::panel {

class Plot : public QWidget {
public:
    explicit Plot(OnClick on_click);

    /// Keeps the zoom if it still lies within the figure.
    void set_figure(Figure figure);
    void mark(Place marked);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    [[nodiscard]] Frame frame() const;
    [[nodiscard]] Hit hit_at(QPoint point) const;
    void zoom_to(double from, double span);

    OnClick on_click_;
    Figure figure_;
    Place marked_;
    std::optional<std::pair<double, double>> zoom_;
    QPoint held_at_;
    bool is_dragging_ = false;
};

}  // namespace foamscope::panel
