#include "monitor/core/scope_tree.h"

#include <algorithm>

namespace foamscope::monitor {

ScopeTree::ScopeTree(const Reading& start)
    : scopes_{{0, format::ScopeKind::other, "run"}}, nodes_(1), charged_(start) {
    open_.reserve(format::max_scope_depth);
}

// Returns 0, which is nobody's child, if the tree is full.
std::uint32_t ScopeTree::child(format::ScopeKind kind, std::string_view name) {
    const auto parent = current();
    for (const auto index : nodes_[parent].children) {
        if (scopes_[index].kind == kind && scopes_[index].name == name) {
            return index;
        }
    }
    if (scopes_.size() == max_scopes) {
        return 0;
    }
    const auto index = static_cast<std::uint32_t>(scopes_.size());
    scopes_.push_back({parent, kind, std::string(name)});
    nodes_.push_back({{}, {}, format::phase_of(kind, nodes_[parent].phase)});
    nodes_[parent].children.push_back(index);
    return index;
}

void ScopeTree::enter(const void* token, format::ScopeKind kind, std::string_view name,
                      const Reading& now) {
    name = name.substr(0, max_name_size);
    const auto& outer = scopes_[current()];
    if (open_.size() == format::max_scope_depth || (outer.kind == kind && outer.name == name)) {
        return;
    }
    if (const auto index = child(kind, name); index != 0) {
        charge(now);
        ++nodes_[index].cost.entries;
        open_.push_back({token, index});
    }
}

bool ScopeTree::is_open(const void* token) const {
    return std::any_of(open_.begin(), open_.end(),
                       [&](const Open& open) { return open.token == token; });
}

void ScopeTree::leave(const void* token, const Reading& now) {
    for (auto depth = open_.size(); depth-- > 0;) {
        if (open_[depth].token == token) {
            charge(now);
            open_.resize(depth);
            return;
        }
    }
}

void ScopeTree::charge(const Reading& now) {
    const auto all = intercept::elapsed(charged_.ticks, now.ticks);
    const auto mpi = std::min(all, now.totals.mpi_ticks - charged_.totals.mpi_ticks);
    // Most of what writing a field costs is turning it into text or compressing it.
    const auto io = current_kind() == format::ScopeKind::write
                        ? all - mpi
                        : std::min(all - mpi, now.totals.io_ticks - charged_.totals.io_ticks);
    auto& cost = nodes_[current()].cost;
    cost.compute_ticks += all - mpi - io;
    cost.mpi_ticks += mpi;
    cost.io_ticks += io;
    cost.mpi_calls += now.totals.mpi_calls - charged_.totals.mpi_calls;
    charged_ = {charged_.ticks + all, now.totals};
}

}  // namespace foamscope::monitor
