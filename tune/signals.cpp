#include "tune/signals.h"

#include <initializer_list>

namespace foamscope::tune {
namespace {

volatile std::sig_atomic_t noted_signal = 0;

}  // namespace

void note_signals() {
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
        struct sigaction action {};
        sigaction(number, nullptr, &action);
        if (action.sa_handler != SIG_IGN) {
            action.sa_handler = [](int signal) { noted_signal = signal; };
            action.sa_flags = SA_RESTART;
            sigaction(number, &action, nullptr);
        }
    }
}

bool is_interrupted() { return noted_signal != 0; }

void throw_if_interrupted() {
    if (is_interrupted()) {
        throw Interrupted{noted_signal};  // NOLINT(bugprone-std-exception-baseclass)
    }
}

Undisturbed::Undisturbed() {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before_);
}

Undisturbed::~Undisturbed() { sigprocmask(SIG_SETMASK, &before_, nullptr); }

}  // namespace foamscope::tune
