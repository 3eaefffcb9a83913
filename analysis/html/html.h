#pragma once

#include <functional>
#include <string>

#include "analysis/diagnosis.h"
#include "analysis/render/document.h"

namespace foamscope::analysis {

/// One self-contained page with a tab for each role, which opens on that of `role`.
/// `full` is report_for's. Throws std::runtime_error if the program was built without its chart
/// library.
std::string render_html(const Diagnosis& diagnosis, Role role, bool full = false);

namespace html {

struct Charts;

/// The same page with any report, and any figures as markup, for each role.
std::string page_of(const Profile& profile, const Charts& charts, Role open,
                    const std::function<document::Document(Role)>& report_of,
                    const std::function<std::string(Role)>& figures_of);

}  // namespace html
}  // namespace foamscope::analysis
