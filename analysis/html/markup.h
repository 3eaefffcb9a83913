// A report's parts as HTML.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "analysis/render/document.h"

namespace foamscope::analysis::html {

/// Any bytes, as the text of an element or of a quoted attribute.
std::string escaped(std::string_view text);

/// An empty figure; `chart` names the script's function that draws in it.
std::string figure(std::string_view chart, std::string_view title, std::string_view note);

std::string markup_of(std::span<const document::Part> parts);

}  // namespace foamscope::analysis::html
