// Memory that keeps growing, with no more cells or parcels to account for it.
#include "analysis/findings/function_objects.h"
#include "analysis/findings/rules.h"

namespace foamscope::analysis::rules {
namespace {

constexpr double mebibyte = 1 << 20;
// Generous for a solver with many fields, and for the copies made while the mesh changes.
constexpr double bytes_per_cell = 10'000;
constexpr double bytes_per_parcel = 2'000;
// The system takes about this long to hand out and clear new pages.
constexpr double fault_s_per_byte = 0.5e-9;

struct Growth {
    double from = 0;
    double to = 0;
    double time_s = 0;
};

// Buffers and caches fill early and then stay, and the first write adds once. A leak adds in each
// of the last three quarters.
std::optional<Growth> growth_of(const Rank& rank) {
    std::vector<const GridCell*> cells;
    for (const auto& cell : rank.grid) {
        if (cell.resident_bytes > 0) {
            cells.push_back(&cell);
        }
    }
    if (cells.size() < 4) {
        return std::nullopt;
    }
    const auto at = [&](std::size_t quarter) { return cells.size() * quarter / 4 - 1; };
    const auto& first = *cells[at(1)];
    Growth growth{first.resident_bytes, cells.back()->resident_bytes};
    double explained = 0;
    for (auto index = at(1) + 1; index < cells.size(); ++index) {
        const auto& cell = *cells[index];
        growth.time_s += cell.compute_s + cell.mpi_s + cell.io_s;
        explained = std::max(explained, (cell.cells - first.cells) * bytes_per_cell +
                                            (cell.parcels - first.parcels) * bytes_per_parcel);
    }
    const double added = growth.to - growth.from;
    for (std::size_t quarter = 1; quarter < 4; ++quarter) {
        if (cells[at(quarter + 1)]->resident_bytes - cells[at(quarter)]->resident_bytes <
            added / 8) {
            return std::nullopt;
        }
    }
    return added - explained > std::max(growth.from / 10, 16 * mebibyte) ? std::optional(growth)
                                                                         : std::nullopt;
}

std::string size_of(double bytes) {
    return byte_size(static_cast<std::uint64_t>(std::min(bytes, 1e19)));
}

void advise_on_memory(const Review& review, Proposal& proposal) {
    std::vector<std::pair<std::string, std::string>> changes;
    for (const auto& function : function_costs_of(review)) {
        changes.emplace_back(function.name, "enabled false;");
    }
    const auto* tool =
        "run one rank of a coarse case under `heaptrack`, which names the line that allocates.";
    if (changes.empty()) {
        proposal.action =
            "Have the solver's developer look for a leak; until then, restart in time.";
        proposal.change = {"command line",
                           "heaptrack " + shell_word(text_of(review.profile.run, "program"))};
        proposal.advice = fmt::format("To find the leak, {}", tool);
        return;
    }
    proposal.action = "Try a run without the function objects, to see if one of them is leaking.";
    proposal.change = change_functions(changes);
    proposal.advice = fmt::format("{}. If the growth stops, bring them back one by one. If not, {}",
                                  append_to(proposal.change.where, proposal.change.text), tool);
}

}  // namespace

void memory_growth(Review& review) {
    Proposal proposal("memory-growth", everyone);
    Growth worst;
    std::uint32_t worst_rank = 0;
    for (const auto& [number, rank] : review.profile.ranks) {
        if (const auto growth = growth_of(rank)) {
            proposal.ranks.push_back(number);
            if (growth->to - growth->from > worst.to - worst.from) {
                worst = *growth;
                worst_rank = number;
            }
        }
    }
    if (proposal.ranks.empty()) {
        return;
    }
    const double added = worst.to - worst.from;
    proposal.title = "The run uses more and more memory, and may run out of it.";
    proposal.evidence = fmt::format(
        "Memory rose steadily on {}, beyond what cells and parcels need: on rank {} from {} to {} "
        "in the last {}, or {} a minute.",
        rank_list(proposal.ranks), worst_rank, size_of(worst.from), size_of(worst.to),
        duration(worst.time_s), size_of(ratio(60 * added, worst.time_s)));
    if (proposal.ranks.size() == review.profile.rank_count) {
        proposal.ranks.clear();
    }
    advise_on_memory(review, proposal);
    proposal.gain_s = added * fault_s_per_byte;
    proposal.basis =
        "An assumed 0.5 s for each GB of new pages. The real risk is that the job is killed.";
    proposal.at_least = added > worst.from ? Severity::high : Severity::medium;
    review.add(std::move(proposal));
}

}  // namespace foamscope::analysis::rules
