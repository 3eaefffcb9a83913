// How the preloaded library tells the user of its own trouble.
#pragma once

#include <initializer_list>
#include <string>

namespace foamscope::preload {

void warn(const std::string& message);

/// For collective steps, in which no exception may leave a rank behind the others.
void warn_in_parts(std::initializer_list<const char*> parts) noexcept;

/// Who warns in a job of several programs, whose ranks cannot agree on it.
bool is_first_of_its_program();

}  // namespace foamscope::preload
