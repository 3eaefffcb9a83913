// Finds the Open MPI component in this process, however it was switched on.
#pragma once

#include <dlfcn.h>

#include "comm/transport/status.h"

namespace foamscope::transport {

/// Null unless the component of this version is loaded. It loads nothing.
inline Status* loaded_status() {
    // The dynamic linker knows a loaded object by its soname, whatever its folder.
    void* component = dlopen(component_file, RTLD_LAZY | RTLD_NOLOAD);
    if (component == nullptr) {
        return nullptr;
    }
    const auto status = reinterpret_cast<Status* (*)(const char*)>(dlsym(component, status_symbol));
    dlclose(component);
    return status == nullptr ? nullptr : status(FOAMSCOPE_VERSION);
}

}  // namespace foamscope::transport
