// The reports of a log. Each is the twin of a capture's.
#pragma once

#include "analysis/log/diagnosis.h"
#include "analysis/render/document.h"

namespace foamscope::analysis::logs {

document::Document report_for(Role role, const LogDiagnosis& found, bool full = false);
void add_steps(document::Document& document, const LogDiagnosis& found);
std::string render_json(const LogDiagnosis& found);
std::string render_html(const LogDiagnosis& found, Role role, bool full = false);

/// Which of the log's clocks its times are from, in a sentence.
std::string_view clock_note(const Log& log);

}  // namespace foamscope::analysis::logs
