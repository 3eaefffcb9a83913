#include "cli/commands.h"

namespace foamscope::cli {

void add_compare(CLI::App& /*app*/) {}

}  // namespace foamscope::cli
