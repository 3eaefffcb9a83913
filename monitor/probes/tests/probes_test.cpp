// The real probes, on the thread that runs the tests. Work is measured in processor time, so a busy
// machine changes nothing.

#include "monitor/probes/probes.h"

#include <dlfcn.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <linux/perf_event.h>
#include <papi.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <cmath>
#include <csignal>
#include <filesystem>
#include <optional>
#include <thread>

#include "analysis/hotspots.h"
#include "monitor/probes/cpu_time.h"
#include "monitor/probes/event_set.h"
#include "monitor/probes/sample_timer.h"
#include "monitor/probes/tests/spin.h"

namespace foamscope::monitor {
namespace {

using format::Metric;
using format::ScopeKind;
using testing::HasSubstr;

const ProbeOptions fast_sampling{.counts = false, .events = {}, .sample_hz = 1000};
const std::string spin_component = "user:libspin.so";
volatile double sink = 1;
volatile std::sig_atomic_t programs_signals = 0;

// Its large frame is full of stale return addresses from whatever ran before.
[[gnu::noinline]] void spin_in_program(double seconds) {
    std::array<volatile char, 4096> unwritten;
    const auto end = cpu_time_ns() + static_cast<std::uint64_t>(seconds * 1e9);
    while (cpu_time_ns() < end) {
        for (int round = 0; round < 100'000; ++round) {
            sink = sink * 0.5 + 1;
        }
        unwritten[0] = 1;
    }
}

struct Loaded {
    std::string path = SPIN_LIBRARY;
    void* handle = dlopen(path.c_str(), RTLD_NOW);
    decltype(&spin_in_library) spin =
        reinterpret_cast<decltype(spin)>(dlsym(handle, "spin_in_library"));
};

std::vector<format::Cell> close_record(Probes& probes, std::uint64_t number) {
    std::vector<format::Cell> cells;
    probes.close_record(number, cells);
    return cells;
}

double value_of(const std::vector<format::Cell>& cells, format::ColumnKey key) {
    const auto found = std::ranges::find(cells, key, &format::Cell::key);
    return found == cells.end() ? 0 : static_cast<double>(found->value);
}

analysis::Hotspots hotspots_of(Probes& probes) {
    close_record(probes, 99);
    analysis::Hotspots hotspots;
    if (const auto content = probes.take_samples()) {
        add_samples(hotspots, 0, content(), [](std::uint64_t) { return true; });
    }
    return hotspots;
}

TEST(Scheduler, CountsSleepsAndMovesButNotTheirTime) {
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    Probes probes({.counts = false, .events = {}, .sample_hz = 0});
    spin_in_program(0.05);
    for (int sleep = 0; sleep < 20; ++sleep) {
        usleep(3000);
    }
    const auto cells = close_record(probes, 0);
    EXPECT_NEAR(value_of(cells, {Metric::cpu_ns}), 0.06e9, 0.01e9);
    EXPECT_NEAR(value_of(cells, {Metric::voluntary_switches}), 20, 4);
    if (CPU_COUNT(&allowed) < 2 || !probes.facts().contains("migrations")) {
        GTEST_SKIP() << "moving needs two processors, and /proc/thread-self/sched";
    }
    const auto move = [&] {
        cpu_set_t target;
        std::size_t cpu = 0;
        while (!CPU_ISSET(cpu, &allowed) || static_cast<int>(cpu) == sched_getcpu()) {
            ++cpu;
        }
        CPU_ZERO(&target);
        CPU_SET(cpu, &target);
        sched_setaffinity(0, sizeof target, &target);
    };
    move();
    close_record(probes, 1);
    for (int moves = 0; moves < 7; ++moves) {
        move();
    }
    EXPECT_EQ(value_of(close_record(probes, 2), {Metric::cpu_migrations}), 7);
    sched_setaffinity(0, sizeof allowed, &allowed);
}

// Asks the kernel itself, so that a fault of ours cannot pass for a missing permission.
bool can_count() {
    perf_event_attr event{};
    event.size = sizeof event;
    event.type = PERF_TYPE_SOFTWARE;
    event.exclude_kernel = 1;
    const auto descriptor = syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
    return close(static_cast<int>(descriptor)) == 0;
}

// AddressSanitizer's checks would touch pages of their own.
[[gnu::no_sanitize_address]] void touch_pages(char* memory, std::size_t pages, std::size_t page) {
    for (std::size_t index = 0; index < pages; ++index) {
        memory[index * page] = 1;
    }
}

TEST(Papi, CountsSoftwareEventsByPhase) {
    Probes probes({.events = {"perf::TASK-CLOCK", "NO_SUCH", "perf::PAGE-FAULTS"}, .sample_hz = 0});
    EXPECT_THAT(probes.warning(), HasSubstr("NO_SUCH"));
    if (!can_count()) {
        GTEST_SKIP() << probes.warning();
    }
    EXPECT_EQ(probes.facts()["counters"], "perf::TASK-CLOCK,perf::PAGE-FAULTS");
    constexpr std::size_t pages = 3000;
    const auto page = static_cast<std::size_t>(getpagesize());
    auto* memory = static_cast<char*>(
        mmap(nullptr, pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    madvise(memory, pages * page, MADV_NOHUGEPAGE);
    close_record(probes, 0);
    spin_in_program(0.05);
    probes.enter_phase(ScopeKind::write);
    touch_pages(memory, pages, page);
    const auto cells = close_record(probes, 1);
    munmap(memory, pages * page);
    const auto write = static_cast<std::uint32_t>(ScopeKind::write);
    EXPECT_NEAR(value_of(cells, {Metric::phase_counter, write, 1}), pages, 10);
    EXPECT_LT(value_of(cells, {Metric::phase_counter, 0, 1}), 10);
    // The task clock also runs while a hypervisor has taken the processor.
    EXPECT_GT(value_of(cells, {Metric::phase_counter, 0, 0}), 0.049e9);
    EXPECT_LT(value_of(cells, {Metric::phase_counter, 0, 0}),
              2 * value_of(cells, {Metric::cpu_ns}));
}

TEST(KernelEvents, CountAsAGroupFromTheirAddingOn) {
    const auto events = open_kernel_events();
    EXPECT_EQ(events->add("PAPI_TOT_CYC"), cause::unknown_processor);
    ASSERT_EQ(events->add("perf::task-clock").empty(), can_count());
    if (!can_count()) {
        GTEST_SKIP() << "the kernel forbids counting";
    }
    ASSERT_EQ(events->add("perf::MAJOR-FAULTS"), "");
    events->remove("perf::MAJOR-FAULTS");
    ASSERT_EQ(events->add("perf::PAGE-FAULTS"), "");
    const auto page = static_cast<std::size_t>(getpagesize());
    auto* memory = static_cast<char*>(
        mmap(nullptr, 100 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    madvise(memory, 100 * page, MADV_NOHUGEPAGE);
    std::fill_n(memory, 100 * page, 1);
    spin_in_program(0.01);
    munmap(memory, 100 * page);
    std::array<long long, 2> totals{};
    ASSERT_TRUE(events->read(totals));
    EXPECT_GT(totals[0], 9'000'000);
    EXPECT_THAT(totals[1], testing::AllOf(testing::Ge(100), testing::Lt(120)));
}

TEST(Papi, GetsOutOfTheWayOfTheProgramsOwn) {
    if (!can_count()) {
        GTEST_SKIP() << "the kernel forbids counting";
    }
    const ProbeOptions options{.events = {"perf::TASK-CLOCK"}, .sample_hz = 0};
    std::optional<Probes> probes(options);
    void* papi = dlopen(PAPI_LIBRARY, RTLD_NOW);
    const auto call = [papi](const char* name, auto... arguments) {
        return reinterpret_cast<int (*)(decltype(arguments)...)>(dlsym(papi, name))(arguments...);
    };
    EXPECT_EQ(call("PAPI_is_initialized"), 0);
    constexpr auto version = static_cast<int>(PAPI_VER_CURRENT);
    int set = -1;
    long long count = 0;
    ASSERT_EQ(call("PAPI_library_init", version), version);
    ASSERT_EQ(call("PAPI_create_eventset", &set), 0);
    // On a processor that it does not know, the program's PAPI has no counts to lose.
    const auto info = reinterpret_cast<decltype(&PAPI_get_component_info)>(
        dlsym(papi, "PAPI_get_component_info"));
    const bool works = info(call("PAPI_get_component_index", "perf_event"))->disabled == 0;
    ASSERT_EQ(call("PAPI_add_named_event", set, "perf::TASK-CLOCK") == 0, works);
    ASSERT_EQ(call("PAPI_start", set) == 0, works);
    spin_in_program(0.02);
    EXPECT_GT(value_of(close_record(*probes, 0), {Metric::phase_counter}), 0.019e9);
    probes.emplace(options);
    EXPECT_THAT(probes->warning(), HasSubstr("the program uses PAPI itself"));
    spin_in_program(0.02);
    EXPECT_EQ(call("PAPI_stop", set, &count) == 0, works);
    EXPECT_EQ(count > 39'000'000, works);
    reinterpret_cast<void (*)()>(dlsym(papi, "PAPI_shutdown"))();
    dlclose(papi);
}

TEST(Sampling, ChargesALibraryWithWhatItCallsEvenAfterItIsUnloaded) {
    Probes probes(fast_sampling);
    const Loaded library;
    close_record(probes, 0);
    for (int round = 0; round < 3; ++round) {
        library.spin(0.05);
        spin_in_program(0.15);
    }
    dlclose(library.handle);
    auto hotspots = hotspots_of(probes);
    // Each of the six changes may be off by a tick of the kernel.
    EXPECT_NEAR(hotspots.component_s[0][spin_component], 0.15, 0.035);
    EXPECT_NEAR(hotspots.component_s[0]["program"], 0.45, 0.04);
    const auto top = functions_of(hotspots, 1).at(0);
    EXPECT_EQ(top.library, "probes_test");
    EXPECT_EQ(top.function, "foamscope::monitor::spin_in_program");
}

TEST(Sampling, GivesNoNamesFromAFileThatWasReplaced) {
    const auto folder =
        std::filesystem::temp_directory_path() / ("spin" + std::to_string(getpid()));
    std::filesystem::create_directory(folder);
    std::filesystem::copy(SPIN_LIBRARY, folder);
    const Loaded library{folder / "libspin.so"};
    Probes probes(fast_sampling);
    library.spin(0.1);
    std::filesystem::remove(library.path);
    std::filesystem::copy_file("/proc/self/exe", library.path);
    auto hotspots = hotspots_of(probes);
    dlclose(library.handle);
    std::filesystem::remove_all(folder);
    EXPECT_GT(hotspots.component_s[0][spin_component], 0.07);
    for (const auto& row : functions_of(hotspots, 100)) {
        EXPECT_TRUE(row.library != "libspin.so" || row.function.empty()) << row.function;
    }
}

TEST(Sampling, InterruptsNoSystemCallOnEitherClock) {
    for (const bool user_time_only : {true, false}) {
        utsname system{};
        uname(&system);
        if (!user_time_only && !defers_cpu_timers(system.release)) {
            continue;
        }
        volatile int signals = 0;
        const SampleTimer timer(
            1'000'000, user_time_only,
            [](void* count, const mcontext_t&, std::uint32_t) {
                auto& seen = *static_cast<volatile int*>(count);
                seen = seen + 1;
                return 1U;
            },
            const_cast<int*>(&signals));
        // The call does much in the kernel before it sleeps, which is when a signal would break it.
        std::vector<pollfd> nothing(500, {-1, 0, 0});
        const timespec briefly{0, 1000};
        for (const auto end = cpu_time_ns() + 5 * second_ns; signals < 25 && cpu_time_ns() < end;) {
            ASSERT_EQ(ppoll(nothing.data(), nothing.size(), &briefly, nullptr), 0);
            for (int round = 0; round < 2000; ++round) {
                sink = sink * 0.5 + 1;
            }
        }
        EXPECT_GE(signals, 25);
    }
}

void count_signal(int /*number*/) { programs_signals = programs_signals + 1; }

TEST(Sampling, LeavesTheProgramsHandlerAlone) {
    programs_signals = 0;
    std::signal(SIGURG, count_signal);
    {
        Probes probes(fast_sampling);
        spin_in_program(0.03);
        EXPECT_THAT(probes.facts()["samples_cause"], HasSubstr("SIGURG"));
        EXPECT_EQ(programs_signals, 0);
    }
    std::signal(SIGURG, SIG_DFL);
    {
        const Probes probes(fast_sampling);
        std::signal(SIGURG, count_signal);
        spin_in_program(0.06);
        EXPECT_LE(programs_signals, 1);
    }
    EXPECT_EQ(std::signal(SIGURG, SIG_DFL), count_signal);
}

TEST(Sampling, RunsBesideAnotherProfilerAndFloatingPointTraps) {
    programs_signals = 0;
    std::signal(SIGPROF, count_signal);
    itimerval profiling{{0, 10'000}, {0, 10'000}};
    setitimer(ITIMER_PROF, &profiling, nullptr);
    Probes probes({.events = {}, .sample_hz = 1000});
    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
    spin_in_program(0.1);
    probes.enter_phase(ScopeKind::equation);
    close_record(probes, 0);
    EXPECT_EQ(fedisableexcept(FE_ALL_EXCEPT), FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
    profiling = {};
    setitimer(ITIMER_PROF, &profiling, nullptr);
    EXPECT_GE(programs_signals, 5);
    EXPECT_GE(hotspots_of(probes).samples, 5U);
}

TEST(Sampling, NeedsNoRoomOnACoroutinesStack) {
    // Less than a signal frame takes, between pages that cannot be touched.
    constexpr std::size_t room = 768;
    const auto page = static_cast<std::size_t>(getpagesize());
    auto* memory =
        static_cast<char*>(mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(memory + page, page, PROT_READ | PROT_WRITE);
    ucontext_t caller{};
    ucontext_t coroutine{};
    getcontext(&coroutine);
    coroutine.uc_stack = {memory + page, 0, room};
    coroutine.uc_link = &caller;
    // It calls nothing, since a sanitizer's wrappers would not fit either.
    static volatile std::sig_atomic_t has_spun = 0;
    has_spun = 0;
    makecontext(
        &coroutine,
        [] {
            while (has_spun == 0) {
            }
        },
        0);
    clockid_t clock{};
    pthread_getcpuclockid(pthread_self(), &clock);
    Probes probes(fast_sampling);
    std::thread timer([clock] {
        for (const auto end = cpu_time_ns(clock) + second_ns / 10; cpu_time_ns(clock) < end;) {
            usleep(1000);
        }
        has_spun = 1;
    });
    swapcontext(&caller, &coroutine);
    timer.join();
    munmap(memory, 3 * page);
    EXPECT_GE(hotspots_of(probes).samples, 5U);
}

TEST(Sampling, KeepsOffASmallSignalStack) {
    std::vector<char> memory(8192);
    stack_t stack{memory.data(), 0, memory.size()};
    ASSERT_EQ(sigaltstack(&stack, nullptr), 0);
    EXPECT_THAT(Probes(fast_sampling).facts()["samples_cause"], HasSubstr("too small"));
    stack.ss_flags = SS_DISABLE;
    sigaltstack(&stack, nullptr);
}

TEST(Probes, SurviveAChildThatRunsOnAndThenExecs) {
    std::optional<Probes> probes(ProbeOptions{.events = {"perf::TASK-CLOCK"}, .sample_hz = 1000});
    const pid_t child = fork();
    if (child == 0) {
        probes->enter_phase(ScopeKind::write);
        const bool is_silent = close_record(*probes, 0).empty();
        probes.reset();
        execlp("sh", "sh", "-c", is_silent ? "exit 7" : "exit 1", nullptr);
        _exit(1);
    }
    int status = 0;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(status, W_EXITCODE(7, 0));
    spin_in_program(0.06);
    EXPECT_EQ(value_of(close_record(*probes, 0), {Metric::phase_counter}) > 0.05e9, can_count());
    EXPECT_GE(hotspots_of(*probes).samples, 3U);
}

TEST(ProbesDeathTest, LetTheProgramExecOrExitWhileSampled) {
    EXPECT_EXIT(
        {
            const Probes probes(fast_sampling);
            sigset_t urgent;
            sigemptyset(&urgent);
            sigaddset(&urgent, SIGURG);
            sigprocmask(SIG_BLOCK, &urgent, nullptr);
            spin_in_program(0.03);  // A signal is now pending, and outlives its handler.
            execlp("sh", "sh", "-c", "exit 7", nullptr);
        },
        testing::ExitedWithCode(7), "");
    EXPECT_EXIT(
        {
            const Probes probes(fast_sampling);
            std::atexit([] { spin_in_program(0.03); });
            std::exit(8);
        },
        testing::ExitedWithCode(8), "");
}

}  // namespace
}  // namespace foamscope::monitor
