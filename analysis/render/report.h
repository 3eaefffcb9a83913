// A Document while it is being written, and the parts that every role's has.
#pragma once

#include <limits>
#include <string>

#include "analysis/diagnosis.h"
#include "analysis/render/document.h"

namespace foamscope::analysis::render {

using document::Table;
using document::Tone;

/// A cell for what was not measured. A column that has nothing else is left out.
inline constexpr const char* unknown = "-";

class Report {
public:
    static constexpr std::size_t all_rows = std::numeric_limits<std::size_t>::max();

    Report(const Diagnosis& of, bool in_full);

    void heading(std::string text);
    /// Adds nothing for an empty text.
    void say(std::string text, Tone tone = Tone::plain);
    /// Adds nothing for a table without rows. Unless the report is full, at most `most` are shown.
    void table(std::string title, Table table, std::size_t most = all_rows);

    /// Of the mean rank's recorded time.
    [[nodiscard]] std::string share(double seconds) const;
    /// `title`, and "estimated" unless the whole run was traced.
    [[nodiscard]] std::string traced(const std::string& title) const;
    [[nodiscard]] bool is_parallel() const { return profile.rank_count > 1; }

    const Diagnosis& diagnosis;
    const Profile& profile;
    const std::optional<Waits>& waits;
    const bool full;
    document::Document document;
};

bool is_for(Role role, const std::vector<Role>& roles);

/// "simpleFoam on pitzDaily: `machine`, 20 steps, 12,225 cells".
std::string title_of(const Diagnosis& diagnosis, const std::string& machine);

/// What a reader must know before any figure: a generated capture, a selection, and gaps.
std::vector<std::string> caveats_of(const Profile& profile);

std::string origin_of(const Profile& profile);

void add_verdict(Report& report);

/// The finding's title, severity, gain and change. If `is_tight`, dictionaries take fewer lines.
document::Action action_of(const Diagnosis& diagnosis, const Finding& finding, bool is_tight);

void add_expert_caveats(Report& report);

/// How the experts' reports begin. False if there is nothing more to report.
bool add_opening(Report& report);

/// The role's findings with their evidence, and the others by name.
void add_findings(Report& report, Role role);

void add_ruled_out(Report& report, Role role, std::size_t most = Report::all_rows);

/// How much was traced and how that was extended, or why waiting is unknown.
void add_trace_note(Report& report);

void add_solver_settings(Report& report);

}  // namespace foamscope::analysis::render
