#include "analysis/load.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <set>
#include <system_error>

#include "analysis/findings/phrases.h"
#include "analysis/read_ahead.h"
#include "analysis/render/words.h"
#include "format/location.h"
#include "format/scanner.h"

namespace foamscope::analysis {
namespace {

struct FileOutcome {
    std::uint64_t blocks = 0;
    std::string problem;
};

std::uint64_t size_of(const std::filesystem::path& file) {
    std::error_code error;
    const auto bytes = std::filesystem::file_size(file, error);
    return error ? 0 : bytes;
}

FileOutcome read_file(const std::filesystem::path& file, ProfileBuilder& builder,
                      const std::function<void(format::Extent)>& reached) {
    std::ifstream in(file, std::ios::binary);
    if (!in) {
        return {0, std::generic_category().message(errno)};
    }
    const auto bytes = size_of(file);
    if (bytes == 0) {
        return {0, "the file is empty; the disk may have been full"};
    }
    builder.begin_file(file, bytes);
    // A file under our name is searched to its end, however much of its start is lost.
    constexpr const char* foreign = "not a foamscope capture, or damaged beyond recognition";
    const bool starts_as_capture = format::first_header(in).has_value();
    if (!starts_as_capture && !format::has_capture_extension(file)) {
        return {0, foreign};
    }
    try {
        const auto [blocks, damage] = scan_ahead(
            in, [&](const format::Block& block) { builder.add(block); },
            [&](const format::Skimmed& block) { builder.add_trace(block); }, reached);
        if (blocks == 0 && !starts_as_capture) {
            return {0, foreign};
        }
        return {blocks, damage.places == 0
                            ? ""
                            : fmt::format("skipped {} damaged bytes in {}; at byte {}, {}",
                                          damage.bytes, counted(damage.places, "place"),
                                          damage.first_offset, damage.first_cause)};
    } catch (const format::NewerFormat& error) {
        throw format::CaptureError(file, error.what());
    }
}

std::vector<FileOutcome> read_files(const format::CaptureFiles& capture, ProfileBuilder& builder,
                                    const Progress& progress, std::string_view task) {
    double all_bytes = 1;
    for (const auto& file : capture.files) {
        all_bytes += static_cast<double>(size_of(file));
    }
    std::uint64_t bytes_before = 0;
    double told = -1;
    const auto reached = [&](format::Extent block) {
        const auto done =
            std::min(static_cast<double>(bytes_before + block.begin) / all_bytes, 1.0);
        if (progress && done >= told + 0.001) {
            progress(task, told = done);
        }
    };
    std::vector<FileOutcome> outcomes;
    for (const auto& file : capture.files) {
        outcomes.push_back(read_file(file, builder, reached));
        bytes_before += size_of(file);
    }
    if (progress) {
        progress(task, 1);
    }
    return outcomes;
}

// Which steps all ranks have is known only after reading them all, hence a second pass.
std::vector<Usage> usage_over(Spans records, const format::CaptureFiles& capture,
                              const Detail& detail, std::uint64_t run_id) {
    ProfileBuilder builder({.selection = detail.selection}, run_id);
    builder.restrict_to(std::move(records));
    read_files(capture, builder, detail.progress, "Comparing the ranks");
    const auto profile = std::move(builder).finish();
    std::vector<Usage> usages;
    usages.reserve(profile.ranks.size());
    for (const auto& [number, rank] : profile.ranks) {
        usages.push_back(rank.usage);
    }
    return usages;
}

// A lost host or a cut file shows as ranks whose steps end before the others'.
std::optional<std::string> early_ends_of(const Profile& profile, const Coverage& coverage) {
    std::vector<std::uint32_t> ranks;
    std::set<std::string> hosts;
    std::set<std::uint64_t> steps_behind;
    for (const auto& [number, rank] : profile.traced_ranks) {
        const auto first_lost = std::ranges::lower_bound(
            profile.series, coverage.records_end(number), {}, &StepSums::record);
        if (first_lost != profile.series.end() && profile.selection.ranks.contains(number)) {
            ranks.push_back(number);
            hosts.insert(rank.host);
            steps_behind.insert(static_cast<std::uint64_t>(profile.series.end() - first_lost));
        }
    }
    if (ranks.empty()) {
        return std::nullopt;
    }
    const bool names_hosts = profile.hosts.size() > 1 && !hosts.contains("");
    return fmt::format(
        "{}{}: the recording ends {}{} before that of the others, so mean times are too low",
        rules::rank_list(ranks),
        names_hosts ? " on " + rules::name_list({hosts.begin(), hosts.end()}) : "",
        steps_behind.size() > 1 ? "up to " : "", counted(*steps_behind.rbegin(), "step"));
}

}  // namespace

Profile load_profile(const std::filesystem::path& path, const Detail& detail) {
    const auto capture = format::find_capture(path);
    ProfileBuilder builder(detail, capture.run_id);
    const auto outcomes = read_files(capture, builder, detail.progress, "Reading the capture");
    if (std::all_of(outcomes.begin(), outcomes.end(),
                    [](const auto& outcome) { return outcome.blocks == 0; })) {
        throw format::CaptureError(capture.files[0], outcomes[0].problem);
    }
    if (const auto mismatch = builder.mismatch()) {
        throw format::CaptureError(capture.path, *mismatch);
    }
    const auto& coverage = builder.coverage();
    auto profile = std::move(builder).finish();
    const auto has_steps = [](const auto& rank) { return rank.second.steps > 0; };
    const bool lacks_steps = !profile.complete && std::ranges::any_of(profile.ranks, has_steps);
    if (lacks_steps) {
        profile.shared_steps = usage_over(coverage.shared_records(detail.selection.ranks), capture,
                                          detail, profile.run_id);
    }
    profile.path = capture.path.lexically_normal().string();
    for (std::size_t index = 0; index < outcomes.size(); ++index) {
        if (!outcomes[index].problem.empty()) {
            profile.problems.push_back(capture.files[index].filename().string() + ": " +
                                       outcomes[index].problem);
        }
    }
    if (auto early = lacks_steps ? early_ends_of(profile, coverage) : std::nullopt) {
        profile.problems.push_back(std::move(*early));
    }
    return profile;
}

}  // namespace foamscope::analysis
