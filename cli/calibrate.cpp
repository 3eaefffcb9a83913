#include "cli/commands.h"

namespace foamscope::cli {

void add_calibrate(CLI::App& /*app*/) {}

}  // namespace foamscope::cli
