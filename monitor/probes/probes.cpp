#include "monitor/probes/probes.h"

namespace foamscope::monitor {

struct Probes::Parts {};
Probes::Probes(const ProbeOptions&) {}
Probes::~Probes() = default;
format::Entries Probes::facts() const { return {}; }
std::string Probes::warning() const { return {}; }
void Probes::enter_phase(format::ScopeKind) noexcept {}
void Probes::close_record(std::uint64_t, std::vector<format::Cell>&) {}
std::function<std::string()> Probes::take_samples() { return {}; }

}  // namespace foamscope::monitor
