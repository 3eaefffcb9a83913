#include "comm/transport/calibration.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <memory>
#include <new>

#include "comm/transport/thresholds.h"

namespace foamscope::transport {
namespace {

using Clock = std::chrono::steady_clock;
using Sizes = ByEngine<std::uint64_t>;

constexpr int least_bytes = 8 << 10;
constexpr std::size_t size_count = 9;
constexpr int most_bytes = least_bytes << (size_count - 1);
// The first round faults the pages in and fills the caches of regions, and is not counted.
constexpr std::size_t rounds = 5;
// On a crowded host the times would mean little anyway.
constexpr auto patience = std::chrono::milliseconds(500);

void use_sizes(Status& status, const Thresholds& sizes) {
    std::ranges::copy(sizes.engines, status.min_bytes.begin());
    status.two_copies_from = sizes.two_copies;
}

// The two ranks that measure.
class Pair {
public:
    Pair(Status& status, MPI_Comm host, int other, char* buffers)
        : status_(status), host_(host), other_(other), out_(buffers), in_(buffers + most_bytes) {}

    // There and back, and then both ways at once: what uses an idle sender's core in the first
    // may cost a busy one's in the second.
    std::uint64_t time_ns(const Thresholds& sizes, int bytes) {
        use_sizes(status_, sizes);
        const auto by_turns_ns = with_fresh_data_ns(bytes, [&] {
            for (const bool receives : {other_ == 0, other_ != 0}) {
                if (receives) {
                    PMPI_Recv(in_, bytes, MPI_BYTE, other_, 0, host_, MPI_STATUS_IGNORE);
                } else {
                    PMPI_Send(out_, bytes, MPI_BYTE, other_, 0, host_);
                }
            }
        });
        return by_turns_ns + with_fresh_data_ns(bytes, [&] {
                   PMPI_Sendrecv(out_, bytes, MPI_BYTE, other_, 0, in_, bytes, MPI_BYTE, other_, 0,
                                 host_, MPI_STATUS_IGNORE);
               });
    }

    bool both(bool holds) {
        bool others = false;
        PMPI_Sendrecv(&holds, 1, MPI_C_BOOL, other_, 0, &others, 1, MPI_C_BOOL, other_, 0, host_,
                      MPI_STATUS_IGNORE);
        return holds && others;
    }

private:
    template <typename Transfer>
    std::uint64_t with_fresh_data_ns(int bytes, Transfer transfer) {
        std::memset(out_, ++filling_, static_cast<std::size_t>(bytes));
        both(true);
        const auto begin = Clock::now();
        transfer();
        return static_cast<std::uint64_t>(std::chrono::nanoseconds(Clock::now() - begin).count());
    }

    Status& status_;
    MPI_Comm host_;
    int other_;
    char* out_;
    char* in_;
    unsigned char filling_ = 0;
};

// Each is the least of its rounds.
void time_round(Pair& pair, const Sizes& usable, std::span<Timing> timings) {
    int bytes = least_bytes;
    for (auto& timing : timings) {
        timing.bytes = static_cast<std::uint64_t>(bytes);
        timing.native = std::min(timing.native, pair.time_ns({}, bytes));
        timing.two_copies = std::min(timing.two_copies, pair.time_ns({.two_copies = 0}, bytes));
        for (std::size_t engine = 0; engine < usable.size(); ++engine) {
            if (usable[engine] != never) {
                Thresholds only;
                only.engines[engine] = 0;
                timing.engines[engine] =
                    std::min(timing.engines[engine], pair.time_ns(only, bytes));
            }
        }
        bytes *= 2;
    }
}

std::optional<Thresholds> measure(Status& status, MPI_Comm host, int other, const Sizes& usable) {
    const std::unique_ptr<char[]> buffers(new (std::nothrow) char[2 * std::size_t{most_bytes}]);
    Pair pair(status, host, other, buffers.get());
    const auto deadline = Clock::now() + patience;
    std::array<Timing, size_count> timings;
    std::size_t round = 0;
    for (; round < rounds && pair.both(buffers && Clock::now() < deadline); ++round) {
        if (round <= 1) {
            timings.fill({.native = never});
        }
        time_round(pair, usable, timings);
    }
    return round == rounds ? std::optional(thresholds_from(timings)) : std::nullopt;
}

}  // namespace

void calibrate(Status& status, MPI_Comm host) noexcept {
    Thresholds own{.two_copies = status.two_copies_from};
    std::ranges::copy(status.min_bytes, own.engines.begin());
    Sizes usable{};
    PMPI_Allreduce(own.engines.data(), usable.data(), usable.size(), MPI_UINT64_T, MPI_MAX, host);
    if (std::ranges::count(usable, never) == std::ssize(usable)) {
        return;
    }
    int rank = 0;
    int count = 0;
    PMPI_Comm_rank(host, &rank);
    PMPI_Comm_size(host, &count);
    // Likely the farthest apart. Two copies can win where cores share a cache, and lose by half
    // where they do not.
    const int last = count - 1;
    const bool measures = last > 0 && (rank == 0 || rank == last);
    auto measured = measures ? measure(status, host, last - rank, usable) : std::nullopt;
    PMPI_Bcast(&measured, sizeof measured, MPI_BYTE, 0, host);
    use_sizes(status, measured.value_or(own));
    status.is_measured = measured.has_value();
}

}  // namespace foamscope::transport
