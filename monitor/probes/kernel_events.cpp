// Linux's generic events, under the names that PAPI gives them. PAPI counts nothing at all on a
// processor that is newer than its tables.

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <vector>

#include "monitor/probes/event_set.h"
#include "monitor/probes/phase_counters.h"

namespace foamscope::monitor {
namespace {

struct GenericEvent {
    const char* name;
    std::uint32_t type;
    std::uint64_t config;
};

constexpr std::array<GenericEvent, 10> generic_events{{
    {"perf::CYCLES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"perf::INSTRUCTIONS", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"perf::CACHE-REFERENCES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
    {"perf::CACHE-MISSES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    {"perf::BRANCHES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"perf::BRANCH-MISSES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {"perf::TASK-CLOCK", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
    {"perf::PAGE-FAULTS", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    {"perf::MINOR-FAULTS", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN},
    {"perf::MAJOR-FAULTS", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
}};

const GenericEvent* generic_event(const std::string& name) {
    const auto* found = std::ranges::find_if(generic_events, [&](const GenericEvent& event) {
        return strcasecmp(event.name, name.c_str()) == 0;
    });
    return found == generic_events.end() ? nullptr : found;
}

// One group, so that one system call reads them all.
class KernelEvents final : public EventSet {
public:
    ~KernelEvents() override { std::ranges::for_each(descriptors_, close); }

    std::string add(const std::string& name) override {
        const auto* event = generic_event(name);
        if (event == nullptr) {
            return cause::unknown_processor;
        }
        perf_event_attr request{};
        request.size = sizeof request;
        request.type = event->type;
        request.config = event->config;
        request.read_format = PERF_FORMAT_GROUP;
        request.exclude_kernel = request.exclude_hv = 1;
        // A pinned group is counted all the time or cannot be read, and is never multiplexed.
        request.pinned = descriptors_.empty() ? 1 : 0;
        descriptors_.reserve(descriptors_.size() + 1);
        const auto descriptor = syscall(SYS_perf_event_open, &request, 0, -1,
                                        descriptors_.empty() ? -1 : leader(), PERF_FLAG_FD_CLOEXEC);
        if (descriptor < 0) {
            return cause_of(errno);
        }
        descriptors_.push_back(static_cast<int>(descriptor));
        restart();
        if (std::array<long long, PhaseCounters::max_events> totals{}; !read(totals)) {
            remove(name);
            return cause::too_many;
        }
        return {};
    }

    void remove(const std::string& /*name*/) override {
        close(descriptors_.back());
        descriptors_.pop_back();
        restart();
    }

    bool read(std::span<long long> totals) noexcept override {
        std::array<long long, 1 + PhaseCounters::max_events> count_and_totals{};
        const auto count = descriptors_.size();
        const auto bytes = (1 + count) * sizeof(long long);
        if (count == 0 || count > totals.size() ||
            ::read(leader(), count_and_totals.data(), sizeof count_and_totals) !=
                static_cast<ssize_t>(bytes)) {
            return false;
        }
        std::copy_n(count_and_totals.begin() + 1, count, totals.begin());
        return true;
    }

private:
    [[nodiscard]] int leader() const { return descriptors_.front(); }

    // A change to a running group may take effect only at the next switch of tasks.
    void restart() const {
        if (!descriptors_.empty()) {
            ioctl(leader(), PERF_EVENT_IOC_DISABLE, 0);
            ioctl(leader(), PERF_EVENT_IOC_ENABLE, 0);
        }
    }

    [[nodiscard]] const char* cause_of(int error) const {
        if (error == EACCES || error == EPERM) {
            return cause::forbidden;
        }
        return error == EINVAL && !descriptors_.empty() ? cause::too_many : cause::no_such_counter;
    }

    std::vector<int> descriptors_;
};

}  // namespace

bool is_kernel_event(const std::string& name) { return generic_event(name) != nullptr; }

std::unique_ptr<EventSet> open_kernel_events() { return std::make_unique<KernelEvents>(); }

}  // namespace foamscope::monitor
