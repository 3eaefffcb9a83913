// Charges every tick to exactly one scope of a tree of bounded size.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "comm/intercept/clock.h"
#include "comm/intercept/tally.h"
#include "format/records.h"

namespace foamscope::monitor {

/// The clock and the tally's totals at one moment.
struct Reading {
    std::uint64_t ticks = 0;
    intercept::Totals totals;

    static Reading now() { return {intercept::ticks(), intercept::tally.totals}; }
};

/// What a scope took, without its children.
struct SelfCost {
    std::uint64_t entries = 0;
    std::uint64_t compute_ticks = 0;
    std::uint64_t mpi_ticks = 0;
    std::uint64_t io_ticks = 0;
    std::uint64_t mpi_calls = 0;
};

class ScopeTree {
public:
    static constexpr std::size_t max_scopes = 2048;
    static constexpr std::size_t max_name_size = 200;

    explicit ScopeTree(const Reading& start);

    /// Opens a scope until leave(token). Where that would pass a limit, or the current scope is
    /// the same one, its time stays with the current scope.
    void enter(const void* token, format::ScopeKind kind, std::string_view name,
               const Reading& now);

    /// Closes the scope of `token` and any opened inside it. An unknown token is ignored.
    void leave(const void* token, const Reading& now);

    [[nodiscard]] bool is_open(const void* token) const;
    [[nodiscard]] std::uint32_t current() const { return open_.empty() ? 0 : open_.back().scope; }
    [[nodiscard]] format::ScopeKind current_phase() const { return nodes_[current()].phase; }
    [[nodiscard]] format::ScopeKind current_kind() const { return scopes_[current()].kind; }

    /// Only ever grows at its end.
    [[nodiscard]] const std::vector<format::Scope>& scopes() const { return scopes_; }

    /// Hands each scope's cost since the last drain to `visit(index, cost)`. Scopes stay open.
    void drain(const Reading& now, auto visit) {
        charge(now);
        for (std::uint32_t index = 0; index < nodes_.size(); ++index) {
            visit(index, nodes_[index].cost);
            nodes_[index].cost = {};
        }
    }

private:
    struct Node {
        SelfCost cost;
        std::vector<std::uint32_t> children;
        format::ScopeKind phase = format::ScopeKind::other;
    };
    struct Open {
        const void* token;
        std::uint32_t scope;
    };

    std::uint32_t child(format::ScopeKind kind, std::string_view name);
    void charge(const Reading& now);

    std::vector<format::Scope> scopes_;
    std::vector<Node> nodes_;
    std::vector<Open> open_;
    Reading charged_;
};

}  // namespace foamscope::monitor
