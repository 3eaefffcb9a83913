#include "analysis/profile_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace foamscope::analysis {
namespace {

// Leaves room to take differences of record numbers.
constexpr std::uint64_t max_record = std::uint64_t{1} << 61U;

}  // namespace

ProfileBuilder::ProfileBuilder(const Detail& detail, std::optional<std::uint64_t> run_id)
    : keeps_topology_(detail.topology),
      on_subdomain_(detail.on_subdomain),
      run_id_(run_id),
      selector_(detail.selection),
      sums_(profile_, allowance_, detail.on_steps) {
    profile_.selection = detail.selection;
    if (detail.steps) {
        profile_.steps.emplace();
    }
}

void ProfileBuilder::begin_file(const std::filesystem::path& file, std::uint64_t bytes) {
    profile_.files.push_back(file);
    resume_file(static_cast<std::uint32_t>(profile_.files.size() - 1), bytes);
}

void ProfileBuilder::resume_file(std::uint32_t index, std::uint64_t bytes) {
    file_ = index;
    profile_.capture_bytes += bytes;
    allowance_.grant_for_file(bytes);
}

bool ProfileBuilder::is_of_this_run(const format::Origin& origin) {
    run_id_ = run_id_.value_or(origin.run_id);
    if (origin.run_id != *run_id_) {
        ++foreign_blocks_;
        return false;
    }
    if (profile_.rank_count != 0 && profile_.rank_count != origin.ranks) {
        throw format::Malformed("a block disagrees about the number of ranks");
    }
    profile_.rank_count = origin.ranks;
    if (!profile_.traced_ranks.contains(origin.rank)) {
        allowance_.spend(sizeof(Rank) + 2 * entry_bytes);
        profile_.traced_ranks[origin.rank].world_rank = origin.rank;
    }
    return true;
}

void ProfileBuilder::add(const format::Block& block) {
    if (!is_of_this_run(block.origin)) {
        return;
    }
    const auto rank = block.origin.rank;
    if (block.kind == format::BlockKind::facts) {
        add_facts(rank, format::decode_facts(block.content));
    } else if (block.kind == format::BlockKind::records) {
        add_records(block.origin, block.content);
    } else if (block.kind == format::BlockKind::samples && keeps_samples_ &&
               profile_.selection.ranks.contains(rank)) {
        add_or_hold_samples(rank, block.content);
    }
}

void ProfileBuilder::add_trace(const format::Skimmed& block) {
    if (is_of_this_run(block.origin) && !profile_.files.empty()) {
        traces_.add({file_, block.origin.rank, block.offset, format::decode_label(block.label)});
    }
}

void ProfileBuilder::add_facts(std::uint32_t rank, format::Facts&& facts) {
    for (auto& [name, entries] : facts) {
        if (!keeps_topology_) {
            entries.erase("topology_xml");
        }
        allowance_.spend(name.size() + entry_bytes);
        for (const auto& [key, value] : entries) {
            // Each counter's name becomes an entry of its own.
            const auto more = key == "counters" ? std::count(value.begin(), value.end(), ',') : 0;
            allowance_.spend(key.size() + value.size() +
                             entry_bytes * static_cast<std::uint64_t>(1 + more));
        }
    }
    const bool is_described = !profile_.ranks[rank].facts.empty();
    for (auto& section : facts) {
        add_section(rank, std::move(section), is_described);
    }
}

void ProfileBuilder::add_section(std::uint32_t rank, format::Section&& section, bool is_described) {
    auto& [name, entries] = section;
    if (name == "run") {
        profile_.run = std::move(entries);
    } else if (name == "host") {
        const auto host = fact(entries, "name").value_or("");
        profile_.hosts[host] = std::move(entries);
    } else if (name == "solver") {
        if (!is_described) {
            profile_.solvers.push_back(std::move(entries));
        }
    } else if (name == "rank") {
        auto& facts = profile_.ranks[rank].facts;
        entries.merge(facts);
        facts = std::move(entries);
        auto& traced = profile_.traced_ranks[rank];
        traced.host = fact(facts, "host").value_or("");
        traced.world_rank =
            static_cast<std::uint32_t>(number_fact(facts, "world_rank").value_or(rank));
        coverage_.add_description(rank);
    } else if (name == "subdomain") {
        if (on_subdomain_) {
            on_subdomain_(rank, entries);
        }
    } else if (name == "transport") {
        auto& transport = profile_.ranks[rank].transport;
        (transport ? *transport : transport.emplace()).facts = std::move(entries);
    } else if (name == "end") {
        coverage_.add_end(rank, entries);
    } else if (known_sections_.emplace(name, entries).second) {
        profile_.sections.emplace(std::move(name), std::move(entries));
    }
}

