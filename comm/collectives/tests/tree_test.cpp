#include "comm/collectives/tree.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <random>

namespace foamscope::collectives {
namespace {

using Numbers = std::vector<std::uint32_t>;

struct Job {
    mapping::Machine machine;
    Numbers slots;
};

// Groups of unequal sizes, on `levels` levels below the top. One of the levels is the hosts.
Job random_job(std::uint32_t ranks, std::size_t levels, std::uint32_t width, std::mt19937& random) {
    Job job;
    const auto slots = ranks + ranks / 4;
    job.machine.slots.resize(slots);
    Numbers below(slots);
    std::iota(below.begin(), below.end(), 0U);
    const auto host_level = random() % (levels + 1);
    for (std::size_t level = 0; level <= levels; ++level) {
        Numbers groups(slots);
        for (std::uint32_t slot = 1; slot < slots; ++slot) {
            const bool may_end = level < levels && below[slot] != below[slot - 1];
            groups[slot] = groups[slot - 1] + (may_end && random() % width == 0 ? 1 : 0);
        }
        for (std::uint32_t slot = 0; level == host_level && slot < slots; ++slot) {
            job.machine.slots[slot].host = groups[slot];
        }
        job.machine.levels.push_back({"level", 1, groups});
        below = groups;
    }
    job.slots.resize(slots);
    std::iota(job.slots.begin(), job.slots.end(), 0U);
    std::ranges::shuffle(job.slots, random);
    job.slots.resize(ranks);
    return job;
}

std::vector<Links> all_links(const Hierarchy& hierarchy, Shape shape, std::uint32_t root) {
    std::vector<Links> links;
    links.reserve(hierarchy.ranks.size());
    for (std::uint32_t rank = 0; rank < hierarchy.ranks.size(); ++rank) {
        links.push_back(links_of(hierarchy, shape, root, rank));
    }
    return links;
}

// Follows the children from the root, and gives each rank's depth.
Numbers expect_spanning(const std::vector<Links>& links, std::uint32_t root) {
    EXPECT_FALSE(links[root].parent);
    Numbers depths(links.size());
    Numbers reached{root};
    for (std::size_t next = 0; next < reached.size() && reached.size() <= links.size(); ++next) {
        const auto parent = reached[next];
        for (const auto child : links[parent].children) {
            EXPECT_EQ(links[child.rank].parent, parent);
            depths[child.rank] = depths[parent] + 1;
            reached.push_back(child.rank);
        }
    }
    std::ranges::sort(reached);
    EXPECT_EQ(std::ranges::adjacent_find(reached), reached.end());
    EXPECT_EQ(reached.size(), links.size());
    return depths;
}

void expect_entered_once(const std::vector<Links>& links, const auto& group_of) {
    // The root's group counts as entered by the root.
    std::map<std::uint32_t, int> entries;
    for (std::uint32_t rank = 0; rank < links.size(); ++rank) {
        const auto& parent = links[rank].parent;
        entries[group_of(rank)] += !parent || group_of(*parent) != group_of(rank) ? 1 : 0;
    }
    EXPECT_TRUE(std::ranges::all_of(entries, [](auto entry) { return entry.second == 1; }));
}

void expect_good_tree(const Job& job, Backend backend, Shape shape, std::uint32_t root) {
    const auto hierarchy = hierarchy_of(job.machine, job.slots, backend);
    const auto links = all_links(hierarchy, shape, root);
    const auto depths = expect_spanning(links, root);
    const auto host_of = [&](std::uint32_t rank) {
        return job.machine.slots[job.slots[rank]].host;
    };
    if (backend != Backend::binomial) {
        expect_entered_once(links, host_of);
    }
    for (const auto& level : job.machine.levels) {
        if (backend == Backend::multilevel) {
            expect_entered_once(links, [&](auto rank) { return level.group[job.slots[rank]]; });
        }
    }

    std::uint32_t steps = 0;  // The logarithm of each tier's largest group.
    for (const auto& tier : hierarchy.tiers) {
        Numbers sizes(tier.first.size());
        std::adjacent_difference(tier.first.begin(), tier.first.end(), sizes.begin());
        steps += static_cast<std::uint32_t>(std::bit_width(std::ranges::max(sizes) - 1));
    }
    const bool is_chain = shape.between_hosts == Pattern::chain;
    const auto deepest = std::ranges::max_element(depths);
    const bool is_narrow = shape.between_hosts == Pattern::narrow;
    const auto lines = is_narrow ? longest_narrow_line / 2 * hierarchy.tiers.size() : 0;
    EXPECT_LE(*deepest, steps + lines + (is_chain ? hierarchy.hosts - 1 : 0));
    EXPECT_EQ(*deepest, depth_of(hierarchy, shape, root,
                                 static_cast<std::uint32_t>(deepest - depths.begin())));
    const std::size_t fan_out = shape.in_host == Pattern::wide ? wide_fan_out : 0;
    for (const auto& own : links) {
        ASSERT_LE(own.children.size(), steps + fan_out * hierarchy.tiers.size());
    }
    if (is_chain && backend != Backend::binomial) {
        std::map<std::uint32_t, int> copies_sent;
        for (std::uint32_t rank = 0; rank < links.size(); ++rank) {
            if (rank != root && host_of(*links[rank].parent) != host_of(rank)) {
                ASSERT_EQ(++copies_sent[host_of(*links[rank].parent)], 1);
            }
        }
    }
}

// The operands of a reduction, with their brackets.
std::string joined(const std::string& own, const std::string& theirs, bool comes_first) {
    return "(" + (comes_first ? theirs + " " + own : own + " " + theirs) + ")";
}

std::string reduced(const std::vector<Links>& links, std::uint32_t rank) {
    auto sum = std::to_string(rank);
    for (const auto child : links[rank].children) {
        sum = joined(sum, reduced(links, child.rank), child.comes_first);
    }
    return sum;
}

std::map<std::uint32_t, std::string> exchanged(const std::vector<Links>& links) {
    std::map<std::uint32_t, std::string> sums;
    for (std::uint32_t rank = 0; rank < links.size(); ++rank) {
        if (!links[rank].parent) {
            sums[rank] = reduced(links, rank);
        }
    }
    for (std::uint32_t step = 0; step < max_exchanges; ++step) {
        std::map<std::pair<std::uint32_t, std::uint32_t>, std::string> post;
        std::map<std::uint32_t, Branch> sources;
        for (const auto& [rank, sum] : sums) {
            const auto found = std::ranges::find(links[rank].exchanges, step, &Exchange::step);
            if (found != links[rank].exchanges.end()) {
                sources[rank] = found->source;
                for (const auto target : found->targets) {
                    post[{rank, target}] = sum;
                }
            }
        }
        EXPECT_EQ(post.size(), sources.size());
        for (const auto& [rank, source] : sources) {
            sums[rank] = joined(sums[rank], post.at({source.rank, rank}), source.comes_first);
        }
    }
    return sums;
}

constexpr std::array tree_backends{Backend::binomial, Backend::two_level, Backend::multilevel};
constexpr std::array shapes{Shape{}, Shape{Pattern::wide, Pattern::narrow},
                            Shape{Pattern::binomial, Pattern::chain}};

Job generated_job(std::uint32_t most_ranks) {
    std::mt19937 random(*rc::gen::arbitrary<std::uint32_t>());
    return random_job(*rc::gen::inRange(1U, most_ranks + 1), random() % 7,
                      static_cast<std::uint32_t>(2 + random() % 8), random);
}

std::uint32_t generated_root(const Job& job) {
    return *rc::gen::inRange(0U, static_cast<std::uint32_t>(job.slots.size()));
}

RC_GTEST_PROP(Tree, SpansAllRanksAndEntersEachGroupOnce, ()) {
    const auto job = generated_job(300);
    const auto root = generated_root(job);
    for (const auto backend : tree_backends) {
        expect_good_tree(job, backend, *rc::gen::elementOf(shapes), root);
    }
    RC_ASSERT(!testing::Test::HasFailure());
}

TEST(Tree, HoldsAtAHundredThousandRanks) {
    std::mt19937 random(6);  // NOLINT(bugprone-random-generator-seed)
    for (const auto shape : shapes) {
        expect_good_tree(random_job(100'000, 5, 7, random), Backend::multilevel, shape,
                         static_cast<std::uint32_t>(random() % 100'000));
    }
    expect_good_tree(random_job(100'000, 3, 30, random), Backend::two_level, {}, 99'999);
    expect_good_tree(random_job(100'000, 1, 30, random), Backend::binomial, {}, 54'321);
}

RC_GTEST_PROP(Tree, BracketsAReductionAlikeForEveryRootAndForTheExchanges, ()) {
    const auto job = generated_job(100);
    const auto hierarchy = hierarchy_of(job.machine, job.slots, *rc::gen::elementOf(tree_backends));
    const auto root = generated_root(job);
    const auto expected = reduced(all_links(hierarchy, {}, 0), 0);
    RC_ASSERT(reduced(all_links(hierarchy, {}, root), root) == expected);
    for (const auto& leader : exchanged(all_links(hierarchy, {.exchanges_at_top = true}, 0))) {
        RC_ASSERT(leader.second == expected);
    }
}

RC_GTEST_PROP(Tree, KeepsRankOrderJustWhenItSaysSo, ()) {
    auto job = generated_job(100);
    const bool is_block = *rc::gen::arbitrary<bool>();
    if (is_block) {
        std::ranges::sort(job.slots, std::greater{});
    }
    const auto hierarchy = hierarchy_of(job.machine, job.slots, Backend::multilevel);
    const auto root = generated_root(job);
    auto operands = reduced(all_links(hierarchy, {}, root), root);
    std::erase_if(operands, [](char letter) { return letter == '(' || letter == ')'; });
    std::string in_order = "0";
    for (std::size_t rank = 1; rank < job.slots.size(); ++rank) {
        in_order += " " + std::to_string(rank);
    }
    RC_ASSERT(hierarchy.is_in_rank_order == (operands == in_order));
    RC_ASSERT(hierarchy.is_in_rank_order || !is_block);
}

TEST(Tree, BinomialIsTheTextbookTree) {
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
    const auto job = random_job(64, 2, 4, random);
    const auto links = all_links(hierarchy_of(job.machine, job.slots, Backend::binomial), {}, 0);
    for (std::uint32_t rank = 1; rank < 64; ++rank) {
        EXPECT_EQ(links[rank].parent, rank & (rank - 1));
    }
}

TEST(Tree, LongMessagesTakeLongerAndThinnerPaths) {
    EXPECT_EQ(pattern_for(8, 1), Pattern::binomial);
    EXPECT_EQ(pattern_for(8, 32), Pattern::chain);
    EXPECT_EQ(pattern_for(16, 5), Pattern::narrow);
    EXPECT_EQ(pattern_for(1000, 2), Pattern::binomial);
    EXPECT_EQ(pattern_for(1000, 32), Pattern::narrow);
    EXPECT_EQ(pattern_for(1000, 2048), Pattern::chain);
}

}  // namespace
}  // namespace foamscope::collectives
