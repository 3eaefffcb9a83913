#include "viz/panel/report_view.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QClipboard>
#include <QFontDatabase>
#include <QGridLayout>
#include <QHeaderView>
#include <QMouseEvent>
#include <QPainter>
#include <QProgressBar>
#include <QScrollBar>
#include <QTableWidget>
#include <QTimer>
#include <QToolButton>
#include <algorithm>
#include <array>

#include "analysis/render/report.h"
#include "analysis/render/roles.h"
#include "viz/panel/figure.h"
#include "viz/panel/look.h"

namespace foamscope::panel {
namespace {

using namespace analysis::document;
using analysis::Finding;

QColor colour_of(Tone tone) {
    constexpr std::array by_tone{colours::blue, colours::grey, colours::green, colours::orange,
                                 colours::red};
    return by_tone.at(static_cast<std::size_t>(tone));
}

// A box with a coloured edge.
class Card : public QWidget {
public:
    Card(const QColor& edge, const QColor& fill)
        : rows(new QVBoxLayout(this)), edge_(edge), fill_(fill) {
        rows->setContentsMargins(12, 7, 8, 7);
        rows->setSpacing(5);
    }

    QVBoxLayout* const rows;
    std::function<void()> on_click;

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::NoPen);
        painter.setBrush(fill_);
        painter.drawRoundedRect(rect(), 4, 4);
        painter.setClipRect(0, 0, 4, height());
        painter.setBrush(edge_);
        painter.drawRoundedRect(rect(), 4, 4);
    }
    void mousePressEvent(QMouseEvent* event) override {
        if (on_click && event->button() == Qt::LeftButton) {
            on_click();
        }
    }

private:
    QColor edge_;
    QColor fill_;
};

QToolButton* small_button(const QString& text, const char* name) {
    auto* button = new QToolButton;
    button->setObjectName(name);
    button->setText(text);
    button->setFont(small_font());
    return button;
}

QWidget* widget_of(const Heading& heading) {
    auto* label = in_bold(plain_label(text_of(heading.text), "heading"));
    label->setContentsMargins(0, 8, 0, 0);
    return label;
}

QWidget* widget_of(const Paragraph& paragraph) {
    auto* label = plain_label(text_of(paragraph.text), "paragraph");
    if (paragraph.tone == Tone::plain || paragraph.tone == Tone::faint) {
        return in_colour(label, paragraph.tone == Tone::plain ? ink() : faint_ink());
    }
    auto* card = new Card(colour_of(paragraph.tone), tint_of(colour_of(paragraph.tone)));
    card->rows->addWidget(label);
    return card;
}

QWidget* widget_of(const Bars& bars) {
    constexpr int full = 1000;
    auto* box = new QWidget;
    box->setObjectName("bars");
    auto* grid = new QGridLayout(box);
    grid->setContentsMargins(0, 0, 0, 0);
    grid->setVerticalSpacing(2);
    grid->setColumnStretch(0, 5);
    grid->setColumnStretch(1, 3);
    for (int row = 0; const auto& bar : bars.bars) {
        auto* share = new QProgressBar;
        share->setAccessibleName(text_of(bar.label));
        share->setTextVisible(false);
        share->setRange(0, full);
        share->setValue(bar.share > 0 ? qRound(full * std::min(bar.share, 1.0)) : 0);
        share->setFixedHeight(9);
        share->setMinimumWidth(24);
        share->setStyleSheet(
            QString("QProgressBar { border: 0; background: %1 } ::chunk { background: %2 }")
                .arg(mixed(paper(), ink(), 0.1).name(), colour_of(bar.tone).name()));
        auto* value = plain_label(text_of(bar.value));
        value->setWordWrap(false);
        value->setMinimumWidth(0);
        value->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
        grid->addWidget(plain_label(text_of(bar.label)), row, 0);
        grid->addWidget(share, row, 1);
        grid->addWidget(value, row++, 2);
    }
    return box;
}

