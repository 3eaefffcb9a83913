#include "analysis/load.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "format/location.h"
#include "format/scanner.h"

namespace foamscope::analysis {
namespace {

struct FileOutcome {
    std::uint64_t blocks = 0;
    std::uint64_t bytes = 0;
    std::string problem;
};

FileOutcome read_file(const std::filesystem::path& file, ProfileBuilder& builder) {
    std::ifstream in(file, std::ios::binary | std::ios::ate);
    if (!in) {
        return {0, 0, std::generic_category().message(errno)};
    }
    const auto bytes = static_cast<std::uint64_t>(std::max<std::streamoff>(in.tellg(), 0));
    if (bytes == 0) {
        return {0, 0, "the file is empty; the disk may have been full"};
    }
    // A file under our name is searched to its end, however much of its start is lost.
    constexpr const char* foreign = "not a foamscope capture, or damaged beyond recognition";
    const bool starts_as_capture = format::first_header(in).has_value();
    if (!starts_as_capture && file.extension() != format::file_extension) {
        return {0, bytes, foreign};
    }
    try {
        const auto [blocks, damage] =
            format::scan_blocks(in, [&](const format::Block& block) { builder.add(block); });
        if (blocks == 0 && !starts_as_capture) {
            return {0, bytes, foreign};
        }
        return {blocks, bytes,
                damage.places == 0
                    ? ""
                    : fmt::format("skipped {} damaged bytes in {} place{}; at byte {}, {}",
                                  damage.bytes, damage.places, damage.places == 1 ? "" : "s",
                                  damage.first_offset, damage.first_cause)};
    } catch (const format::NewerFormat& error) {
        throw format::CaptureError(file, error.what());
    }
}

// Which steps all ranks have is known only after reading them all, hence a second pass.
std::vector<Usage> usage_over(Spans records, const format::CaptureFiles& capture,
                              std::uint64_t run_id) {
    ProfileBuilder builder({}, run_id);
    builder.restrict_to(std::move(records));
    for (const auto& file : capture.files) {
        read_file(file, builder);
    }
    const auto profile = std::move(builder).finish();
    std::vector<Usage> usages;
    usages.reserve(profile.ranks.size());
    for (const auto& [number, rank] : profile.ranks) {
        usages.push_back(rank.usage);
    }
    return usages;
}

}  // namespace

Profile load_profile(const std::filesystem::path& path, Detail detail) {
    const auto capture = format::find_capture(path);
    ProfileBuilder builder(detail, capture.run_id);
    std::vector<FileOutcome> outcomes;
    std::uint64_t blocks = 0;
    for (const auto& file : capture.files) {
        outcomes.push_back(read_file(file, builder));
        blocks += outcomes.back().blocks;
    }
    if (blocks == 0) {
        throw format::CaptureError(capture.files[0], outcomes[0].problem);
    }
    auto shared_records = builder.coverage().shared_records();
    auto profile = std::move(builder).finish();
    const auto has_steps = [](const auto& rank) { return rank.second.steps > 0; };
    if (!profile.complete && std::any_of(profile.ranks.begin(), profile.ranks.end(), has_steps)) {
        profile.shared_steps = usage_over(std::move(shared_records), capture, profile.run_id);
    }
    profile.path = capture.path.lexically_normal().string();
    for (std::size_t index = 0; index < outcomes.size(); ++index) {
        profile.capture_bytes += outcomes[index].bytes;
        if (!outcomes[index].problem.empty()) {
            profile.problems.push_back(capture.files[index].filename().string() + ": " +
                                       outcomes[index].problem);
        }
    }
    return profile;
}

}  // namespace foamscope::analysis
