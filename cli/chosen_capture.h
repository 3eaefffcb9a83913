#pragma once

#include <iostream>

#include "analysis/other_captures.h"
#include "analysis/render/words.h"

namespace foamscope::cli {

/// Says on standard error which capture `path` stands for, if it has several.
inline void print_chosen_capture(const std::filesystem::path& path) {
    if (const auto note = analysis::note_on_other_captures(path)) {
        std::cerr << "foamscope: " << analysis::printable(*note) << '\n';
    }
}

}  // namespace foamscope::cli
