#include "cli/map/search.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <numeric>
#include <thread>

#include "cli/flag.h"

namespace foamscope::cli::map {
namespace {

constexpr std::array effort_names{"quick", "normal", "thorough"};

// A machine with one slot for each rank, where the ranks are now.
struct Seats {
    mapping::Machine machine;
    mapping::Placement present;
    std::vector<std::uint32_t> slots;  ///< Each seat's, in the real machine.
};

Seats seats_of(const Target& target) {
    const auto& present = target.present;
    std::vector<std::uint32_t> ranks(present.size());
    std::iota(ranks.begin(), ranks.end(), 0U);
    std::ranges::stable_sort(ranks, {}, [&](std::uint32_t rank) { return present[rank]; });

    Seats seats{{}, mapping::Placement(present.size()), {}};
    mapping::Level shared{"slot", 0, {}};
    for (const auto rank : ranks) {
        const bool is_new = !seats.slots.empty() && seats.slots.back() != present[rank];
        shared.group.push_back(seats.slots.empty() ? 0 : shared.group.back() + (is_new ? 1 : 0));
        seats.present[rank] = static_cast<std::uint32_t>(seats.slots.size());
        seats.slots.push_back(present[rank]);
    }
    seats.machine = mapping::restricted(target.machine, seats.slots);
    if (shared.group.back() + 1 < present.size()) {
        seats.machine.levels.insert(seats.machine.levels.begin(), std::move(shared));
    }
    return seats;
}

}  // namespace

Search::Search(const SearchOptions& options)
    : strategy(options.strategy
                   ? &Flag{"--strategy", *options.strategy}.named(mapping::strategies())
                   : &mapping::strategies().back()),
      effort(static_cast<mapping::Effort>(
          Flag{"--effort", options.effort}.choice({effort_names.begin(), effort_names.end()}))),
      seed(Flag{"--seed", options.seed}.whole_number(0, UINT64_MAX)),
      threads(options.threads
                  ? static_cast<unsigned>(Flag{"--threads", *options.threads}.whole_number(1, 256))
                  : std::clamp(std::thread::hardware_concurrency(), 1U, 8U)),
      compares(options.compare) {}

std::string_view name_of(mapping::Effort effort) {
    return effort_names.at(static_cast<std::size_t>(effort));
}

Trials try_strategies(const Search& search, const mapping::Graph& traffic, const Target& target,
                      bool only_swaps, Notes& notes) {
    const auto seats = only_swaps ? std::optional(seats_of(target)) : std::nullopt;
    const mapping::Problem problem{traffic,
                                   seats ? seats->machine : target.machine,
                                   seats ? seats->present : target.present,
                                   search.seed,
                                   search.effort,
                                   search.threads};
    const auto trial_of = [&](const mapping::Strategy& strategy) {
        using Clock = std::chrono::steady_clock;
        const auto start = Clock::now();
        Trial trial{strategy.name, strategy.place(problem)};
        trial.time_s = std::chrono::duration<double>(Clock::now() - start).count();
        for (auto& slot : trial.placement) {
            slot = seats ? seats->slots[slot] : slot;
        }
        trial.quality = mapping::quality_of(traffic, target.machine, trial.placement);
        return trial;
    };

    Trials trials{mapping::quality_of(traffic, target.machine, target.present),
                  trial_of(*search.strategy),
                  {}};
    if (only_swaps && trials.chosen.quality.load_balance < 0.98 * trials.present.load_balance) {
        notes.emplace_back(
            "Renumbering keeps each slot's number of ranks, and here it leaves their loads less "
            "even. A launcher's file can balance them.");
    }
    if (!search.compares) {
        return trials;
    }
    for (const auto& strategy : mapping::strategies()) {
        try {
            trials.compared.push_back(&strategy == search.strategy ? trials.chosen
                                                                   : trial_of(strategy));
        } catch (const std::runtime_error& error) {
            notes.push_back("The strategy " + std::string(strategy.name) +
                            " is left out: " + error.what());
        }
    }
    return trials;
}

}  // namespace foamscope::cli::map
