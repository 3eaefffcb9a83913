// OpenFOAM's mesh utilities, run in a scratch copy. All throw as run_tool().
#pragma once

#include "analysis/profile.h"
#include "tune/fields.h"
#include "tune/subject.h"

namespace foamscope::tune {

/// The field, in each of Subject::times, that gives each cell its subdomain's measured cost.
inline constexpr const char* cost_field = "foamScopeCost";

/// Chooses a method, and removes any weights that are in force after `settings`.
std::vector<Setting> even_decomposition(const Subject& subject,
                                        const std::vector<Setting>& settings,
                                        const std::string& method);

/// These two work on all of Subject::times.
void reconstruct(const Subject& subject, const std::filesystem::path& folder, double deadline_s);
void decompose(const Subject& subject, const std::filesystem::path& folder, double deadline_s);

/// At the start time, by region.
std::map<std::string, Centres> cell_centres(const Subject& subject, const Workspace& workspace,
                                            double deadline_s);

/// `from` with the change, in a new copy if that has a mesh step. `profile` is a trial of `from`;
/// for MeshStep::remap, its capture must still be in from's workspace.
Setup with_change(const Subject& subject, const Setup& from, Change change,
                  const analysis::Profile& profile, double deadline_s);

}  // namespace foamscope::tune
