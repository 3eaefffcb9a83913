#include "analysis/hotspots.h"

namespace foamscope::analysis {

std::uint64_t add_samples(Hotspots&, std::uint32_t, std::string_view,
                          const std::function<bool(std::uint64_t)>&) {
    return 0;
}
std::vector<ComponentRow> components_of(const Hotspots&) { return {}; }
std::vector<FunctionRow> functions_of(const Hotspots&, std::size_t) { return {}; }

}  // namespace foamscope::analysis
