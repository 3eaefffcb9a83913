// The terminal on standard output, taken over for a view that is drawn again and again.
#pragma once

#include <csignal>
#include <string>
#include <vector>

namespace foamscope::analysis::live {

/// The terminal is put back by the destructor, and by any signal that ends or suspends the program
/// from outside. There can be only one of these.
class Screen {
public:
    struct Size {
        std::size_t columns = 0;
        std::size_t rows = 0;
    };

    enum class Input : std::uint8_t { none, redraw, quit };

    /// Whether standard output is a terminal that can be drawn on.
    static bool is_possible();

    Screen();
    ~Screen();
    Screen(const Screen&) = delete;
    Screen& operator=(const Screen&) = delete;

    static Size size();

    /// One for each row.
    static void draw(const std::vector<std::string>& lines);

    /// Returns early on a key, a resize, or the return from a suspension.
    Input wait(double seconds);

private:
    sigset_t old_mask_{};
    bool has_keys_ = true;
};

}  // namespace foamscope::analysis::live
