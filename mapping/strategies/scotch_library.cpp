#include "mapping/strategies/scotch_library.h"

#include <algorithm>
#include <cstdio>
#include <functional>
#include <mutex>
#include <numeric>

// It needs <cstdio> before it.
#include <scotch.h>

namespace foamscope::mapping {
namespace {

using Numbers = std::vector<SCOTCH_Num>;

template <typename Object, int (*Init)(Object*), void (*Exit)(Object*)>
class Owned {
public:
    Owned() { Init(&object_); }
    Owned(const Owned&) = delete;
    Owned& operator=(const Owned&) = delete;
    ~Owned() { Exit(&object_); }

    Object* get() { return &object_; }

private:
    Object object_{};
};

using Arch = Owned<SCOTCH_Arch, SCOTCH_archInit, SCOTCH_archExit>;
using Context = Owned<SCOTCH_Context, SCOTCH_contextInit, SCOTCH_contextExit>;
using GraphHandle = Owned<SCOTCH_Graph, SCOTCH_graphInit, SCOTCH_graphExit>;
using Strat = Owned<SCOTCH_Strat, SCOTCH_stratInit, SCOTCH_stratExit>;

SCOTCH_Num count_of(const auto& items) { return static_cast<SCOTCH_Num>(items.size()); }

Numbers numbers_of(const auto& items) {
    Numbers numbers(items.size());
    std::ranges::transform(items, numbers.begin(),
                           [](auto item) { return static_cast<SCOTCH_Num>(item); });
    return numbers;
}

// A piece with random numbers of its own.
class SeededGraph {
public:
    SeededGraph(const Piece& piece, std::uint64_t seed)
        : first_(numbers_of(piece.first)), loads_(numbers_of(piece.loads)) {
        ends_.reserve(piece.all_links.size() + 1);
        for (const auto& link : piece.all_links) {
            ends_.push_back(static_cast<SCOTCH_Num>(link.to));
            weights_.push_back(link.weight);
        }
        // Cloning sets up Scotch's global generator, on first use.
        static std::mutex global;
        const std::lock_guard lock(global);
        is_ready_ = SCOTCH_graphBuild(plain_.get(), 0, count_of(loads_), first_.data(), nullptr,
                                      loads_.data(), nullptr, count_of(ends_), ends_.data(),
                                      weights_.data()) == 0 &&
                    SCOTCH_contextRandomClone(context_.get()) == 0;
        if (is_ready_) {
            SCOTCH_contextRandomSeed(context_.get(), static_cast<SCOTCH_Num>(seed >> 34U));
            is_ready_ = SCOTCH_contextThreadSpawn(context_.get(), 1, nullptr) == 0 &&
                        SCOTCH_contextBindGraph(context_.get(), plain_.get(), bound_.get()) == 0;
        }
    }

    /// Null if it could not be built.
    SCOTCH_Graph* get() { return is_ready_ ? bound_.get() : nullptr; }

    std::optional<Parts> map(const SCOTCH_Arch* arch, Strat& strategy, std::size_t terminals) {
        Numbers found(loads_.size());
        if (!is_ready_ || SCOTCH_graphMap(get(), arch, strategy.get(), found.data()) != 0) {
            return std::nullopt;
        }
        Parts parts(found.begin(), found.end());
        return std::ranges::max(parts) < terminals ? std::optional(std::move(parts)) : std::nullopt;
    }

private:
    Numbers first_;
    Numbers loads_;
    Numbers ends_;
    Numbers weights_;
    Context context_;
    GraphHandle plain_;
    GraphHandle bound_;
    bool is_ready_ = false;
};

int describe_tree(const Target& target, SCOTCH_Arch* arch) {
    // From the root down. A distance is the sum of the links below its level.
    auto sizes = numbers_of(target.sizes);
    auto links = numbers_of(target.distances);
    std::adjacent_difference(links.begin(), links.end(), links.begin());
    std::ranges::reverse(sizes);
    std::ranges::reverse(links);
    return SCOTCH_archTleaf(arch, count_of(sizes), sizes.data(), links.data());
}

int describe_shape(const Target& target, SCOTCH_Arch* arch) {
    if (target.kind == Target::Kind::tree) {
        return describe_tree(target, arch);
    }
    const auto sizes = numbers_of(target.sizes);
    const auto describe = target.kind == Target::Kind::mesh ? SCOTCH_archMeshX : SCOTCH_archTorusX;
    return describe(arch, count_of(sizes), sizes.data());
}

}  // namespace

bool has_scotch() { return true; }

std::optional<Parts> scotch_bisection(const Piece& piece, Limits limits, std::uint64_t seed) {
    // One multilevel pass: grown halves on the coarsest graph, refined in a band around the cut.
    static Strat strategy;
    static const bool is_parsed =
        SCOTCH_stratGraphMap(strategy.get(),
                             "r{bal=0.01,sep=m{vert=40,low=h{pass=4}f{bal=0.01,move=120},"
                             "asc=f{bal=0.01,move=120}}}") == 0;
    // Scotch multiplies these by loads.
    const auto left = std::clamp<std::int64_t>(limits[0] * 1024 / (limits[0] + limits[1]), 1, 1023);
    const auto weights = numbers_of(std::array{left, 1024 - left});
    Arch arch;
    if (!is_parsed || SCOTCH_archCmpltw(arch.get(), 2, weights.data()) != 0) {
        return std::nullopt;
    }
    return SeededGraph(piece, seed).map(arch.get(), strategy, 2);
}

std::optional<Parts> scotch_mapping(const Piece& piece, const Target& target, std::uint64_t seed) {
    const auto used = numbers_of(target.used);
    const auto terminals = std::accumulate(target.sizes.begin(), target.sizes.end(), std::size_t{1},
                                           std::multiplies());
    Arch whole;
    Arch part;
    auto* arch = whole.get();
    if (target.kind == Target::Kind::graph) {
        SeededGraph links(target.links, seed);
        if (links.get() == nullptr ||
            SCOTCH_archBuild2(arch, links.get(), count_of(used), used.data()) != 0) {
            return std::nullopt;
        }
    } else if (describe_shape(target, arch) != 0) {
        return std::nullopt;
    } else if (used.size() < terminals) {
        arch = part.get();
        if (SCOTCH_archSub(arch, whole.get(), count_of(used), used.data()) != 0) {
            return std::nullopt;
        }
    }
    // To match unequal loads exactly, it would give up any amount of cut.
    const double imbalance = piece.has_unit_loads() ? 0 : 0.1;
    Strat strategy;
    if (SCOTCH_stratGraphMapBuild(strategy.get(), SCOTCH_STRATQUALITY, count_of(used), imbalance) !=
        0) {
        return std::nullopt;
    }
    return SeededGraph(piece, seed).map(arch, strategy, used.size());
}

}  // namespace foamscope::mapping
