#include "cli/doctor/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "analysis/render/words.h"

namespace foamscope::doctor {
namespace {

namespace document = analysis::document;

constexpr std::array status_names{"ok", "note", "problem"};
constexpr std::array status_tones{document::Tone::plain, document::Tone::warning,
                                  document::Tone::bad};

void add_to(document::Document& page, const Checked& check) {
    const auto& [status, found, mend] = check.outcome;
    const auto index = static_cast<std::size_t>(status);
    page.parts.emplace_back(document::Heading{check.name + ": " + status_names.at(index)});
    page.parts.emplace_back(document::Paragraph{found, status_tones.at(index)});
    if (mend && mend->commands.empty()) {
        page.parts.emplace_back(document::Paragraph{mend->advice + ".", document::Tone::faint});
    } else if (mend) {
        analysis::Change change{mend->advice, ""};
        for (const auto& command : mend->commands) {
            change.text += (change.text.empty() ? "" : "\n") + command;
        }
        page.parts.emplace_back(change);
    }
}

Facts json_of(const Checked& check) {
    const auto& [status, found, mend] = check.outcome;
    return {
        {"name", check.name},
        {"status", status_names.at(static_cast<std::size_t>(status))},
        {"found", found},
        {"mend", mend ? Facts{{"advice", mend->advice}, {"commands", mend->commands}} : Facts()},
        {"facts", check.facts}};
}

}  // namespace

Report report_of(const std::vector<Checked>& checks) {
    Report report{{"foamscope " FOAMSCOPE_VERSION, {}}, "", false};
    auto list = Facts::array();
    std::vector<std::string> problems;
    std::size_t notes = 0;
    for (const auto& check : checks) {
        add_to(report.document, check);
        list.push_back(json_of(check));
        notes += check.outcome.status == Status::note ? 1 : 0;
        if (check.outcome.status == Status::problem) {
            problems.push_back(check.name);
        }
    }
    report.has_problem = !problems.empty();
    auto verdict = report.has_problem ? analysis::counted(problems.size(), "problem") + ": " +
                                            analysis::listed(problems) + "."
                                      : "No problem found.";
    if (notes > 0) {
        verdict += fmt::format(" {} on what is optional or was not tried.",
                               analysis::counted(notes, "note"));
    }
    report.document.parts.emplace_back(document::Heading{verdict});
    // Other programs' words need not be UTF-8.
    report.json = Facts{{"schema", 1},
                        {"foamscope", FOAMSCOPE_VERSION},
                        {"problems", problems.size()},
                        {"notes", notes},
                        {"checks", list}}
                      .dump(2, ' ', false, Facts::error_handler_t::replace) +
                  "\n";
    return report;
}

}  // namespace foamscope::doctor
