// A report's content, apart from how a terminal, Markdown or a browser shows it. All strings are
// plain text, and may come from a user: each renderer escapes them.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "analysis/findings/finding.h"

namespace foamscope::analysis::document {

enum class Tone : std::uint8_t { plain, faint, good, warning, bad };

struct Heading {
    std::string text;
};

struct Paragraph {
    std::string text;
    Tone tone = Tone::plain;
};

struct Table {
    std::string alignment;            ///< An 'l' or 'r' for each column.
    std::vector<std::string> header;  ///< May be empty.
    std::vector<std::vector<std::string>> rows = {};
};

struct Bar {
    std::string label;
    std::string value;
    double share = 0;  ///< From 0 to 1.
    Tone tone = Tone::plain;
};

struct Bars {
    std::vector<Bar> bars;
};

/// A finding, as one role is told it.
struct Action {
    Severity severity = Severity::low;
    std::string title;
    std::string gain;
    std::vector<Paragraph> paragraphs;
    std::optional<Change> change;
};

/// A Change by itself is text to paste that belongs to no finding.
using Part = std::variant<Heading, Paragraph, Table, Bars, Action, Change>;

struct Document {
    std::string title;
    std::vector<Part> parts;
};

}  // namespace foamscope::analysis::document
