#pragma once

#include <chrono>
#include <string>

#include "analysis/progress.h"

namespace foamscope::cli {

/// Shows progress on standard error: on a terminal as one line that is rewritten and then erased,
/// elsewhere as an occasional plain line, once the command has taken a while.
class ProgressLine {
public:
    ProgressLine();
    ~ProgressLine() { erase(); }
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;

    /// Valid while this object lives.
    analysis::Progress callback();

    /// Call it before printing anything else.
    void erase();

private:
    using Clock = std::chrono::steady_clock;

    void show(std::string_view task, double done);

    bool rewrites_;
    Clock::duration pause_;
    Clock::time_point next_;
    std::string task_;
    std::size_t shown_length_ = 0;
};

}  // namespace foamscope::cli
