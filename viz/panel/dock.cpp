// The panel's controls, and what each event leads to.
#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QEvent>
#include <QSplitter>
#include <QStackedWidget>
#include <QToolButton>
#include <algorithm>

#include "viz/panel/FoamScopeDock.h"
#include "viz/panel/chart_tabs.h"
#include "viz/panel/figure.h"
#include "viz/panel/loader.h"
#include "viz/panel/look.h"
#include "viz/panel/pipeline.h"
#include "viz/panel/report_view.h"

namespace foamscope::panel {
namespace {

using namespace std::chrono_literals;

QString notice_for(const Subject& subject) {
    switch (subject.kind) {
    case Subject::Kind::none:
        return "No capture is open.\n\nChoose File > Open, and pick a .fscope file in your case's "
               "postProcessing/foamScope.\n\nTo record one, add this to the functions in "
               "system/controlDict, and run the solver:\n\n"
               "foamScope { type foamScope; libs (foamScope); }";
    case Subject::Kind::several:
        return "Several captures are open. Select one in the Pipeline Browser.";
    case Subject::Kind::remote:
        return "This capture is on a remote server, and the panel reads only this computer's "
               "files.\n\nThe graph, the mesh and the tables work as usual. For the findings, see "
               "the reader's Findings table, or run this on the server:\n\nfoamscope report " +
               text_of(subject.capture);
    case Subject::Kind::local:
        break;
    }
    return "Reading the capture…";
}

// The last entry of Profile::series in the step that is shown at `time`.
std::optional<std::size_t> entry_at(const analysis::view::Run& run, std::optional<double> time) {
    const auto size = run.diagnosis().profile.series.size();
    if (!time || size == 0) {
        return std::nullopt;
    }
    const auto step = run.step_at(*time);
    std::size_t entry = std::min(step, size - 1);
    while (entry + 1 < size && run.step_of_entry(entry + 1) <= step) {
        ++entry;
    }
    return entry;
}

class Panel : public QWidget {
public:
    Panel() {
        lay_out();
        pipeline_.on_sources_changed = [this] { choose_subject(); };
        pipeline_.on_reloaded = [this] { read(); };
        pipeline_.on_time_changed = [this] { mark(); };
        pipeline_.on_highlight_lost = [this] { highlight({}); };
        loader_.on_progress = [this](int percent) { tell_progress(percent); };
        loader_.on_result = [this](const Loader::Result& result) { take(result); };
        poll_.setSingleShot(true);
        retry_.setSingleShot(true);
        connect(&retry_, &QTimer::timeout, this, [this] { take(std::exchange(held_, {})); });
        connect(&poll_, &QTimer::timeout, this, [this] { refresh(Refresh::if_changed); });
        connect(follow_, &QCheckBox::toggled, this, [this](bool is_on) {
            poll_.stop();
            if (is_on) {
                refresh(Refresh::if_changed);
            }
        });
        connect(reload_, &QToolButton::clicked, this, [this] { refresh(Refresh::always); });
        connect(layout_, &QToolButton::clicked, this, [this] { build_layout(); });
        connect(clear_, &QToolButton::clicked, this, [this] { highlight({}); });
        connect(roles_, &QComboBox::currentTextChanged, this, [this] { present(); });
        begin_subject();
    }

    [[nodiscard]] QSize sizeHint() const override { return {28 * fontMetrics().height(), 800}; }

protected:
    void resizeEvent(QResizeEvent* /*event*/) override {
        const int needed = minimumSizeHint().width() + fontMetrics().horizontalAdvance("Build ");
        layout_->setText(width() < needed ? "Layout" : "Build layout");
    }

    void changeEvent(QEvent* event) override {
        if (event->type() == QEvent::PaletteChange) {
            QTimer::singleShot(0, this, [this] { present(); });
        }
    }

private:
    /// Whether the reader and the filter are reloaded when the reading ends.
    enum class Refresh : std::uint8_t { no, if_changed, always };

    static QToolButton* button(const char* name, const QString& text, const QString& hint) {
        auto* made = new QToolButton;
        made->setObjectName(name);
        made->setText(text);
        made->setToolTip(hint);
        return made;
    }

