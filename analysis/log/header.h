// The lines that a program prints before it begins its work.
#pragma once

#include "analysis/log/log.h"
#include "analysis/log/syntax.h"

namespace foamscope::analysis::logs {

class HeaderReader {
public:
    void add(const line::Header& entry);
    /// A line of no known kind, before the first step.
    void add(std::string_view text);

    LoggedRun run;

private:
    void add_hosts(std::string_view text);

    bool lists_hosts_ = false;
};

}  // namespace foamscope::analysis::logs
