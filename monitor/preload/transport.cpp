#include "monitor/preload/transport.h"

#include <dlfcn.h>
#include <mpi.h>

#include <climits>
#include <cstdlib>

#include "comm/intercept/mpi_hooks.h"
#include "comm/transport/calibration.h"
#include "comm/transport/loaded.h"
#include "monitor/preload/environment.h"
#include "monitor/preload/loading.h"
#include "monitor/preload/warning.h"

namespace foamscope::preload {
namespace {

using transport::Status;

// Stands in for the component's own if that cannot be loaded.
Status& stand_in() {
    static Status status;
    return status;
}

std::optional<std::string> setting(const char* variable) {
    const char* value = std::getenv(variable);
    return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

std::optional<transport::Mode> transport_asked_for() {
    const char* name = std::getenv(transport_variable);
    return name == nullptr ? std::nullopt : transport::mode_named(name);
}

// A component that is named in the btl setting and cannot be loaded would end the program.
std::string obstacle_to_loading(const std::filesystem::path& folder) {
    const auto mpi = intercept::mpi_library_version();
    if (!mpi.starts_with("Open MPI v4.1.")) {
        return "it needs Open MPI 4.1, and this is " + mpi;
    }
    const auto component = folder / transport::component_file;
    if (!std::filesystem::exists(component)) {
        return "this foamscope was built without Open MPI's internal headers";
    }
    if (folder.string().find(':') != std::string::npos) {
        return "Open MPI cannot search " + folder.string() + ", which has a colon";
    }
    if (setting("OMPI_MCA_mca_base_component_disable_dlopen").value_or("0") != "0") {
        return "Open MPI is set to load no components";
    }
    return dlopen(component.c_str(), RTLD_NOW) == nullptr ? dlerror() : "";
}

void calibrate_each_host(Status& status) {
    MPI_Comm host = MPI_COMM_NULL;
    PMPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    transport::calibrate(status, host);
    PMPI_Comm_free(&host);
}

}  // namespace

TransportSettings::TransportSettings() noexcept {
    try {
        const auto mode = transport_asked_for();
        if (mode) {
            set("OMPI_MCA_btl_foamscope_engine", std::string(name_of(*mode)));
        }
        if (mode && mode != transport::Mode::native) {
            ask_for_component();
        }
    } catch (const std::exception& error) {
        set_shortfall(stand_in(), error.what());
    }
}

void TransportSettings::ask_for_component() {
    const auto folder = installation_folder() / components_folder;
    if (const auto obstacle = obstacle_to_loading(folder); !obstacle.empty()) {
        set_shortfall(stand_in(), obstacle + ", so messages take MPI's own path.");
        return;
    }
    // The second name is the first one's synonym.
    const char* path = setting("OMPI_MCA_mca_component_path") ? "OMPI_MCA_mca_component_path"
                                                              : "OMPI_MCA_mca_base_component_path";
    set(path, folder.string() + ":" + setting(path).value_or("SYSTEM_DEFAULT:USER_DEFAULT"));
    if (const auto btls = setting("OMPI_MCA_btl").value_or(""); !btls.empty() && btls[0] != '^') {
        set("OMPI_MCA_btl", btls + ",foamscope");
    }
    set("OMPI_MCA_btl_foamscope_warn_at_start", "0");
}

void TransportSettings::set(const char* variable, const std::string& value) {
    before_.emplace_back(variable, setting(variable));
    setenv(variable, value.c_str(), 1);
}

TransportSettings::~TransportSettings() {
    for (const auto& [variable, value] : before_) {
        value ? setenv(variable, value->c_str(), 1) : unsetenv(variable);
    }
}

const Status* absent_transport() { return stand_in().shortfall[0] != '\0' ? &stand_in() : nullptr; }

void start_transport(bool may_communicate) noexcept {
    const auto mode = transport_asked_for().value_or(transport::Mode::native);
    auto* loaded = transport::loaded_status();
    auto& status = loaded != nullptr ? *loaded : stand_in();
    const int rank = intercept::mpi_world().rank;
    const bool falls_short = mode != transport::Mode::native && status.shortfall[0] != '\0';
    std::array least{falls_short ? rank : INT_MAX, mode == transport::Mode::automatic ? 1 : 0};
    if (may_communicate) {
        PMPI_Allreduce(MPI_IN_PLACE, least.data(), least.size(), MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    }
    if (least[0] == rank && (may_communicate || is_first_of_its_program())) {
        warn_in_parts({transport_flag, ": ", status.shortfall.data()});
    }
    if (may_communicate && least[1] == 1) {
        calibrate_each_host(status);
    }
}

}  // namespace foamscope::preload
