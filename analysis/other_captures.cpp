#include "analysis/other_captures.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <vector>

#include "analysis/render/words.h"
#include "format/location.h"
#include "format/scanner.h"

namespace foamscope::analysis {
namespace {

constexpr std::size_t most_named_captures = 3;

std::vector<format::CaptureFiles> captures_beside(const std::filesystem::path& directory) {
    std::vector<format::CaptureFiles> others;
    for (const auto& entry : std::filesystem::directory_iterator(directory.parent_path())) {
        try {
            if (entry.path() != directory && entry.is_directory()) {
                if (auto other = format::find_capture(entry); other.path == entry) {
                    others.push_back(std::move(other));
                }
            }
        } catch (const std::runtime_error&) {
            continue;  // It holds no capture, or has just been removed.
        }
    }
    std::ranges::sort(others, std::greater{}, &format::CaptureFiles::run_id);
    return others;
}

std::string name_with_origin(const format::CaptureFiles& capture) {
    auto name = capture.path.filename().string();
    for (const auto& file : capture.files) {
        std::ifstream in(file, std::ios::binary);
        if (const auto header = format::first_header(in)) {
            return fmt::format("{} ({}, started {})", name, counted(header->origin.ranks, "rank"),
                               utc_time(header->origin.run_id));
        }
    }
    return name;
}

}  // namespace

std::optional<std::string> note_on_other_captures(const std::filesystem::path& path) {
    try {
        const auto chosen = format::find_capture(path);
        const auto others = chosen.path == path ? std::vector<format::CaptureFiles>()
                                                : captures_beside(chosen.path);
        if (others.empty()) {
            return std::nullopt;
        }
        std::vector<std::string> names;
        for (const auto& other : others) {
            if (names.size() == most_named_captures) {
                names.push_back(count(others.size() - names.size()) + " more");
                break;
            }
            names.push_back(name_with_origin(other));
        }
        return fmt::format("{} holds {} captures. This is the newest, {}. The {}: {}.",
                           chosen.path.parent_path().lexically_normal().string(),
                           count(others.size() + 1), name_with_origin(chosen),
                           others.size() == 1 ? "other" : "others", listed(names));
    } catch (const std::runtime_error&) {
        return std::nullopt;  // Whoever opens it says why it cannot be.
    }
}

}  // namespace foamscope::analysis
