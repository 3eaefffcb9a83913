// Colours, as on the HTML page, and the only ways in which a capture's text gets into a widget.
#pragma once

#include <QApplication>
#include <QLabel>
#include <QTextDocument>
#include <string_view>

#include "analysis/render/words.h"

namespace foamscope::panel {

namespace colours {
inline constexpr QRgb blue = 0x0072b2;
inline constexpr QRgb sky = 0x56b4e9;
inline constexpr QRgb pale = 0xb5dcf3;
inline constexpr QRgb green = 0x009e73;
inline constexpr QRgb orange = 0xe69f00;
inline constexpr QRgb red = 0xd55e00;
inline constexpr QRgb rust = 0xb84a00;
inline constexpr QRgb grey = 0x9aa7b4;
inline constexpr QRgb navy = 0x12283c;
/// What ParaView gives a selection, unless told otherwise.
inline constexpr QRgb highlight = 0xff00ff;
}  // namespace colours

inline QColor mixed(const QColor& from, const QColor& to, double share) {
    const auto between = [share](double a, double b) { return a + (b - a) * share; };
    return QColor::fromRgbF(between(from.redF(), to.redF()), between(from.greenF(), to.greenF()),
                            between(from.blueF(), to.blueF()));
}

inline QColor paper() { return QApplication::palette().color(QPalette::Base); }
inline QColor ink() { return QApplication::palette().color(QPalette::Text); }
inline QColor faint_ink() { return mixed(ink(), paper(), 0.32); }
inline QColor tint_of(const QColor& colour) { return mixed(paper(), colour, 0.15); }
inline bool is_dark() { return paper().lightness() < ink().lightness(); }

inline QFont small_font() {
    auto font = QApplication::font();
    font.setPointSizeF(QFontInfo(font).pointSizeF() * 0.9);
    return font;
}

inline QString text_of(std::string_view text) {
    QStringList lines;
    for (const auto line : analysis::lines_of(text)) {
        lines << QString::fromStdString(analysis::printable(line));
    }
    return lines.join('\n');
}

/// A tooltip has no plain mode: it takes for markup whatever looks like it.
inline QString tooltip_of(const QString& text) {
    return Qt::convertFromPlainText(text, Qt::WhiteSpaceNormal);
}

/// It wraps, and a long word does not make the dock wider.
inline QLabel* plain_label(const QString& text = {}, const char* name = "") {
    auto* label = new QLabel;
    label->setObjectName(name);
    label->setTextFormat(Qt::PlainText);
    label->setWordWrap(true);
    label->setMinimumWidth(1);
    label->setText(text);
    return label;
}

inline QLabel* in_colour(QLabel* label, const QColor& colour) {
    auto palette = label->palette();
    palette.setColor(QPalette::WindowText, colour);
    label->setForegroundRole(QPalette::WindowText);
    label->setPalette(palette);
    return label;
}

inline QLabel* in_bold(QLabel* label, double scale = 1) {
    auto font = label->font();
    font.setBold(true);
    font.setPointSizeF(QFontInfo(font).pointSizeF() * scale);
    label->setFont(font);
    return label;
}

}  // namespace foamscope::panel