// As high as its rows, up to a point, and as its scroll bar when that is needed.
void fit_height(QTableWidget* view) {
    constexpr int most_rows = 20;
    const auto* header = view->horizontalHeader();
    const auto* bar = view->horizontalScrollBar();
    view->setFixedHeight(
        std::min(view->rowCount(), most_rows) * view->verticalHeader()->defaultSectionSize() +
        (header->isHidden() ? 0 : header->sizeHint().height()) + 2 * view->frameWidth() +
        (bar->maximum() > 0 ? bar->sizeHint().height() : 0));
}

QTableWidget* table_of(const Table& table) {
    const auto columns = static_cast<int>(table.alignment.size());
    auto* view = new QTableWidget(static_cast<int>(table.rows.size()), columns);
    const auto item_of = [&](const std::vector<std::string>& cells, int column) {
        const auto index = static_cast<std::size_t>(column);
        const bool follows_number = column > 0 && table.alignment.substr(index - 1, 2) == "rl";
        auto* item = new QTableWidgetItem((follows_number ? "  " : "") +
                                          (index < cells.size() ? text_of(cells[index]) : ""));
        const int side = table.alignment[index] == 'r' ? Qt::AlignRight : Qt::AlignLeft;
        item->setTextAlignment(side | Qt::AlignVCenter);
        return item;
    };
    for (int column = 0; column < columns; ++column) {
        view->setHorizontalHeaderItem(column, item_of(table.header, column));
        for (int row = 0; const auto& cells : table.rows) {
            view->setItem(row++, column, item_of(cells, column));
        }
    }
    view->setFont(small_font());
    view->horizontalHeader()->setFont(small_font());
    view->setEditTriggers(QAbstractItemView::NoEditTriggers);
    view->setSelectionMode(QAbstractItemView::NoSelection);
    view->setTabKeyNavigation(false);
    view->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    view->setAlternatingRowColors(true);
    view->setShowGrid(false);
    view->setWordWrap(false);
    view->verticalHeader()->hide();
    view->verticalHeader()->setMinimumSectionSize(0);
    view->verticalHeader()->setDefaultSectionSize(view->fontMetrics().height() + 4);
    view->horizontalHeader()->setHidden(table.header.empty());
    view->horizontalHeader()->setResizeContentsPrecision(100);
    view->resizeColumnsToContents();
    for (int column = 0; column < columns; ++column) {
        view->setColumnWidth(column, view->columnWidth(column) + 6);
    }
    view->horizontalHeader()->setStretchLastSection(true);
    fit_height(view);
    QObject::connect(view->horizontalScrollBar(), &QScrollBar::rangeChanged, view,
                     [view] { fit_height(view); });
    return view;
}

QWidget* widget_of(const Table& table, const OnClick& on_click) {
    auto* view = table_of(table);
    if (!table.header.empty() && table.header[0] == "Rank") {
        view->setObjectName("ranks");
        view->viewport()->setCursor(Qt::PointingHandCursor);
        QObject::connect(view, &QTableWidget::cellClicked, view, [view, on_click](int row) {
            bool is_number = false;
            const auto rank = view->item(row, 0)->text().remove(',').toUInt(&is_number);
            if (is_number) {
                on_click({Ranks{rank}, {}});
            }
        });
    }
    return view;
}

QWidget* widget_of(const analysis::Change& change) {
    auto* card = new Card(colours::navy, colours::navy);
    auto* copy = small_button("Copy", "copy");
    copy->setStyleSheet(
        "QToolButton { color: #eaf0f5; background: none; border: 1px solid #4d657b;"
        " border-radius: 4px; padding: 0 6px } :hover, :focus { border-color: #eaf0f5 }");
    const auto text = text_of(change.text);
    QObject::connect(copy, &QToolButton::clicked, copy, [copy, text] {
        QApplication::clipboard()->setText(text);
        copy->setText("Copied");
        QTimer::singleShot(1500, copy, [copy] { copy->setText("Copy"); });
    });
    auto* where = in_colour(plain_label(text_of(change.where), "where"), 0xa9bccd);
    where->setFont(small_font());
    auto* top = new QHBoxLayout;
    top->addWidget(where, 1);
    top->addWidget(copy);

    auto font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setPointSizeF(small_font().pointSizeF());
    auto* code = in_colour(plain_label(text, "change"), 0xeaf0f5);
    code->setFont(font);
    code->setTextInteractionFlags(Qt::TextSelectableByMouse);
    card->rows->setContentsMargins(8, 5, 5, 7);
    card->rows->setSpacing(2);
    card->rows->addLayout(top);
    card->rows->addWidget(code);
    return card;
}

