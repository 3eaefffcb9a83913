// One rank's place in a tree over a hierarchy. Pure functions, with no MPI.
//
// Each group has a leader: the root if it is in the group, and else the group's first rank. Only a
// leader has a parent outside the group, so a broadcast enters each group once.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "comm/collectives/hierarchy.h"

namespace foamscope::collectives {

/// How the members of a group are joined.
enum class Pattern : std::uint8_t {
    binomial,  ///< Fewest steps. Each subtree is a range of positions, whatever the root.
    narrow,    ///< One child each, or two in a group of more than `longest_narrow_line`.
    wide,      ///< `wide_fan_out` children each, who all read one copy in shared memory.
    chain,     ///< Not inside a host. One line through all hosts: each sends the payload once.
};
inline constexpr std::uint32_t longest_narrow_line = 8;
inline constexpr std::uint32_t wide_fan_out = 16;

struct Shape {
    Pattern in_host = Pattern::binomial;
    Pattern between_hosts = Pattern::binomial;
    /// For root 0: the leaders of the outermost groups have no parent, and exchange instead.
    bool exchanges_at_top = false;

    bool operator==(const Shape&) const = default;
};

struct Branch {
    std::uint32_t rank = 0;
    bool comes_first = false;  ///< What it sends is the left operand.
};

/// A step of recursive doubling. The operands pair up just as in a binomial tree.
struct Exchange {
    std::uint32_t step = 0;  ///< The same for the partners, and less than `max_exchanges`.
    Branch source;
    std::vector<std::uint32_t> targets;  ///< Up to two.
};
inline constexpr std::uint32_t max_exchanges = 31;

struct Links {
    std::optional<std::uint32_t> parent;
    std::vector<Branch> children;     ///< Nearest first, which is the order of a reduction.
    std::vector<Exchange> exchanges;  ///< In order.
};

/// Takes O(tiers · (tiers + log n)) for n ranks.
Links links_of(const Hierarchy& hierarchy, Shape shape, std::uint32_t root, std::uint32_t rank);

/// The number of edges from `rank` up to the root.
std::uint32_t depth_of(const Hierarchy& hierarchy, Shape shape, std::uint32_t root,
                       std::uint32_t rank);

/// The pattern between hosts that pipelines so many segments soonest, if each host has one link.
Pattern pattern_for(std::uint32_t hosts, std::uint64_t segments);

}  // namespace foamscope::collectives
