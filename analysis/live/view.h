// A Status in words: as one screen, or as the lines of a log.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "analysis/live/status.h"
#include "analysis/render/terminal.h"

namespace foamscope::analysis::live {

using analysis::name_of;
std::string_view name_of(State state);

/// At most `rows` lines: detail is given up until they fit. `notice` is what happened last.
std::vector<std::string> view_of(const Status& status, Role role, const std::string& notice,
                                 const TerminalStyle& style, std::size_t rows);

/// Says each thing once.
class Log {
public:
    explicit Log(Role role) : role_(role) {}

    /// What has changed since the call before, safe to print.
    std::vector<std::string> lines_for(const Status& status);

private:
    Role role_;
    std::optional<State> state_;
    std::string title_;
    std::string progress_;
    std::set<std::string> said_;
};

}  // namespace foamscope::analysis::live
