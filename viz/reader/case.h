// The OpenFOAM case that a capture lies in. It is looked for where the files are: on the server.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace foamscope::viz {

struct CaseOnDisk {
    std::string path;  ///< Empty if the capture lies in no case.
    std::string type;  ///< The Case Type for ParaView's OpenFOAM reader. Empty if there is no mesh.
};

CaseOnDisk case_of(const std::filesystem::path& capture, std::uint32_t ranks);

}  // namespace foamscope::viz
