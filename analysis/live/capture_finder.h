// Keeps track of the newest capture under a path, and opens no file while none comes or goes.
#pragma once

#include <filesystem>
#include <optional>
#include <set>

#include "format/location.h"

namespace foamscope::analysis::live {

class CaptureFinder {
public:
    /// Throws format::CaptureError unless `path` has a capture or is a place where one may appear.
    explicit CaptureFinder(std::filesystem::path path);

    const std::optional<format::CaptureFiles>& newest();

    /// For when a file has changed under its name.
    void forget() { newest_.reset(); }

private:
    [[nodiscard]] std::set<std::filesystem::path> list_candidates() const;

    std::filesystem::path path_;
    std::optional<format::CaptureFiles> newest_;
    std::set<std::filesystem::path> candidates_;
};

}  // namespace foamscope::analysis::live
