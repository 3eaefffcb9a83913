#include "cli/commands.h"

namespace foamscope::cli {

void add_predict(CLI::App& /*app*/) {}

}  // namespace foamscope::cli
