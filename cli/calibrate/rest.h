#pragma once

#include <mpi.h>

#include <chrono>
#include <thread>

namespace foamscope::calibrate {

/// A barrier that sleeps. MPI's own spins, and would disturb the ranks that are measuring.
inline void rest_until_all(MPI_Comm comm) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(comm, &request);
    for (int is_done = 0; is_done == 0; MPI_Test(&request, &is_done, MPI_STATUS_IGNORE)) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
}

}  // namespace foamscope::calibrate
