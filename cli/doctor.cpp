#include "cli/commands.h"

namespace foamscope::cli {

void add_doctor(CLI::App& /*app*/) {}

}  // namespace foamscope::cli
