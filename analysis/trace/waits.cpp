#include "analysis/trace/episodes.h"

namespace foamscope::analysis {

std::string_view name_of(WaitKind kind) {
    constexpr std::array<std::string_view, wait_kinds> names{
        "late_sender", "late_receiver", "wait_at_collective", "late_broadcast"};
    return names[static_cast<std::size_t>(kind)];
}
std::optional<Waits> analyse_waits(Profile&, std::uint64_t, const Progress&) { return {}; }
trace::Reading trace::for_each_episode(const Profile&, std::uint64_t, const Progress&,
                                       const std::function<void(const Episode&)>&) {
    return {};
}

}  // namespace foamscope::analysis
