#include "analysis/live/show.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <limits>
#include <thread>

#include "analysis/live/json_line.h"
#include "analysis/live/screen.h"
#include "analysis/live/view.h"
#include "analysis/live/watcher.h"

namespace foamscope::analysis::live {
namespace {

using Seconds = std::chrono::duration<double>;

template <typename Clock = std::chrono::system_clock>
double clock_s() {
    return Seconds(Clock::now().time_since_epoch()).count();
}

std::string stamped(const std::string& text) {
    return fmt::format("{:%H:%M:%S} {}", fmt::localtime(std::time(nullptr)), text);
}

void print_now(const std::string& text) {
    if (!(std::cout << text << std::flush)) {
        throw std::runtime_error("cannot write to standard output");
    }
}

void show_once(Watcher& watcher, Role role) {
    for (const auto& line :
         view_of(watcher.refresh(clock_s()), role, "", style_of_standard_output(),
                 std::numeric_limits<std::size_t>::max())) {
        print_now(line + "\n");
    }
}

void show_lines(Watcher& watcher, const WatchOptions& options) {
    Log log(options.role);
    for (;; std::this_thread::sleep_for(Seconds(options.interval_s))) {
        const double now_s = clock_s();
        const auto status = watcher.refresh(now_s);
        if (!options.json) {
            for (const auto& line : log.lines_for(status)) {
                print_now(stamped(line) + "\n");
            }
        } else if (status.has_changed) {
            print_now(json_line(status, now_s));
        }
        if (options.once || (has_ended(status.state) && !options.follow)) {
            return;
        }
    }
}

void draw_view(const Status& status, Role role, const std::string& notice) {
    const auto [columns, rows] = Screen::size();
    auto style = style_of_standard_output();
    style.table_width = std::max<std::size_t>(columns, 40);
    style.width = std::min<std::size_t>(style.table_width, 100);
    auto lines = view_of(status, role, notice, style, rows - 1);
    lines.resize(rows - 1);
    lines.emplace_back("q quits; foamscope report tells more");
    Screen::draw(lines);
}

void show_screen(Watcher& watcher, const WatchOptions& options) {
    using Steady = std::chrono::steady_clock;
    Screen screen;
    Screen::draw({"Reading..."});
    std::string notice;
    for (;;) {
        const auto status = watcher.refresh(clock_s());
        if (!status.events.empty()) {
            notice = stamped(status.events.back().text);
        }
        const double due_s = clock_s<Steady>() + options.interval_s;
        for (auto input = Screen::Input::redraw; input != Screen::Input::none;) {
            draw_view(status, options.role, notice);
            input = screen.wait(due_s - clock_s<Steady>());
            if (input == Screen::Input::quit) {
                return;
            }
        }
    }
}

}  // namespace

void show(const WatchOptions& options) {
    Watcher watcher(options.path, options.role);
    if (options.once && !options.json) {
        show_once(watcher, options.role);
    } else if (options.json || !Screen::is_possible()) {
        show_lines(watcher, options);
    } else {
        show_screen(watcher, options);
    }
}

}  // namespace foamscope::analysis::live
