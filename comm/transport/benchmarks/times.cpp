// usage: transport_times SECONDS WORKLOAD:BYTES...
// Repeats each workload for about that long, and prints the median time of one, and that of a cache
// line's way between the first two ranks before and after, all in seconds. It is plain MPI, and
// knows nothing of the transport.
#include <mpi.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <functional>
#include <numeric>
#include <random>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

int rank = 0;
int ranks = 0;

// Only `timed` counts. Without the others, it is repeated in batches.
struct Workload {
    std::function<void()> timed;
    std::function<void()> before = nullptr;
    std::function<void()> after = nullptr;
    int transfers = 1;
};

struct Buffers {
    explicit Buffers(std::size_t size) : out(size, 1), in(size, 0), bytes(static_cast<int>(size)) {}

    std::vector<unsigned char> out;
    std::vector<unsigned char> in;
    int bytes;
};

void there_and_back(Buffers& buffers) {
    const int other = rank ^ 1;
    for (const int turn : {0, 1}) {
        if (rank % 2 == turn) {
            MPI_Send(buffers.out.data(), buffers.bytes, MPI_BYTE, other, 0, MPI_COMM_WORLD);
        } else {
            MPI_Recv(buffers.in.data(), buffers.bytes, MPI_BYTE, other, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        }
    }
}

// As a program does, it writes what it sends and reads what it gets.
Workload with_fresh_data(Buffers& buffers, std::function<void()> timed, int transfers = 1) {
    return {
        std::move(timed),
        [&] { std::ranges::fill(buffers.out, static_cast<unsigned char>(buffers.out[0] + 1)); },
        [&] {
            if (std::memcmp(buffers.in.data(), buffers.in.data() + 1, buffers.in.size() - 1) != 0) {
                throw std::runtime_error("a message has arrived damaged");
            }
        },
        transfers};
}

// Ranks keys as NPB's IS does: into buckets, to the buckets' owners, and then by counting.
class BucketSort {
public:
    explicit BucketSort(std::size_t bytes)
        : keys_(bytes / sizeof(int)), sorted_(keys_.size()), mine_(2 * keys_.size() + 1024) {
        std::mt19937 random(static_cast<unsigned>(rank));
        std::ranges::generate(keys_, [&] {
            return static_cast<int>(
                (random() % limit + random() % limit + random() % limit + random() % limit) / 4);
        });
    }

    void operator()() {
        std::vector<int> sizes(buckets);
        for (const int key : keys_) {
            ++sizes[bucket_of(key)];
        }
        std::vector<int> next(buckets);
        std::exclusive_scan(sizes.begin(), sizes.end(), next.begin(), 0);
        for (const int key : keys_) {
            sorted_[static_cast<std::size_t>(next[bucket_of(key)]++)] = key;
        }
        const auto got = send_to_owners(sizes);
        std::vector<int> counts(limit);
        for (const int key : std::span(mine_).first(got)) {
            ++counts[static_cast<std::size_t>(key)];
        }
        std::inclusive_scan(counts.begin(), counts.end(), counts.begin());
        if (static_cast<std::size_t>(counts.back()) != got) {
            throw std::runtime_error("keys were lost");
        }
    }

private:
    static constexpr std::size_t limit = 1 << 19;
    static constexpr std::size_t buckets = 1024;

    static std::size_t bucket_of(int key) {
        return static_cast<std::size_t>(key) / (limit / buckets);
    }

    std::size_t send_to_owners(const std::vector<int>& sizes) {
        auto totals = sizes;
        MPI_Allreduce(MPI_IN_PLACE, totals.data(), buckets, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        const auto count = static_cast<std::size_t>(ranks);
        std::vector<int> out(count);
        std::size_t so_far = 0;
        for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
            out[std::min(so_far / keys_.size(), count - 1)] += sizes[bucket];
            so_far += static_cast<std::size_t>(totals[bucket]);
        }
        std::vector<int> in(count);
        std::vector<int> out_at(count);
        std::vector<int> in_at(count);
        MPI_Alltoall(out.data(), 1, MPI_INT, in.data(), 1, MPI_INT, MPI_COMM_WORLD);
        std::exclusive_scan(out.begin(), out.end(), out_at.begin(), 0);
        std::exclusive_scan(in.begin(), in.end(), in_at.begin(), 0);
        const auto got = static_cast<std::size_t>(std::reduce(in.begin(), in.end()));
        mine_.resize(std::max(mine_.size(), got));
        MPI_Alltoallv(sorted_.data(), out.data(), out_at.data(), MPI_INT, mine_.data(), in.data(),
                      in_at.data(), MPI_INT, MPI_COMM_WORLD);
        return got;
    }

    std::vector<int> keys_;
    std::vector<int> sorted_;
    std::vector<int> mine_;
};

Workload workload_named(const std::string& name, Buffers& b) {
    if (name == "ping-pong") {
        return {.timed = [&] { there_and_back(b); }, .transfers = 2};
    }
    if (name == "fresh") {
        return with_fresh_data(
            b, [&] { there_and_back(b); }, 2);
    }
    if (name == "exchange") {
        return with_fresh_data(b, [&] {
            MPI_Sendrecv(b.out.data(), b.bytes, MPI_BYTE, rank ^ 1, 0, b.in.data(), b.bytes,
                         MPI_BYTE, rank ^ 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        });
    }
    if (name == "broadcast") {
        return with_fresh_data(b, [&] {
            MPI_Bcast((rank == 0 ? b.out : b.in).data(), b.bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
        });
    }
    if (name == "all-to-all") {
        return with_fresh_data(b, [&] {
            MPI_Alltoall(b.out.data(), b.bytes / ranks, MPI_BYTE, b.in.data(), b.bytes / ranks,
                         MPI_BYTE, MPI_COMM_WORLD);
        });
    }
    if (name == "sort") {
        return {BucketSort(b.out.size())};
    }
    if (name == "memcpy") {
        return {[&] {
            if (rank == 0) {
                std::memcpy(b.in.data(), b.out.data(), b.out.size());
            }
        }};
    }
    throw std::runtime_error("no workload is named " + name);
}

// The slowest rank's time.
double time_batch(const Workload& workload, int repeats) {
    if (workload.before) {
        workload.before();
    }
    MPI_Barrier(MPI_COMM_WORLD);
    const double begin = MPI_Wtime();
    for (int repeat = 0; repeat < repeats; ++repeat) {
        workload.timed();
    }
    double seconds = MPI_Wtime() - begin;
    if (workload.after) {
        workload.after();
    }
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
}

double median_seconds(const Workload& workload, double budget) {
    time_batch(workload, 1);
    const double once = time_batch(workload, 1);
    const int repeats = workload.before ? 1 : std::clamp(static_cast<int>(2e-4 / once), 1, 1000);
    std::vector<double> times;
    double spent = 0;
    while (spent < budget || times.size() < 5) {
        spent += times.emplace_back(time_batch(workload, repeats));
    }
    std::ranges::sort(times);
    return times[times.size() / 2] / repeats / workload.transfers;
}

// A hypervisor may move the ranks' cores nearer or farther apart at any time. This shows it.
class Distance {
public:
    Distance() {
        MPI_Win_allocate_shared(rank == 0 ? sizeof *turn_ : 0, 1, MPI_INFO_NULL, MPI_COMM_WORLD,
                                static_cast<void*>(&turn_), &window_);
        MPI_Aint size = 0;
        int unit = 0;
        MPI_Win_shared_query(window_, 0, &size, &unit, static_cast<void*>(&turn_));
    }
    Distance(const Distance&) = delete;
    Distance& operator=(const Distance&) = delete;
    ~Distance() { MPI_Win_free(&window_); }

    double seconds() {
        constexpr int turns = 200;
        const auto take_turns = [&] {
            for (int turn = rank; rank < 2 && turn < turns; turn += 2) {
                while (turn_->load() != turn) {
                }
                turn_->store(turn + 1);
            }
        };
        return median_seconds({take_turns, [&] { turn_->store(0); }, nullptr, turns}, 0);
    }

private:
    std::atomic<int>* turn_ = nullptr;
    MPI_Win window_ = MPI_WIN_NULL;
};

void time_each(std::span<char*> tasks, double budget) {
    Distance distance;
    for (const std::string task : tasks) {
        const auto colon = task.find(':');
        Buffers buffers(std::stoul(task.substr(colon + 1)));
        const auto workload = workload_named(task.substr(0, colon), buffers);
        const auto before = distance.seconds();
        const auto seconds = median_seconds(workload, budget);
        const auto after = distance.seconds();
        if (rank == 0) {
            std::printf("%s %.6e %.3e %.3e\n", task.c_str(), seconds, before, after);
        }
    }
}

}  // namespace

int main(int argc, char** argv) try {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (argc < 3 || ranks % 2 != 0) {
        throw std::runtime_error("it needs an even number of ranks, SECONDS and WORKLOAD:BYTES");
    }
    time_each({argv + 2, argv + argc}, std::stod(argv[1]));
    MPI_Finalize();
} catch (const std::exception& error) {
    std::fprintf(stderr, "transport_times: %s\n", error.what());
    return 2;
}
