#include "analysis/live/screen.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <string_view>

namespace foamscope::analysis::live {
namespace {

// The second screen, no cursor and no wrapping; and the reverse.
constexpr std::string_view enter_codes = "\033[?1049h\033[?25l\033[?7l";
constexpr std::string_view leave_codes = "\033[0m\033[?7h\033[?25h\033[?1049l";

// Signal handlers use these, as they do the three functions that follow.
termios found_modes;
volatile std::sig_atomic_t has_changed_modes = 0;
volatile std::sig_atomic_t is_taken = 0;

void send_text(std::string_view text) {
    while (!text.empty()) {
        const auto written = write(STDOUT_FILENO, text.data(), text.size());
        if (written < 0 && errno != EINTR) {
            return;
        }
        text.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
    }
}

void take_terminal() {
    // A background job would be stopped for changing the modes.
    if (has_changed_modes == 0 && tcgetpgrp(STDIN_FILENO) == getpgrp() &&
        tcgetattr(STDIN_FILENO, &found_modes) == 0) {
        auto modes = found_modes;
        modes.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
        modes.c_cc[VMIN] = 1;
        modes.c_cc[VTIME] = 0;
        has_changed_modes = 1;
        tcsetattr(STDIN_FILENO, TCSANOW, &modes);
    }
    if (is_taken == 0) {
        is_taken = 1;
        send_text(enter_codes);
    }
}

void give_terminal_back() {
    if (is_taken != 0) {
        send_text(leave_codes);
        is_taken = 0;
    }
    if (has_changed_modes != 0) {
        tcsetattr(STDIN_FILENO, TCSANOW, &found_modes);
        has_changed_modes = 0;
    }
}

// Acting here, and not on a flag, makes Ctrl-C prompt while a large capture is being read.
void on_leaving_signal(int number) {
    const int saved_errno = errno;
    give_terminal_back();
    std::signal(number, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
    std::raise(number);
    // Only a suspension comes back.
    std::signal(number, on_leaving_signal);
    take_terminal();
    errno = saved_errno;
}

void on_waking_signal(int /*number*/) {}

constexpr std::array leaving_signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP};

void replace_handlers(void (*handler)(int)) {
    for (const int number : leaving_signals) {
        if (std::signal(number, handler) == SIG_IGN) {
            std::signal(number, SIG_IGN);
        }
    }
}

}  // namespace

bool Screen::is_possible() {
    const char* kind = std::getenv("TERM");
    return isatty(STDOUT_FILENO) == 1 && kind != nullptr && std::string_view(kind) != "dumb";
}

Screen::Screen() {
    // These arrive only inside wait(), so none is missed just before it.
    sigset_t waking;
    sigemptyset(&waking);
    for (const int number : {SIGWINCH, SIGCONT}) {
        sigaddset(&waking, number);
        std::signal(number, on_waking_signal);
    }
    pthread_sigmask(SIG_BLOCK, &waking, &old_mask_);
    replace_handlers(on_leaving_signal);
    take_terminal();
}

Screen::~Screen() {
    give_terminal_back();
    replace_handlers(SIG_DFL);
    pthread_sigmask(SIG_SETMASK, &old_mask_, nullptr);
}

Screen::Size Screen::size() {
    winsize size{};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0) {
        return {80, 24};
    }
    return {size.ws_col, size.ws_row};
}

void Screen::draw(const std::vector<std::string>& lines) {
    std::string frame;
    for (std::size_t row = 0; row < lines.size(); ++row) {
        frame += fmt::format("\033[{};1H\033[2K{}", row + 1, lines[row]);
    }
    send_text(frame);
}

Screen::Input Screen::wait(double seconds) {
    const auto nanoseconds = static_cast<long>(std::max(seconds, 0.0) * 1e9);
    const timespec timeout{nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
    pollfd keys{has_keys_ && has_changed_modes != 0 ? STDIN_FILENO : -1, POLLIN, 0};
    const int ready = ppoll(&keys, 1, &timeout, &old_mask_);
    if (ready == 0) {
        return Input::none;
    }
    if (ready < 0) {
        take_terminal();  // The job may have come to the foreground.
        return Input::redraw;
    }
    char key = 0;
    has_keys_ = read(STDIN_FILENO, &key, 1) == 1;
    return key == 'q' || key == 'Q' ? Input::quit : Input::redraw;
}

}  // namespace foamscope::analysis::live
