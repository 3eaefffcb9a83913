#pragma once

#include <string>

#include "analysis/render/document.h"

namespace foamscope::analysis {

/// GitHub's dialect. No text of the document can become markup, a link or HTML.
std::string render_markdown(const document::Document& document);

}  // namespace foamscope::analysis
