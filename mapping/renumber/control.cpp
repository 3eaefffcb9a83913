#include "mapping/renumber/control.h"

#include <stdexcept>

#include "mapping/read/foam/foam_file.h"

namespace foamscope::mapping {
namespace {

std::string* entry_for(Control& control, const std::string& key) {
    if (key == "application") {
        return &control.application;
    }
    if (key == "startFrom") {
        return &control.start_from;
    }
    return key == "startTime" ? &control.start_time : nullptr;
}

}  // namespace

Control read_control(const std::filesystem::path& case_path) {
    Control control;
    try {
        FoamFile file(case_path / "system/controlDict");
        for (std::int64_t depth = 0; file.peek() >= 0;) {
            depth += (file.peek() == '{' ? 1 : 0) - (file.peek() == '}' ? 1 : 0);
            auto* entry = entry_for(control, file.word());
            if (entry != nullptr && depth == 0 && file.peek() != ';' && file.peek() != '{') {
                const std::string value = file.word();
                *entry = file.take(';') && !value.starts_with('$') ? value : "";
            }
        }
    } catch (const std::runtime_error&) {
        // The entries before the trouble still hold.
    }
    return control;
}

}  // namespace foamscope::mapping
