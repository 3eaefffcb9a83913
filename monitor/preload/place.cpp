#include "monitor/preload/place.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "format/location.h"
#include "monitor/core/process.h"
#include "monitor/preload/environment.h"

namespace foamscope::preload {

namespace fs = std::filesystem;

Place make_numbered_place(const fs::path& output) {
    Place place{monitor::unix_time_ns()};
    place.set_name(format::create_capture_directory(output, "0"));
    return place;
}

// Every rank comes to the same place alone: by the launcher's key for the job, and the
// directory's time of birth.
Place make_keyed_place(const fs::path& output) {
    const auto key = std::hash<std::string>()(
        variable("OMPI_MCA_orte_precondition_transports", "") + variable("PMIX_NAMESPACE", ""));
    const auto directory = output / ("job_" + std::to_string(key));
    fs::create_directories(directory);
    Place place{key >> 4U};
    struct statx status {};
    if (statx(AT_FDCWD, directory.c_str(), 0, STATX_BTIME, &status) == 0 &&
        (status.stx_mask & STATX_BTIME) != 0) {
        place.run_id = static_cast<std::uint64_t>(status.stx_btime.tv_sec) * 1'000'000'000U +
                       status.stx_btime.tv_nsec;
    }
    place.set_name(directory);
    return place;
}

}  // namespace foamscope::preload
