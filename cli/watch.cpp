#include "cli/commands.h"

namespace foamscope::cli {

void add_watch(CLI::App& /*app*/) {}

}  // namespace foamscope::cli
