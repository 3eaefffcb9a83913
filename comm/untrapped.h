#pragma once

#include <cfenv>

namespace foamscope {

/// Switches floating-point traps off for a scope, and leaves the solver's flags as they were.
/// OpenFOAM turns the traps on, so one 0/0 in our code or a library's would end the run.
class Untrapped {
public:
    Untrapped() { std::feholdexcept(&saved_); }
    ~Untrapped() { std::fesetenv(&saved_); }
    Untrapped(const Untrapped&) = delete;
    Untrapped& operator=(const Untrapped&) = delete;

private:
    std::fenv_t saved_{};
};

}  // namespace foamscope
