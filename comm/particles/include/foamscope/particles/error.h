#pragma once

#include <stdexcept>
#include <string>

namespace foamscope::particles {

/// Misuse that the compiler cannot see. An error inside MPI ends the job instead.
class Error : public std::runtime_error {
public:
    explicit Error(const std::string& cause)
        : std::runtime_error("foamscope::particles: " + cause) {}
};

}  // namespace foamscope::particles
