// Where the ranks of an OpenFOAM program wait for each other before its first step. Nothing says
// that all ranks have a time loop, so none may wait for long.
#pragma once

#include <mpi.h>

namespace foamscope::preload {

class Meeting {
public:
    /// Collective over MPI_COMM_WORLD. There is one only if all ranks run the same program, and
    /// all want it.
    void arrange(bool is_wanted);
    [[nodiscard]] bool is_arranged() const { return ranks_ != MPI_COMM_NULL; }

    /// At most once. False if some rank has not come in 5 s.
    bool attend();

    /// Collective over MPI_COMM_WORLD.
    void dissolve();

private:
    MPI_Comm ranks_ = MPI_COMM_NULL;
    MPI_Request request_ = MPI_REQUEST_NULL;
    bool has_attended_ = false;
};

}  // namespace foamscope::preload