    void lay_out() {
        roles_->setObjectName("role");
        roles_->setAccessibleName("Role");
        roles_->setToolTip("Who the report is for");
        roles_->addItems({"Engineer", "Developer", "HPC"});
        follow_->setObjectName("follow");
        follow_->setToolTip("Reload whenever a running case has recorded more");
        layout_->setMinimumWidth(layout_->sizeHint().width());  // For its shorter text.
        auto* controls = new QHBoxLayout;
        controls->addWidget(roles_);
        controls->addWidget(layout_);
        controls->addStretch();
        controls->addWidget(reload_);
        controls->addWidget(follow_);

        auto* halves = new QSplitter(Qt::Vertical);
        halves->addWidget(report_);
        halves->addWidget(charts_);
        halves->setSizes({6000, 4000});
        notice_->setAlignment(Qt::AlignTop);
        notice_->setMargin(10);
        notice_->setTextInteractionFlags(Qt::TextSelectableByMouse);
        pages_->addWidget(notice_);
        pages_->addWidget(halves);

        problem_->setStyleSheet(
            "padding: 4px; border-left: 4px solid #d55e00; background: rgba(213, 94, 0, 15%)");
        status_->setFont(small_font());
        clear_->setFont(small_font());
        auto* foot = new QHBoxLayout;
        foot->addWidget(status_, 1);
        foot->addWidget(clear_);

        auto* rows = new QVBoxLayout(this);
        rows->setContentsMargins(4, 2, 4, 2);
        rows->setSpacing(4);
        rows->addLayout(controls);
        rows->addWidget(problem_);
        rows->addWidget(pages_, 1);
        rows->addLayout(foot);
    }

    [[nodiscard]] Role role() const { return static_cast<Role>(roles_->currentIndex()); }

    bool choose_subject() {
        const auto earlier = std::exchange(subject_, pipeline_.choose());
        if (subject_ != earlier) {
            begin_subject();
        }
        return subject_ != earlier;
    }

    void begin_subject() {
        loader_.cancel();
        content_ = nullptr;
        refresh_ = Refresh::no;
        highlight({});
        tell_problem({});
        notice_->setText(notice_for(subject_));
        layout_->setEnabled(!subject_.capture.empty() && Pipeline::can_build_layout());
        reload_->setEnabled(!subject_.capture.empty());
        follow_->setEnabled(subject_.kind == Subject::Kind::local);
        present();
        read();
    }

    void read() {
        poll_.stop();
        retry_.stop();
        held_ = {};
        if (subject_.kind == Subject::Kind::local) {
            loader_.load(subject_.capture, content_);
        }
    }

    // The capture is read beside the window first; the reader and the filter then share that.
    void refresh(Refresh kind) {
        // A case stands for its newest capture, which may be another by now.
        const bool is_new = choose_subject();
        if (subject_.kind == Subject::Kind::remote && kind == Refresh::always) {
            pipeline_.reload(false);
        }
        refresh_ = is_new ? Refresh::always : std::max(refresh_, kind);
        if (!is_new) {
            read();
        }
    }

    void take(const Loader::Result& result) {
        if (Pipeline::is_updating()) {
            held_ = result;
            retry_.start(50ms);
            return;
        }
        const auto kind = std::exchange(refresh_, Refresh::no);
        if (follow_->isChecked()) {
            // Reading must not take up a processor that the solver may need.
            poll_.start(std::max<std::chrono::milliseconds>(1s, 5 * result.took));
        }
        if (!result.content) {
            tell_problem("The capture cannot be read: " + text_of(result.error));
            notice_->setText("Once that is mended, press Reload.");
            mark();
            return;
        }
        tell_problem({});
        if (std::exchange(content_, result.content) != result.content) {
            present();
        }
        const bool are_behind = of_sources_.lock() != content_->run;
        if (kind == Refresh::always || (kind == Refresh::if_changed && are_behind)) {
            of_sources_ = content_->run;
            const analysis::view::PinnedRun pinned(content_->run);
            pipeline_.reload(follow_->isChecked());
        }
        mark();
    }

