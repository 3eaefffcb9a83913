#include "cli/progress_line.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>

namespace foamscope::cli {
namespace {

using namespace std::chrono_literals;

bool can_rewrite() {
    const char* term = std::getenv("TERM");
    return isatty(STDERR_FILENO) == 1 && (term == nullptr || term != std::string_view("dumb"));
}

}  // namespace

ProgressLine::ProgressLine()
    : rewrites_(can_rewrite()), pause_(rewrites_ ? 100ms : 1500ms), next_(Clock::now() + pause_) {}

analysis::Progress ProgressLine::callback() {
    return [this](std::string_view task, double done) { show(task, done); };
}

void ProgressLine::erase() {
    if (shown_length_ > 0) {
        std::cerr << "\r" + std::string(shown_length_, ' ') + "\r";
    }
    shown_length_ = 0;
}

void ProgressLine::show(std::string_view task, double done) {
    const auto now = Clock::now();
    if (now < next_ && (!rewrites_ || task == task_)) {
        return;
    }
    task_ = task;
    const int percent = done > 0 ? static_cast<int>(100 * std::min(done, 1.0)) : 0;
    auto line = "foamscope: " + task_ + ": " + std::to_string(percent) + "%";
    if (rewrites_) {
        shown_length_ = std::max(shown_length_, line.size());
        line.resize(shown_length_, ' ');
        std::cerr << "\r" + line;
    } else {
        std::cerr << line + "\n";
        // A log should not fill up with these.
        pause_ = std::min<Clock::duration>(pause_ * 3 / 2, 30s);
    }
    next_ = now + pause_;
}

}  // namespace foamscope::cli