// The engineer's report has no evidence, and an expert's is long: the first paragraph stays.
void add_evidence(Card& card, QHBoxLayout& buttons, const Action& action, const Finding& finding,
                  std::set<std::string>& opened) {
    std::vector<Paragraph> folded{{finding.evidence}, {finding.basis, Tone::faint}};
    if (!action.paragraphs.empty()) {
        card.rows->addWidget(widget_of(action.paragraphs.front()));
        folded.assign(action.paragraphs.begin() + 1, action.paragraphs.end());
    }
    card.rows->addLayout(&buttons);
    auto* more = small_button(action.paragraphs.empty() ? "Evidence" : "Advice", "more");
    more->setCheckable(true);
    more->setChecked(opened.contains(finding.id));
    buttons.addWidget(more);
    buttons.addStretch();
    for (const auto& paragraph : folded) {
        auto* widget = widget_of(paragraph);
        card.rows->addWidget(widget);
        widget->setVisible(more->isChecked());
        QObject::connect(more, &QToolButton::toggled, widget, &QWidget::setVisible);
    }
    QObject::connect(more, &QToolButton::toggled, more, [&opened, id = finding.id] {
        if (opened.erase(id) == 0) {
            opened.insert(id);
        }
    });
}

QWidget* widget_of(const Action& action, const Finding& finding, Role role, const OnClick& on_click,
                   std::set<std::string>& opened) {
    constexpr std::array edges{colours::sky, colours::orange, colours::red};
    const QColor edge = edges.at(static_cast<std::size_t>(action.severity));
    auto* card = new Card(edge, mixed(paper(), ink(), 0.05));
    card->setObjectName("finding");
    card->setAccessibleName(text_of(finding.id));
    card->rows->addWidget(in_bold(plain_label(text_of(action.title), "title")));

    auto* severity = in_bold(plain_label(text_of(name_of(action.severity)).toUpper()), 0.8);
    severity->setMinimumWidth(0);
    severity->setStyleSheet("border-radius: 4px; padding: 1px 3px; background: " +
                            mixed(paper(), edge, 0.3).name());
    auto* gain = in_bold(plain_label("Estimate: " + text_of(action.gain), "gain"));
    gain->setToolTip(tooltip_of(text_of(finding.basis)));
    auto* summary = new QHBoxLayout;
    summary->addWidget(severity, 0, Qt::AlignTop);
    summary->addWidget(in_colour(gain, is_dark() ? 0x4fd1a8 : 0x00674b), 1);
    card->rows->addLayout(summary);

    const Ranks ranks(finding.ranks.begin(), finding.ranks.end());
    card->on_click = [on_click, ranks] { on_click({ranks, {}}); };
    auto* buttons = new QHBoxLayout;
    if (!ranks.empty()) {
        const auto noun = rank_noun(role);
        auto* show = small_button(ranks.size() == 1
                                      ? QString("Highlight %1 %2").arg(noun).arg(*ranks.begin())
                                      : QString("Highlight %1 %2s").arg(ranks.size()).arg(noun),
                                  "highlight");
        QObject::connect(show, &QToolButton::clicked, card, card->on_click);
        buttons->addWidget(show);
        card->setCursor(Qt::PointingHandCursor);
    }
    add_evidence(*card, *buttons, action, finding, opened);
    if (action.change) {
        card->rows->addWidget(widget_of(finding.change));
    }
    return card;
}

// The report names the command line's flags, where the panel has controls.
void reword(std::string& text) {
    const auto replace = [&](std::string_view from, std::string_view to) {
        if (const auto at = text.find(from); at != std::string::npos) {
            text.replace(at, from.size(), to);
        }
    };
    replace("; --trace-events", "; foamscope report --trace-events");
    if (text.starts_with("--full") || text.starts_with("For ")) {
        replace("--full", "\"Show everything\"");
        replace(": --role developer, --role hpc", ", choose another role");
    }
}