    void build_layout() {
        QApplication::setOverrideCursor(Qt::WaitCursor);
        const bool is_built = pipeline_.build_layout();
        QApplication::restoreOverrideCursor();
        tell_problem(is_built ? "" : "The layout was not built. View > Output Messages says why.");
        highlight(ranks_);
    }

    void click(const Place& place) {
        if (place.ranks) {
            auto ranks = *place.ranks;
            if (QApplication::keyboardModifiers().testFlag(Qt::ControlModifier)) {
                ranks.insert(ranks_.begin(), ranks_.end());
            }
            highlight(std::move(ranks));
        }
        if (place.step && content_) {
            const auto& run = *content_->run;
            pipeline_.set_time(run.times()[run.step_of_entry(*place.step)]);
        }
        if (place.ranks && ranks_.empty()) {
            status_->setText("This finding is about the whole run, not one part of the mesh.");
        }
    }

    void highlight(Ranks ranks) {
        ranks_ = std::move(ranks);
        pipeline_.highlight(ranks_);
        mark();
    }

    void present() {
        pages_->setCurrentIndex(content_ ? 1 : 0);
        try {
            report_->present(content_, role());
            charts_->present(content_, role());
        } catch (const std::exception& error) {
            tell_problem("The capture cannot be shown: " + text_of(error.what()));
        }
        mark();
    }

    void mark() {
        constexpr std::size_t most_named = 6;
        const auto entry = content_ ? entry_at(*content_->run, pipeline_.time()) : std::nullopt;
        charts_->mark({ranks_, entry});
        QStringList sentences;
        if (entry) {
            const auto& diagnosis = content_->run->diagnosis();
            sentences << QString("At %1 %2.")
                             .arg(diagnosis.overview.steps ? "step" : "slice")
                             .arg(diagnosis.profile.series[*entry].index);
        }
        if (!ranks_.empty()) {
            const auto noun = rank_noun(role()) + (ranks_.size() > 1 ? "s" : "");
            std::vector<std::string> numbers;
            for (const auto rank : ranks_) {
                numbers.push_back(std::to_string(rank));
            }
            sentences << "Highlighted: " +
                             (numbers.size() > most_named
                                  ? text_of(analysis::count(numbers.size())) + " " + noun
                                  : noun + " " + text_of(analysis::listed(numbers))) +
                             ".";
        }
        status_->setText(sentences.join(' '));
        clear_->setEnabled(!ranks_.empty());
        clear_->setVisible(content_ != nullptr);
    }

    void tell_progress(int percent) {
        // Following a small capture would make the line flicker.
        if (!content_ || refresh_ != Refresh::if_changed) {
            status_->setText(QString("Reading the capture: %1%").arg(percent));
        }
    }

    void tell_problem(const QString& text) {
        problem_->setText(text);
        problem_->setVisible(!text.isEmpty());
    }

    OnClick on_click_ = [this](const Place& place) { click(place); };
    QComboBox* roles_ = new QComboBox;
    QToolButton* layout_ =
        button("layout", "Layout", "Build the standard views: the mesh, the graph and the charts");
    QToolButton* reload_ = button("reload", "Reload", "Read the capture again");
    QCheckBox* follow_ = new QCheckBox("Follow");
    QLabel* problem_ = plain_label({}, "problem");
    QStackedWidget* pages_ = new QStackedWidget;
    QLabel* notice_ = plain_label({}, "notice");
    ReportView* report_ = new ReportView(on_click_);
    ChartTabs* charts_ = new ChartTabs(on_click_);
    QLabel* status_ = plain_label({}, "status");
    QToolButton* clear_ = button("clear", "Clear", "End the highlight");

    Subject subject_;
    SharedContent content_;
    std::weak_ptr<const analysis::view::Run> of_sources_;  // At their last reload from here.
    Loader::Result held_;                                  // Until ParaView is idle.
    QTimer retry_;
    Ranks ranks_;
    Refresh refresh_ = Refresh::no;
    QTimer poll_;
    Pipeline pipeline_;
    Loader loader_;
};

}  // namespace
}  // namespace foamscope::panel

FoamScopeDock::FoamScopeDock(QWidget* parent) : QDockWidget("FoamScope", parent) {
    setWidget(new foamscope::panel::Panel);
}
