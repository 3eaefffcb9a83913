#pragma once

#include "analysis/diagnosis.h"
#include "analysis/render/document.h"

namespace foamscope::analysis {

/// The report for one role. `full` lifts the limits on the length of its tables.
document::Document report_for(Role role, const Diagnosis& diagnosis, bool full = false);

/// Appends a table with a row for each step, in the role's words.
void add_steps(document::Document& document, Role role, const Diagnosis& diagnosis);

struct Cost;

namespace render {

class Report;

void write_for_engineer(Report& report);
void write_for_developer(Report& report);
void write_for_hpc(Report& report);

/// How the engineer's report begins: verdict, caveats and actions. Returns how many of those it
/// shows.
std::size_t add_plain_advice(Report& report);
std::string cost_sentence(const Cost& cost);

}  // namespace render
}  // namespace foamscope::analysis
