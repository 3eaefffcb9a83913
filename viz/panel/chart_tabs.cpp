#include "viz/panel/chart_tabs.h"

#include <QBoxLayout>
#include <QComboBox>

#include "viz/panel/look.h"
#include "viz/panel/plot.h"

namespace foamscope::panel {
namespace {

// As markup, so that Qt wraps it, and only between keys.
QString markup_of(const std::vector<Key>& legend) {
    const auto unbroken = [](const QString& text) {
        return text.toHtmlEscaped().replace(' ', "&nbsp;");
    };
    QStringList keys;
    for (const auto& key : legend) {
        auto markup = key.before.isEmpty() ? QString() : unbroken(key.before + " ");
        for (const auto& colour : key.colours) {
            markup += QString("<span style='background:%1'>%2</span>")
                          .arg(colour.name(), unbroken(key.colours.size() > 1 ? " " : "   "));
        }
        keys << markup + unbroken(" " + key.name + "  ");
    }
    return keys.join(' ');
}

}  // namespace

class ChartTabs::Page : public QWidget {
public:
    using Maker = Figure (*)(const SharedContent&, Role, const QString&);

    Page(const char* name, Maker maker, const OnClick& on_click)
        : plot(new Plot(on_click)), maker_(maker) {
        setObjectName(name);
        setBackgroundRole(QPalette::Base);
        setAutoFillBackground(true);
        plot->setObjectName("plot");
        layers_->setObjectName("layer");
        layers_->setAccessibleName("Quantity");
        layers_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        layers_->setMinimumWidth(100);
        legend_->setTextFormat(Qt::RichText);
        legend_->setFont(small_font());
        note_->setFont(small_font());

        auto* top = new QHBoxLayout;
        title_->setWordWrap(false);
        top->addWidget(title_);
        top->addStretch();
        top->addWidget(layers_);
        auto* rows = new QVBoxLayout(this);
        rows->setContentsMargins(8, 6, 8, 6);
        rows->setSpacing(3);
        rows->addLayout(top);
        rows->addWidget(plot, 1);
        rows->addWidget(legend_);
        rows->addWidget(note_);
        rows->addStretch();
        connect(layers_, &QComboBox::textActivated, this, [this] { present(content_, role_); });
    }

    void present(const SharedContent& content, Role role) {
        content_ = content;
        role_ = role;
        const auto layer = layers_->currentText();
        auto figure = content ? maker_(content, role, layer) : Figure();
        // A reload must not close the list under the user's pointer.
        if (figure.layers != layer_names_) {
            layer_names_ = figure.layers;
            layers_->clear();
            layers_->addItems(layer_names_);
            layers_->setCurrentText(layer);
        }
        layers_->setVisible(!layer_names_.empty());
        title_->setText(figure.title);
        legend_->setText(markup_of(figure.legend));
        legend_->setVisible(!figure.legend.empty());
        in_colour(note_, faint_ink())->setText(figure.note);
        plot->setVisible(static_cast<bool>(figure.draw));
        plot->set_figure(std::move(figure));
    }

    Plot* const plot;

private:
    Maker maker_;
    SharedContent content_;
    Role role_ = Role::engineer;
    QStringList layer_names_;
    QComboBox* layers_ = new QComboBox;
    QLabel* title_ = in_bold(plain_label({}, "title"));
    QLabel* legend_ = plain_label({}, "legend");
    QLabel* note_ = plain_label({}, "note");
};

ChartTabs::ChartTabs(const OnClick& on_click) {
    setObjectName("charts");
    setUsesScrollButtons(false);
    setElideMode(Qt::ElideRight);
    const auto add = [&](const char* name, Page::Maker maker, const char* title, const char* hint) {
        pages_.push_back(new Page(name, maker, on_click));
        setTabToolTip(addTab(pages_.back(), title),
                      QString(hint) + "\nThe wheel zooms, and dragging pans.");
    };
    add("heatMap", heat_map_figure, "Heat map",
        "Click to highlight that subdomain and go to that step.");
    add("steps", steps_figure, "Steps", "Click to go to that step.");
    add("matrix", matrix_figure, "Messages", "Click to highlight both subdomains.");
    add("timeline", timeline_figure, "Timeline", "Click a lane to highlight its subdomain.");
}

void ChartTabs::present(const SharedContent& content, Role role) {
    for (auto* page : pages_) {
        page->present(content, role);
    }
}

void ChartTabs::mark(const Place& marked) {
    for (auto* page : pages_) {
        page->plot->mark(marked);
    }
}

}  // namespace foamscope::panel
