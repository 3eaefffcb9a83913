#include "monitor/preload/meeting.h"

#include <sched.h>

#include <array>
#include <cerrno>
#include <functional>
#include <string_view>

#include "comm/intercept/clock.h"
#include "comm/intercept/tally.h"

namespace foamscope::preload {

void Meeting::arrange(bool is_wanted) {
    const auto hash = std::hash<std::string_view>()(program_invocation_short_name);
    const int program = is_wanted ? 1 + static_cast<int>(hash % 1'000'000'007U) : 0;
    std::array least{program, -program};
    PMPI_Allreduce(MPI_IN_PLACE, least.data(), least.size(), MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (least[0] != 0 && least[0] == -least[1]) {
        PMPI_Comm_dup(MPI_COMM_WORLD, &ranks_);
    }
}

bool Meeting::attend() {
    constexpr std::uint64_t patience_ns = 5'000'000'000;
    const intercept::Raised uncounted(intercept::tally.busy);
    has_attended_ = true;
    PMPI_Ibarrier(ranks_, &request_);
    int all_came = 0;
    for (const auto end = intercept::monotonic_ns() + patience_ns;
         all_came == 0 && intercept::monotonic_ns() < end; sched_yield()) {
        PMPI_Test(&request_, &all_came, MPI_STATUS_IGNORE);
    }
    return all_came != 0;
}

void Meeting::dissolve() {
    if (!is_arranged()) {
        return;
    }
    if (!has_attended_) {
        PMPI_Ibarrier(ranks_, &request_);
    }
    PMPI_Wait(&request_, MPI_STATUS_IGNORE);
    PMPI_Comm_free(&ranks_);
}

}  // namespace foamscope::preload
