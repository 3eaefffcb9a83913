// The text report's tables that are shown on request. Each is empty if it has no rows.
#pragma once

#include <string>

#include "analysis/profile.h"

namespace foamscope::analysis {

std::string scope_table(const Profile& profile, double whole_s);
std::string size_table(const Profile& profile);
std::string peer_table(const Profile& profile);
std::string setup_tables(const Profile& profile);
std::string step_table(const Profile& profile);

}  // namespace foamscope::analysis
