// The calls that the benchmarks time.
#pragma once

#include <mpi.h>

#include <string>
#include <vector>

#include "comm/collectives/collectives.h"

namespace foamscope::collectives {

inline constexpr Native through_trees{bcast, reduce, allreduce, barrier};

/// From "bcast:BYTES", "sum:BYTES" (an allreduce of doubles), "count:BYTES" (one of integers),
/// "reduce:BYTES" (of integers) or "barrier:0".
class Workload {
public:
    explicit Workload(const std::string& text)
        : kind_(text.substr(0, text.find(':'))),
          call_(kind_ == "bcast"     ? Call::bcast
                : kind_ == "reduce"  ? Call::reduce
                : kind_ == "barrier" ? Call::barrier
                                     : Call::allreduce),
          type_(kind_ == "sum" ? MPI_DOUBLE : MPI_INT64_T),
          count_(std::stoi(text.substr(kind_.size() + 1)) / 8),
          in_(static_cast<std::size_t>(count_)),
          out_(in_.size()) {}

    [[nodiscard]] Call call() const { return call_; }
    [[nodiscard]] int bytes() const { return 8 * count_; }

    void run(const Native& with, int root, int repeats = 1) {
        for (; repeats > 0; --repeats) {
            switch (call_) {
            case Call::bcast:
                with.bcast(out_.data(), count_, type_, root, MPI_COMM_WORLD);
                break;
            case Call::reduce:
                with.reduce(in_.data(), out_.data(), count_, type_, MPI_SUM, root, MPI_COMM_WORLD);
                break;
            case Call::allreduce:
                with.allreduce(in_.data(), out_.data(), count_, type_, MPI_SUM, MPI_COMM_WORLD);
                break;
            case Call::barrier:
                with.barrier(MPI_COMM_WORLD);
            }
        }
    }

private:
    std::string kind_;
    Call call_;
    MPI_Datatype type_;
    int count_;
    std::vector<double> in_;
    std::vector<double> out_;
};

/// Seconds from the first rank's start of `action` to the last rank's end. All must share `clock`.
double time_on_all_ranks(auto clock, auto action) {
    PMPI_Barrier(MPI_COMM_WORLD);
    const double begin = clock();
    action();
    std::array<double, 2> ends{-begin, clock()};
    PMPI_Allreduce(MPI_IN_PLACE, ends.data(), 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return ends[0] + ends[1];
}

}  // namespace foamscope::collectives
