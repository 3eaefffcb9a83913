// What Linux tells about this process.
#pragma once

#include <cstdint>
#include <optional>

namespace foamscope::monitor {

/// Keeps /proc/self/statm open, so that a reading is one system call.
class ResidentMemory {
public:
    ResidentMemory();
    ~ResidentMemory();
    ResidentMemory(const ResidentMemory&) = delete;
    ResidentMemory& operator=(const ResidentMemory&) = delete;

    /// 0 if unknown.
    [[nodiscard]] std::uint64_t bytes() const;

private:
    int descriptor_;
};

/// The time since the process was created, good to a scheduler tick (10 ms).
std::optional<std::uint64_t> process_age_ns();

std::uint64_t unix_time_ns();

}  // namespace foamscope::monitor
