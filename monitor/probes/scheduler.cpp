#include "monitor/probes/scheduler.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <string_view>
#include <utility>

#include "comm/intercept/clock.h"
#include "monitor/probes/cpu_time.h"

namespace foamscope::monitor {

SchedulerCounts::SchedulerCounts()
    : sched_file_(open("/proc/thread-self/sched", O_RDONLY | O_CLOEXEC)),
      totals_(read_totals()),
      migrations_(read_migrations()) {}

SchedulerCounts::~SchedulerCounts() {
    if (sched_file_ >= 0) {
        close(sched_file_);
    }
}

void SchedulerCounts::describe(format::Entries& facts) const {
    if (totals_) {
        facts["scheduler"] = "yes";
    }
    if (totals_ && migrations_) {
        facts["migrations"] = "yes";
    } else {
        facts["migrations_cause"] = "the kernel does not report them in /proc";
    }
}

std::optional<SchedulerCounts::Totals> SchedulerCounts::read_totals() {
    rusage usage{};
    if (getrusage(RUSAGE_THREAD, &usage) != 0) {
        return std::nullopt;
    }
    // The times in `usage` are only as fine as the kernel's tick.
    return Totals{cpu_time_ns(), static_cast<std::uint64_t>(usage.ru_nvcsw),
                  static_cast<std::uint64_t>(usage.ru_nivcsw)};
}

std::optional<std::uint64_t> SchedulerCounts::read_migrations() const {
    std::array<char, 1024> buffer{};
    const auto size = pread(sched_file_, buffer.data(), buffer.size(), 0);
    const std::string_view text(buffer.data(), size > 0 ? static_cast<std::size_t>(size) : 0);
    const auto digits = text.find_first_of("0123456789", text.find("\nse.nr_migrations"));
    if (digits == std::string_view::npos) {
        return std::nullopt;
    }
    std::uint64_t migrations = 0;
    std::from_chars(text.data() + digits, text.data() + text.size(), migrations);
    return migrations;
}

bool SchedulerCounts::has_stayed_on_its_only_cpu() {
    cpu_set_t allowed;
    const bool is_bound =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) == 1;
    const int before = std::exchange(only_cpu_, is_bound ? sched_getcpu() : -1);
    return only_cpu_ >= 0 && only_cpu_ == before;
}

void SchedulerCounts::close_record(std::vector<format::Cell>& cells) {
    using format::Metric;
    using intercept::elapsed;
    const auto now = read_totals();
    if (!totals_ || !now) {
        return;
    }
    const auto voluntary = elapsed(totals_->voluntary_switches, now->voluntary_switches);
    const auto involuntary = elapsed(totals_->involuntary_switches, now->involuntary_switches);
    cells.push_back({{Metric::cpu_ns}, elapsed(totals_->cpu_ns, now->cpu_ns)});
    cells.push_back({{Metric::voluntary_switches}, voluntary});
    cells.push_back({{Metric::involuntary_switches}, involuntary});
    totals_ = now;

    // The file costs ten times all the rest, and a thread moves only while it is switched out.
    if (migrations_ && voluntary + involuntary > 0 && !has_stayed_on_its_only_cpu()) {
        const auto migrations = read_migrations().value_or(*migrations_);
        cells.push_back({{Metric::cpu_migrations}, elapsed(*migrations_, migrations)});
        migrations_ = migrations;
    }
}

}  // namespace foamscope::monitor
