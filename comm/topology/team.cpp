#include "comm/topology/team.h"

#include <stdexcept>
#include <string_view>

namespace foamscope::topology {
namespace {

int checked_count(std::size_t count) {
    if (count >= (std::size_t{1} << 31U) / sizeof(int)) {
        throw std::length_error("more than 2 GiB would have to pass through one rank");
    }
    return static_cast<int>(count);
}

}  // namespace

Team::Team(MPI_Comm comm) : comm_(comm) {
    PMPI_Comm_rank(comm, &rank_);
    PMPI_Comm_size(comm, &size_);
}

int Team::least(int value) const {
    PMPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MIN, comm_);
    return value;
}

void Team::each_of(const std::function<void()>& action) const {
    SharedFailure::Text text{};
    int failed = size_;
    try {
        action();
    } catch (const std::exception& error) {
        const bool lacks_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
        std::string_view(lacks_memory ? "out of memory" : error.what())
            .copy(text.data(), text.size() - 1);
        failed = rank_;
    }
    failed = least(failed);
    if (failed < size_) {
        PMPI_Bcast(text.data(), sizeof text, MPI_CHAR, failed, comm_);
        throw SharedFailure(text);
    }
}

void Team::gather(std::span<const int> mine, Lists& all) const {
    int count = 0;
    std::vector<int> counts;
    std::vector<int> offsets;
    each([&] {
        count = checked_count(mine.size());
        counts.resize(static_cast<std::size_t>(size_));
    });
    // Open MPI 4.1's `han` gives wrong data from MPI_Gather under a cyclic placement.
    PMPI_Allgather(&count, 1, MPI_INT, counts.data(), 1, MPI_INT, comm_);
    each([&] {
        counts.resize(leads() ? counts.size() : 0);
        all = {};
        std::size_t total = 0;
        for (const int items : counts) {
            offsets.push_back(checked_count(total));
            all.ends.push_back(total += static_cast<std::size_t>(items));
        }
        all.items.resize(static_cast<std::size_t>(checked_count(total)));
    });
    PMPI_Gatherv(mine.data(), count, MPI_INT, all.items.data(), counts.data(), offsets.data(),
                 MPI_INT, 0, comm_);
}

void Team::scatter(const Lists& all, std::vector<int>& mine) const {
    std::vector<int> counts;
    std::vector<int> offsets;
    on_leader([&] {
        int begin = 0;
        for (const auto end : all.ends) {
            offsets.push_back(begin);
            begin = checked_count(end);
            counts.push_back(begin - offsets.back());
        }
    });
    int count = 0;
    PMPI_Scatter(counts.data(), 1, MPI_INT, &count, 1, MPI_INT, 0, comm_);
    each([&] { mine.resize(static_cast<std::size_t>(count)); });
    PMPI_Scatterv(all.items.data(), counts.data(), offsets.data(), MPI_INT, mine.data(), count,
                  MPI_INT, 0, comm_);
}

void Team::broadcast(std::vector<int>& items) const {
    std::uint64_t count = items.size();
    PMPI_Bcast(&count, 1, MPI_UINT64_T, 0, comm_);
    each([&] { items.resize(static_cast<std::size_t>(checked_count(count))); });
    PMPI_Bcast(items.data(), static_cast<int>(count), MPI_INT, 0, comm_);
}

}  // namespace foamscope::topology