void ProfileBuilder::add_records(const format::Origin& origin, std::string_view content) {
    // Of the other ranks, the traces need the scopes, and the coverage the record numbers.
    const bool is_selected = profile_.selection.ranks.contains(origin.rank);
    format::decode_records(content, records_,
                           is_selected ? format::Parts::all : format::Parts::without_columns);
    if (records_.first > max_record) {
        throw format::Malformed("the record numbers are out of range");
    }
    sums_.use_tables(origin.rank, records_.tables);
    if (!coverage_.add_records(origin.rank, records_.first, records_.count)) {
        ++repeated_blocks_;
    } else if (is_selected) {
        sums_.add(origin, records_, selector_.pick(origin.rank, records_));
        release_samples(origin.rank, coverage_.records_end(origin.rank));
    }
}

// Samples may be written before their records, which alone tell whether they are selected.
void ProfileBuilder::add_or_hold_samples(std::uint32_t rank, const std::string& content) {
    allowance_.spend(0);
    if (profile_.selection.has_all_steps()) {
        add_picked_samples(rank, content);
        return;
    }
    std::uint64_t last_record = 0;
    Hotspots unused;
    add_samples(unused, rank, content, [&](std::uint64_t record) {
        last_record = std::max(last_record, record);
        return false;
    });
    allowance_.spend(content.size() + entry_bytes);
    early_samples_[rank].push_back({last_record, content});
    release_samples(rank, coverage_.records_end(rank));
}

void ProfileBuilder::add_picked_samples(std::uint32_t rank, std::string_view content) {
    allowance_.note(add_samples(profile_.hotspots, rank, content, [&](std::uint64_t record) {
        return selector_.has_picked(rank, record);
    }));
}

void ProfileBuilder::release_samples(std::uint32_t rank, std::uint64_t records_end) {
    const auto found = early_samples_.find(rank);
    if (found == early_samples_.end()) {
        return;
    }
    for (auto& held = found->second; !held.empty() && held.front().last_record < records_end;
         held.pop_front()) {
        add_picked_samples(rank, held.front().content);
        allowance_.give_back(held.front().content.size() + entry_bytes);
    }
}

Profile ProfileBuilder::finish() && {
    for (const auto& [rank, held] : early_samples_) {
        release_samples(rank, std::numeric_limits<std::uint64_t>::max());
    }
    sums_.finish();
    conclude(profile_, std::move(traces_));
    return std::move(profile_);
}

Profile ProfileBuilder::snapshot() const {
    auto profile = profile_;
    sums_.finish_copy(profile);
    conclude(profile, traces_);
    return profile;
}

void ProfileBuilder::conclude(Profile& profile, TraceIndex traces) const {
    profile.run_id = run_id_.value_or(0);
    profile.problems = coverage_.gaps(profile.rank_count);
    profile.complete = profile.problems.empty() && profile.rank_count > 0;
    if (const auto step = number_fact(profile.run, "joined_after_step")) {
        profile.problems.push_back(fmt::format("recording began mid-run, after step {}", *step));
    }
    if (const auto missing = fact(profile.run, "not_found")) {
        profile.problems.push_back(*missing);
    }
    if (coverage_.any_ended_as(format::end_reason::stopped)) {
        profile.problems.emplace_back(
            "recording stopped before the end time: the function object was removed or made anew, "
            "or the solver left its loop");
    }
    const auto repeated = repeated_blocks_ + traces.move_to(profile);
    if (foreign_blocks_ > 0) {
        profile.problems.push_back(
            fmt::format("ignored {} blocks that belong to another run", foreign_blocks_));
    }
    if (repeated > 0) {
        profile.problems.push_back(
            fmt::format("ignored {} blocks that repeat other blocks", repeated));
    }
}

}  // namespace foamscope::analysis