// In a dock, what is below the first few lines is out of sight: so the verdict comes first, then
// what a reader must know, then the findings. Run::notes() ends it, less what has been said.
std::vector<Part> arranged(std::vector<Part> parts, const analysis::view::Run& run) {
    const auto& diagnosis = run.diagnosis();
    const auto origin = analysis::render::origin_of(diagnosis.profile);
    auto notes = run.notes({});
    for (const auto& caveat : analysis::render::caveats_of(diagnosis.profile)) {
        std::erase_if(notes, [&](const auto& note) { return caveat.ends_with(note); });
    }
    enum Section : std::uint8_t { verdict, opening, findings, rest };
    std::array<std::vector<Part>, 4> sections;
    auto section = opening;
    for (auto& part : parts) {
        if (const auto* heading = std::get_if<Heading>(&part)) {
            section = heading->text.starts_with("Findings") ? findings : rest;
            if (section == findings) {
                continue;
            }
        }
        auto* paragraph = std::get_if<Paragraph>(&part);
        if (paragraph == nullptr) {
            sections[section].push_back(std::move(part));
        } else if (paragraph->text != origin) {
            std::erase_if(notes, [&](const auto& note) { return note.ends_with(paragraph->text); });
            reword(paragraph->text);
            sections[paragraph->text == diagnosis.findings.verdict ? verdict : section].push_back(
                std::move(part));
        }
    }
    parts.clear();
    for (auto& each : sections) {
        std::ranges::move(each, std::back_inserter(parts));
    }
    for (auto& note : notes) {
        reword(note);
        parts.emplace_back(Paragraph{std::move(note), Tone::faint});
    }
    return parts;
}

// Those that the report has an Action for, in its order; the engineer's may stop early.
std::vector<const Finding*> findings_for(Role role, bool is_full, const analysis::Findings& all) {
    std::vector<const Finding*> shown;
    for (const auto& finding : all.found) {
        if ((is_full && role != Role::engineer) || analysis::render::is_for(role, finding.roles)) {
            shown.push_back(&finding);
        }
    }
    return shown;
}

}  // namespace

ReportView::ReportView(OnClick on_click) : on_click_(std::move(on_click)) {
    setObjectName("report");
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setBackgroundRole(QPalette::Base);
}

void ReportView::present(const SharedContent& content, Role role) {
    const int place = std::exchange(role_, role) == role ? verticalScrollBar()->value() : 0;
    // One of its own controls may be what called.
    if (auto* old = takeWidget()) {
        old->deleteLater();
    }
    if (!content) {
        opened_.clear();
        return;
    }
    const auto& diagnosis = content->run->diagnosis();
    auto report = analysis::report_for(role, diagnosis, is_full_);
    auto* page = new QWidget;
    auto* rows = new QVBoxLayout(page);
    rows->setContentsMargins(8, 8, 8, 8);
    auto* title = in_bold(plain_label(text_of(report.title), "reportTitle"), 1.1);
    title->setToolTip(tooltip_of(text_of(analysis::render::origin_of(diagnosis.profile))));
    rows->addWidget(title);

    const auto findings = findings_for(role, is_full_, diagnosis.findings);
    std::size_t next = 0;
    const auto widget_for = [&]<typename Kind>(const Kind& part) {
        if constexpr (std::is_same_v<Kind, Action>) {
            return widget_of(part, *findings.at(next++), role, on_click_, opened_);
        } else if constexpr (std::is_same_v<Kind, Table>) {
            return widget_of(part, on_click_);
        } else {
            return widget_of(part);
        }
    };
    for (const auto& part : arranged(std::move(report.parts), *content->run)) {
        rows->addWidget(std::visit(widget_for, part));
    }

    auto* everything = new QCheckBox("Show everything");
    everything->setObjectName("everything");
    everything->setChecked(is_full_);
    connect(everything, &QCheckBox::toggled, this, [this, content](bool is_on) {
        is_full_ = is_on;
        present(content, role_);
    });
    rows->addWidget(everything);
    rows->addStretch();
    setWidget(page);
    page->show();
    verticalScrollBar()->setValue(place);
}

}  // namespace foamscope::panel
