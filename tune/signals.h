// Ctrl-C and its kin, turned into an exception so that programs are stopped and copies removed.
#pragma once

#include <csignal>

namespace foamscope::tune {

/// Not a std::exception: nothing may take it for a trial's failure.
struct Interrupted {
    int signal = 0;
};

/// From now on, SIGINT, SIGTERM, SIGHUP and SIGPIPE are only noted, unless they are being ignored.
void note_signals();

[[nodiscard]] bool is_interrupted();
void throw_if_interrupted();

/// Holds back every signal that can be held, while it lives.
class Undisturbed {
public:
    Undisturbed();
    ~Undisturbed();
    Undisturbed(const Undisturbed&) = delete;
    Undisturbed& operator=(const Undisturbed&) = delete;

private:
    sigset_t before_{};
};

}  // namespace foamscope::tune
