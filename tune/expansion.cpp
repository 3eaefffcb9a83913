#include "tune/expansion.h"

#include <algorithm>

#include "mapping/read/file.h"
#include "mapping/renumber/case_files.h"
#include "tune/process.h"

namespace foamscope::tune {
namespace {

// foamDictionary prints "(2 1 1)" as "( 2 1 1 )".
std::string without_gaps(std::string value) {
    std::erase(value, ' ');
    return value;
}

// In the order of `settings`, and then whatever else has changed.
std::vector<Setting> unmet(const Values& wanted, const Values& found,
                           const std::vector<Setting>& settings) {
    std::vector<Setting> missing;
    const auto check = [&](const Path& path) {
        const auto want = wanted.find(path);
        const auto have = found.find(path);
        const bool is_met =
            want == wanted.end()
                ? have == found.end()
                : have != found.end() && without_gaps(have->second) == without_gaps(want->second);
        if (!is_met && std::ranges::count(missing, path, &Setting::path) == 0) {
            missing.push_back(
                {"", path, want == wanted.end() ? std::nullopt : std::optional(want->second)});
        }
    };
    for (const auto& setting : settings) {
        // A later setting may have made a dictionary of it.
        if (!setting.value || wanted.contains(setting.path)) {
            check(setting.path);
        }
    }
    for (const auto& [path, value] : wanted) {
        check(path);
    }
    return missing;
}

}  // namespace

Values expand(const std::filesystem::path& folder, const std::string& file, double deadline_s) {
    const auto output =
        run_tool({"foamDictionary", "-expand", "-precision", "15", file}, folder, deadline_s);
    // Warnings and the compiler's messages come before the banner.
    const auto banner = output.find("/*-----");
    return values_of(std::string_view(output).substr(banner == std::string::npos ? 0 : banner));
}

std::string value_at(const Values& values, const Path& path, const std::string& otherwise) {
    const auto found = values.find(path);
    return found == values.end() ? otherwise : found->second;
}

void apply_to(Values& values, const Setting& setting) {
    std::erase_if(values, [&](const auto& entry) {
        const auto [theirs, ours] = std::ranges::mismatch(entry.first, setting.path);
        return ours == setting.path.end() || (theirs == entry.first.end() && setting.value);
    });
    if (setting.value) {
        values[setting.path] = *setting.value;
    }
}

void write_settings(const std::filesystem::path& folder, const std::string& file,
                    const Values& before, const std::vector<Setting>& settings, double deadline_s) {
    auto wanted = before;
    for (const auto& setting : settings) {
        apply_to(wanted, setting);
    }
    auto text = mapping::read_bytes(folder / file, mapping::max_text_bytes);
    std::map<Path, int> attempts;
    // One entry at a time, since `pFinal { $p; }` needs no edit once p has had its own.
    for (auto missing = unmet(wanted, before, settings); !missing.empty();
         missing = unmet(wanted, expand(folder, file, deadline_s), settings)) {
        const auto group = [](const Path& path) {
            return Path(path.begin(),
                        path.begin() + std::min<std::ptrdiff_t>(std::ssize(path) - 1, 2));
        };
        const auto first = group(missing.front().path);
        for (const auto& setting : missing) {
            if (group(setting.path) != first) {
                continue;
            }
            const int attempt = attempts[setting.path]++;
            if (attempt > static_cast<int>(Place::end_of_file)) {
                throw Failure(file + ": no edit makes OpenFOAM read " + name_of(setting.path) +
                              " as " + setting.value.value_or("absent"));
            }
            text =
                edited(std::move(text), setting.path, setting.value, static_cast<Place>(attempt));
        }
        mapping::write_file(folder / file, text);
    }
}

}  // namespace foamscope::tune
