#include "monitor/core/process.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <ctime>
#include <fstream>
#include <sstream>

namespace foamscope::monitor {

ResidentMemory::ResidentMemory() : descriptor_(open("/proc/self/statm", O_RDONLY | O_CLOEXEC)) {}

ResidentMemory::~ResidentMemory() {
    if (descriptor_ >= 0) {
        close(descriptor_);
    }
}

std::uint64_t ResidentMemory::bytes() const {
    std::array<char, 128> text{};
    const char* begin = text.data();
    const char* end = begin + std::max<ssize_t>(pread(descriptor_, text.data(), text.size(), 0), 0);
    std::uint64_t pages = 0;
    if (const char* space = std::find(begin, end, ' '); space != end) {
        std::from_chars(space + 1, end, pages);
    }
    return pages * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

std::optional<std::uint64_t> process_age_ns() {
    std::string line;
    std::getline(std::ifstream("/proc/self/stat"), line);
    // The start time is field 22. Field 2, the name, may itself hold spaces and brackets.
    std::istringstream fields(line.substr(line.rfind(')') + 1));
    std::string skipped;
    for (int field = 3; field < 22; ++field) {
        fields >> skipped;
    }
    std::int64_t start_ticks = 0;
    timespec uptime{};
    if (!(fields >> start_ticks) || start_ticks == 0 ||
        clock_gettime(CLOCK_BOOTTIME, &uptime) != 0) {
        return std::nullopt;
    }
    constexpr std::int64_t second = 1'000'000'000;
    const auto age =
        uptime.tv_sec * second + uptime.tv_nsec - start_ticks * (second / sysconf(_SC_CLK_TCK));
    return age < 0 ? std::nullopt : std::optional(static_cast<std::uint64_t>(age));
}

std::uint64_t unix_time_ns() {
    const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
    return static_cast<std::uint64_t>(now.count());
}

}  // namespace foamscope::monitor
