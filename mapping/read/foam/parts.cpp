#include "mapping/read/foam/parts.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <iterator>
#include <set>
#include <string_view>
#include <utility>

#include "mapping/read/error.h"

namespace foamscope::mapping {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> directories_in(const fs::path& folder) {
    std::vector<std::string> names;
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(folder, ignored)) {
        if (entry.is_directory(ignored)) {
            names.push_back(entry.path().filename());
        }
    }
    return names;
}

// Takes `prefix` and a number off the front of the text.
bool take(std::string_view& text, std::string_view prefix, std::uint32_t& number) {
    if (!text.starts_with(prefix)) {
        return false;
    }
    const auto [end, error] =
        std::from_chars(text.data() + prefix.size(), text.data() + text.size(), number);
    if (error == std::errc()) {
        text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    }
    return error == std::errc();
}

bool parse_folder(std::string_view name, Folder& folder) {
    if (take(name, "processor", folder.first)) {
        folder.last = folder.first;
        return name.empty();
    }
    if (!take(name, "processors", folder.collated_ranks) || folder.collated_ranks == 0) {
        return false;
    }
    folder.last = folder.collated_ranks - 1;
    return name.empty() || (take(name, "_", folder.first) && take(name, "-", folder.last) &&
                            name.empty() && folder.first <= folder.last);
}

std::optional<fs::path> stored(const fs::path& file) {
    for (const auto& path : {file, fs::path(file).concat(".gz")}) {
        std::error_code ignored;
        if (fs::exists(path, ignored)) {
            return path;
        }
    }
    return std::nullopt;
}

}  // namespace

std::optional<double> time_of(const std::string& name) {
    double time = 0;
    const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), time);
    return error == std::errc() && end == name.data() + name.size() && std::isfinite(time)
               ? std::optional(time)
               : std::nullopt;
}

std::vector<Folder> processor_folders(const fs::path& case_path) {
    std::vector<Folder> folders;
    for (const auto& name : directories_in(case_path)) {
        if (Folder folder{case_path / name}; parse_folder(name, folder)) {
            folders.push_back(std::move(folder));
        }
    }
    std::ranges::sort(folders, {}, [](const Folder& folder) {
        return std::pair(folder.collated_ranks == 0, folder.first);
    });
    return folders;
}

Parts::Parts(std::vector<Folder> folders) : folders_(std::move(folders)) {}

// There may be a folder for each of very many ranks, so those are not gone through.
std::vector<Folder> Parts::folders_of(std::uint32_t rank) const {
    const auto plain = std::ranges::partition_point(
        folders_, [](const Folder& folder) { return folder.collated_ranks > 0; });
    std::vector<Folder> found;
    std::copy_if(folders_.begin(), plain, std::back_inserter(found),
                 [&](const Folder& folder) { return folder.first <= rank && rank <= folder.last; });
    const auto own = std::ranges::lower_bound(plain, folders_.end(), rank, {}, &Folder::first);
    if (own != folders_.end() && own->first == rank) {
        found.push_back(*own);
    }
    return found;
}

Parts Parts::whole(const fs::path& case_path) { return Parts({Folder{case_path}}); }

Instances Parts::times() const {
    Instances times;
    for (const auto& folder : folders_of(0)) {
        for (const auto& name : directories_in(folder.path)) {
            if (const auto time = time_of(name)) {
                times.push_back({name, *time});
            }
        }
    }
    std::ranges::sort(times, {}, &Instance::time);
    return times;
}

std::vector<std::string> Parts::regions(const Instances& times, const std::string& object) const {
    std::set<std::string> names;
    for (const auto& instance : {Instance(), times.empty() ? Instance() : times.front()}) {
        for (const auto& folder : folders_of(0)) {
            auto found = directories_in(folder.path / instance.name);
            found.emplace_back();
            std::ranges::copy_if(found, std::inserter(names, names.end()), [&](const auto& name) {
                return has(0, instance.file(name, object));
            });
        }
    }
    return {names.begin(), names.end()};
}

Instance Parts::latest(const Instances& times, double until, const std::string& region,
                       const std::string& object) const {
    const auto found = std::find_if(times.rbegin(), times.rend(), [&](const Instance& instance) {
        return instance.time <= until && has(0, instance.file(region, object));
    });
    return found == times.rend() ? Instance() : *found;
}

bool Parts::has(std::uint32_t rank, const fs::path& file) const {
    return std::ranges::any_of(folders_of(rank), [&](const Folder& folder) {
        return stored(folder.path / file).has_value();
    });
}

std::uint64_t Parts::written_ns(const fs::path& file) const {
    for (const auto& folder : folders_of(0)) {
        if (const auto path = stored(folder.path / file)) {
            const auto written = std::chrono::file_clock::to_sys(fs::last_write_time(*path));
            return static_cast<std::uint64_t>(
                std::chrono::nanoseconds(written.time_since_epoch()).count());
        }
    }
    return 0;
}

FoamFile Parts::open(std::uint32_t rank, const fs::path& file) {
    auto missing = fs::path(fmt::format("processor{}", rank)) / file;
    for (const auto& folder : folders_of(rank)) {
        missing = folder.path / file;
        const auto path = stored(missing);
        if (path && folder.collated_ranks == 0) {
            return FoamFile(*path);
        }
        if (path) {
            auto& shares = shares_[*path];
            if (shares.empty()) {
                shares = FoamFile(*path).shares(std::size_t{folder.last} - folder.first + 1);
            }
            return {*path, shares.at(rank - folder.first)};
        }
    }
    throw ReadError(missing.string() + ": no such file");
}

}  // namespace foamscope::mapping
