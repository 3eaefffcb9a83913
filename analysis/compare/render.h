// The forms that a comparison takes.
#pragma once

#include <string>

#include "analysis/compare/comparison.h"
#include "analysis/render/document.h"

namespace foamscope::analysis::compare {

/// For a terminal, Markdown or the page.
document::Document document_of(const Comparison& comparison);

/// The outcome of the limit, in a sentence. There must be a limit.
std::string check_of(const Comparison& comparison);

std::string json_of(const Comparison& comparison);

/// One offline page. Throws std::runtime_error in a build without Chart.js.
std::string page_of(const Comparison& comparison);

}  // namespace foamscope::analysis::compare
