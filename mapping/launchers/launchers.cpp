#include "mapping/launchers/launchers.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace foamscope::mapping {
namespace {

constexpr std::array<Launcher, 5> all_launchers{{
    {"openmpi4", "Open MPI 4", "foamScope.rankfile", launch_open_mpi_4},
    {"openmpi5", "Open MPI 5", "foamScope.rankfile", launch_open_mpi_5},
    {"hydra", "Hydra (MPICH)", "foamScope.machinefile", launch_hydra},
    {"slurm", "Slurm", "foamScope.hostfile", launch_slurm},
    {"cray", "Cray MPICH", "MPICH_RANK_ORDER", launch_cray},
}};

int first_number(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_of("0123456789"), text.size()));
    int number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

std::string_view name_for(std::string_view mpi) {
    const auto has = [&](std::string_view word) { return mpi.find(word) != std::string::npos; };
    if (has("Open MPI") || has("OpenRTE")) {
        return first_number(mpi) >= 5 ? "openmpi5" : "openmpi4";
    }
    if (has("CRAY")) {
        return "cray";
    }
    return has("MPICH") || has("MVAPICH") || has("HYDRA") ? "hydra" : "";
}

}  // namespace

std::span<const Launcher> launchers() { return all_launchers; }

const Launcher* launcher_for(std::string_view mpi) {
    const auto* found = std::ranges::find(all_launchers, name_for(mpi), &Launcher::name);
    return found == all_launchers.end() ? nullptr : found;
}

}  // namespace foamscope::mapping
