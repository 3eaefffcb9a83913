#include "cli/calibrate/memory.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <barrier>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <functional>

#include "cli/calibrate/rest.h"

namespace foamscope::calibrate {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t trial_count = 3;
// Each trial's rate, and then each one's share of time on a core. Both add up over the cores.
using Trials = std::array<double, 2 * trial_count>;

constexpr auto trial_length = std::chrono::milliseconds(80);
constexpr std::size_t chunk = 1U << 16U;

// a += s b, as in a Krylov solver. It writes only what it has read, so that the traffic is the
// same whether or not the processor fetches a line before writing to it.
class Stream {
public:
    explicit Stream(std::uint64_t bytes)
        : a_(std::max<std::size_t>(bytes / (2 * sizeof(double) * chunk), 1) * chunk, 1),
          b_(a_.size(), 2) {}

    double bytes_per_s() {
        const auto begin = Clock::now();
        auto now = begin;
        double bytes = 0;
        for (; now - begin < trial_length; now = Clock::now()) {
            double* a = a_.data() + next_;
            const double* b = b_.data() + next_;
            for (std::size_t index = 0; index < chunk; index += 2) {
                const double first = a[index] + 0.5 * b[index];
                const double second = a[index + 1] + 0.5 * b[index + 1];
                a[index] = first;
                a[index + 1] = second;
            }
            // Nothing reads the sums, and the compiler must not know that.
            asm volatile("" : : "r"(a) : "memory");
            next_ = (next_ + chunk) % a_.size();
            bytes += 3 * sizeof(double) * chunk;
        }
        return bytes / std::chrono::duration<double>(now - begin).count();
    }

private:
    std::vector<double> a_;
    std::vector<double> b_;
    std::size_t next_ = 0;
};

double thread_s() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

// With no bytes, it only keeps the others company.
Trials stream_trials(std::uint64_t bytes, const std::function<void()>& meet) {
    std::optional<Stream> stream;
    if (bytes > 0) {
        stream.emplace(bytes);
    }
    Trials trials{};
    for (std::size_t trial = 0; trial < trial_count; ++trial) {
        meet();
        if (stream) {
            const double begin_s = thread_s();
            trials[trial] = stream->bytes_per_s();
            trials[trial_count + trial] =
                (thread_s() - begin_s) / std::chrono::duration<double>(trial_length).count();
        }
    }
    meet();
    return trials;
}

void keep_best(const Trials& sums, std::uint32_t count, MemoryRates& result) {
    const auto* best = std::max_element(sums.data(), sums.data() + trial_count);
    result.rates.push_back({count, *best});
    result.was_disturbed |= best[trial_count] < 0.85 * count;
}

// The powers of two, three quarters, and all.
std::vector<std::uint32_t> counts_up_to(std::uint32_t most) {
    std::vector<std::uint32_t> counts{most, most - most / 4};
    for (std::uint32_t count = 1; count < most; count *= 2) {
        counts.push_back(count);
    }
    std::ranges::sort(counts);
    counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
    return counts;
}

std::uint64_t number_in(const std::filesystem::path& file, const std::string& label = {}) {
    std::ifstream in(file);
    for (std::string word; !label.empty() && in >> word && word != label;) {
    }
    std::uint64_t number = 0;
    return in >> number ? number : UINT64_MAX;
}

// A batch job or a container may have less than its host, at any level of its control group.
std::uint64_t free_bytes() {
    auto least = std::min(number_in("/proc/meminfo", "MemAvailable:"), UINT64_MAX / 1024) * 1024;
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        for (std::filesystem::path group = line.substr(line.rfind(':') + 1);;
             group = group.parent_path()) {
            least = std::min(
                {least, number_in("/sys/fs/cgroup" + group.string() + "/memory.max"),
                 number_in("/sys/fs/cgroup/memory" + group.string() + "/memory.limit_in_bytes")});
            if (!group.has_relative_path()) {
                break;
            }
        }
    }
    return least;
}

}  // namespace

std::uint64_t stream_bytes(std::uint64_t cache_bytes, std::uint32_t cores) {
    constexpr std::uint64_t for_each_core = 8U << 20U;
    constexpr std::uint64_t least = 256U << 20U;
    return std::min(std::max({6 * cache_bytes, for_each_core * cores, least}), free_bytes() / 4);
}

MemoryRates measure_with_ranks(MPI_Comm host, std::uint32_t most, std::uint64_t bytes) {
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(host, &rank);
    MPI_Comm_size(host, &size);
    MemoryRates rates;
    for (const auto count : counts_up_to(most)) {
        const bool works = std::int64_t{rank} * count % size < count;
        auto trials = stream_trials(works ? bytes / count : 0, [&] { rest_until_all(host); });
        MPI_Allreduce(MPI_IN_PLACE, trials.data(), trials.size(), MPI_DOUBLE, MPI_SUM, host);
        keep_best(trials, count, rates);
    }
    return rates;
}

MemoryRates measure_with_threads(const std::vector<std::uint32_t>& cpus, std::uint64_t bytes) {
    MemoryRates rates;
    for (const auto count : counts_up_to(static_cast<std::uint32_t>(cpus.size()))) {
        std::barrier<> meeting(count);
        std::vector<Trials> results(count);
        std::vector<std::thread> threads;
        threads.reserve(count);
        for (std::size_t index = 0; index < count; ++index) {
            threads.emplace_back([&, index] {
                std::array<cpu_set_t, 16> mask{};
                CPU_SET_S(cpus[index * cpus.size() / count], sizeof mask, mask.data());
                sched_setaffinity(0, sizeof mask, mask.data());
                results[index] = stream_trials(bytes / count, [&] { meeting.arrive_and_wait(); });
            });
        }
        Trials sums{};
        for (std::size_t index = 0; index < count; ++index) {
            threads[index].join();
            std::ranges::transform(sums, results[index], sums.begin(), std::plus{});
        }
        keep_best(sums, count, rates);
    }
    return rates;
}

}  // namespace foamscope::calibrate
