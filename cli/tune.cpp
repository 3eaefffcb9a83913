#include "cli/commands.h"

namespace foamscope::cli {

void add_tune(CLI::App& /*app*/) {}

}  // namespace foamscope::cli
