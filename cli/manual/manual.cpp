#include "cli/manual/manual.h"

namespace foamscope::cli {

Completion completion_of(const ManualOption& option) {
    if (option.value == "DIR") {
        return Completion::folders;
    }
    const bool names_a_file = option.flags.empty() || option.value.ends_with("FILE") ||
                              option.value == "COMMAND" || option.value == "VALUE";
    return names_a_file ? Completion::files : Completion::nothing;
}

}  // namespace foamscope::cli
