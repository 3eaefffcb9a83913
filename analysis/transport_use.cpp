#include "analysis/transport_use.h"

#include <fmt/core.h>

#include <algorithm>

namespace foamscope::analysis {
namespace {

// By format::engine_names.
constexpr std::array<std::string_view, format::engine_names.size()> size_parameters{
    "btl_foamscope_kmod_map_from", "btl_foamscope_kmod_copy_from", "btl_foamscope_cma_from"};

// An engine that the measurement left out must be named too, or it would get the default size.
std::string as_mca_flags(const TransportUse& use) {
    const auto& engines = use.engines;
    std::string flags;
    for (std::size_t index = 0; index < engines.size(); ++index) {
        const auto& size = engines[index].from_bytes;
        flags += fmt::format("{}--mca {} {}", index > 0 ? " " : "", size_parameters[index],
                             size ? std::to_string(*size) : "-1");
    }
    if (use.two_copies_from) {
        flags += fmt::format(" --mca btl_foamscope_two_copies_from {}", *use.two_copies_from);
    }
    return flags;
}

void add_rank_use(const RankTransport& rank, TransportUse& use) {
    if (use.mode == "native") {
        use.mode = fact(rank.facts, "mode").value_or(use.mode);
    }
    if (use.shortfall.empty()) {
        use.shortfall = fact(rank.facts, "shortfall").value_or("");
    }
    use.two_copies_from = std::max(use.two_copies_from, number_fact(rank.facts, "two_copies_from"));
    use.is_measured = use.is_measured || fact(rank.facts, "measured") == "yes";
    for (std::size_t index = 0; index < use.engines.size(); ++index) {
        auto& [engine, from_bytes, moved] = use.engines[index];
        from_bytes = std::max(from_bytes, number_fact(rank.facts, "from." + std::string(engine)));
        moved.messages += rank.moved[index].messages;
        moved.bytes += rank.moved[index].bytes;
        moved.helped_bytes += rank.moved[index].helped_bytes;
    }
}

}  // namespace

std::optional<TransportUse> transport_use_of(const Profile& profile) {
    TransportUse use;
    for (const auto engine : format::engine_names) {
        use.engines.push_back({engine, {}, {}});
    }
    bool is_loaded = false;
    for (const auto& [number, rank] : profile.ranks) {
        if (rank.transport) {
            add_rank_use(*rank.transport, use);
            is_loaded = true;
        }
    }
    if (!is_loaded) {
        return std::nullopt;
    }
    if (use.is_measured) {
        use.settings = as_mca_flags(use);
    }
    return use;
}

}  // namespace foamscope::analysis
