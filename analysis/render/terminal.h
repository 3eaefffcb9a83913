#pragma once

#include <string>

#include "analysis/render/document.h"

namespace foamscope::analysis {

struct TerminalStyle {
    std::size_t width = 80;         ///< Text is wrapped to it; what is to be pasted never is.
    std::size_t table_width = 100;  ///< Long names are shortened to keep a table within it.
    bool colour = false;
    bool unicode = false;  ///< If not, other characters than ASCII become '?'.
};

/// The style for standard output: from whether it is a terminal and how wide, and from COLUMNS,
/// NO_COLOR, TERM and the locale.
TerminalStyle style_of_standard_output();

std::string render_terminal(const document::Document& document, const TerminalStyle& style = {});

}  // namespace foamscope::analysis
