#include "viz/reader/case.h"

#include "format/location.h"

namespace foamscope::viz {
namespace {

namespace fs = std::filesystem;

bool is_there(const fs::path& path) {
    std::error_code unreadable;
    return fs::exists(path, unreadable);
}

bool has_faces(const fs::path& region) {
    return is_there(region / "polyMesh/faces") || is_there(region / "polyMesh/faces.gz");
}

bool has_mesh(const fs::path& folder) {
    std::error_code error;
    for (fs::directory_iterator region(folder / "constant", error), end; !error && region != end;
         region.increment(error)) {
        if (has_faces(region->path())) {
            return true;
        }
    }
    return has_faces(folder / "constant");
}

}  // namespace

CaseOnDisk case_of(const fs::path& capture, std::uint32_t ranks) {
    auto folder = fs::absolute(capture).lexically_normal();
    if (!folder.has_filename()) {
        folder = folder.parent_path();
    }
    if (!fs::is_directory(folder)) {
        folder = folder.parent_path();
    }
    const auto path = folder.parent_path().parent_path().parent_path();
    if (path / format::captures_folder != folder.parent_path() ||
        !is_there(path / "system/controlDict")) {
        return {};
    }
    // ParaView's reader cannot open collated files, but then the undecomposed mesh will do.
    if (ranks > 1 && has_mesh(path / "processor0")) {
        return {path, "Decomposed Case"};
    }
    return {path, has_mesh(path) ? "Reconstructed Case" : ""};
}

}  // namespace foamscope::viz
