// Preloaded, it makes the monotonic clock that of another host: SKEW_OFFSET_S ahead and SKEW_DRIFT
// fast, both multiplied by SKEW_TIMES.
#include <dlfcn.h>

#include <cstdint>
#include <cstdlib>
#include <ctime>

namespace {

double setting(const char* name) {
    const char* text = std::getenv(name);
    return text == nullptr ? 0 : std::strtod(text, nullptr);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] int clock_gettime(clockid_t clock,
                                                            timespec* time) noexcept {
    static const auto real =
        reinterpret_cast<decltype(&clock_gettime)>(dlsym(RTLD_NEXT, "clock_gettime"));
    const int result = real(clock, time);
    if (result == 0 && clock == CLOCK_MONOTONIC) {
        constexpr std::int64_t second = 1'000'000'000;
        static const double offset_ns = setting("SKEW_TIMES") * setting("SKEW_OFFSET_S") * second;
        static const double drift = setting("SKEW_TIMES") * setting("SKEW_DRIFT");
        auto now = time->tv_sec * second + time->tv_nsec;
        static const auto start = now;
        now += static_cast<std::int64_t>(offset_ns + drift * static_cast<double>(now - start));
        *time = {now / second, now % second};
    }
    return result;
}
