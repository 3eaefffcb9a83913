#include "cli/calibrate/links.h"

#include <algorithm>
#include <array>

#include "cli/calibrate/rest.h"

namespace foamscope::calibrate {
namespace {

constexpr int small_bytes = 8;
constexpr int largest_bytes = 1 << 20;
constexpr double batch_s = 0.02;

class PingPong {
public:
    PingPong(int partner, bool serves) : partner_(partner), serves_(serves) {}

    /// The median of some batches. Both ranks get the server's figure, and so decide alike.
    double one_way_s(int bytes) {
        batch(bytes, 1);
        const double trips = batch_s / (2 * batch(bytes, 2));
        std::array<double, 5> times{};
        for (auto& time : times) {
            time = batch(bytes, static_cast<int>(std::clamp(trips, 1.0, 20'000.0)));
        }
        std::ranges::sort(times);
        return times[times.size() / 2];
    }

    /// The size at which a slow link takes long enough to time, and no longer.
    int large_bytes() {
        int bytes = 1 << 14;
        while (bytes < largest_bytes && batch(bytes, 1) < batch_s / 2) {
            bytes *= 2;
        }
        return bytes;
    }

private:
    double batch(int bytes, int trips) {
        const double begin = MPI_Wtime();
        for (int leg = 0; leg < 2 * trips; ++leg) {
            if ((leg % 2 == 0) == serves_) {
                MPI_Send(buffer_.data(), bytes, MPI_BYTE, partner_, 0, MPI_COMM_WORLD);
            } else {
                MPI_Recv(buffer_.data(), bytes, MPI_BYTE, partner_, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
            }
        }
        const double own = std::max((MPI_Wtime() - begin) / (2 * trips), 1e-9);
        double other = 0;
        MPI_Sendrecv(&own, 1, MPI_DOUBLE, partner_, 1, &other, 1, MPI_DOUBLE, partner_, 1,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        return serves_ ? own : other;
    }

    int partner_;
    bool serves_;
    std::vector<char> buffer_ = std::vector<char>(largest_bytes, 1);
};

std::uint32_t most_hosts(const mapping::Machine& machine, const mapping::Level& level) {
    std::uint32_t most = 1;
    std::uint32_t hosts = 1;
    for (std::uint32_t slot = 1; slot < machine.size(); ++slot) {
        hosts += machine.slots[slot].host != machine.slots[slot - 1].host ? 1 : 0;
        hosts = level.group[slot] == level.group[slot - 1] ? hosts : 1;
        most = std::max(most, hosts);
    }
    return most;
}

}  // namespace

std::vector<analysis::Link> measure_links(const topology::Layout& layout, int rank) {
    const auto& machine = layout.machine;
    const auto rank_in = [&](std::uint32_t slot) {
        return static_cast<int>(std::ranges::find(layout.placement, slot) -
                                layout.placement.begin());
    };
    std::vector<analysis::Link> links;
    for (std::size_t level = 0; level < machine.levels.size(); ++level) {
        std::uint32_t slot = 1;
        while (slot < machine.size() && machine.level_between(slot - 1, slot) != level) {
            ++slot;
        }
        if (slot == machine.size()) {
            continue;
        }
        const int server = rank_in(slot - 1);
        const int partner = rank_in(slot);
        std::array<double, 2> figures{};
        if (rank == server || rank == partner) {
            PingPong game(rank == server ? partner : server, rank == server);
            const double latency_s = game.one_way_s(small_bytes);
            const int bytes = game.large_bytes();
            const double large_s = game.one_way_s(bytes);
            figures = {latency_s, bytes / std::max(large_s - latency_s, large_s / 2)};
        }
        rest_until_all(MPI_COMM_WORLD);
        MPI_Bcast(figures.data(), 2, MPI_DOUBLE, server, MPI_COMM_WORLD);
        links.push_back({machine.levels[level].name, most_hosts(machine, machine.levels[level]),
                         figures[0], figures[1]});
    }
    return links;
}

}  // namespace foamscope::calibrate
