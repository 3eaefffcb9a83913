#include "mapping/renumber/new_case.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <numeric>

#include "mapping/renumber/case_files.h"

namespace foamscope::mapping {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_make(const fs::path& folder, const std::string& cause) {
    throw std::runtime_error("cannot write " + folder.string() + ": " + cause);
}

// Without a last "/", and where any link leads.
fs::path resolved(const fs::path& folder) {
    const auto path = fs::weakly_canonical(fs::absolute(folder));
    return path.has_filename() ? path : path.parent_path();
}

bool is_needed(const DecomposedCase& old, const fs::path& path) {
    const std::string name = path.filename();
    if (const auto time = time_of(name); time && fs::is_directory(path)) {
        const auto holds_mesh = [&](const RegionCells& cells) {
            return fs::exists(path / cells.region / "polyMesh");
        };
        return name == old.start.name ||
               (*time < old.start.time && std::ranges::any_of(old.regions, holds_mesh));
    }
    return may_be_input(path);
}

// The old dictionary's constraints are left out. The list meets them already, and with them
// decomposePar would ask for a list of merged cells.
void write_decomposition(const DecomposedCase& old, const std::vector<std::uint32_t>& numbers,
                         const fs::path& folder) {
    const auto dictionary = fmt::format(
        "numberOfSubdomains {};\n\nmethod manual;\n\ncoeffs\n{{\n    dataFile \"{}\";\n}}\n",
        old.subdomains, subdomain_list_name);
    write_foam_file(folder / "system/decomposeParDict", "dictionary", dictionary);
    for (const auto& cells : old.regions) {
        auto list = std::to_string(cells.subdomains.size()) + "\n(\n";
        for (const auto subdomain : cells.subdomains) {
            list.append(std::to_string(numbers[subdomain])).push_back('\n');
        }
        write_foam_file(folder / cells.mesh.name / cells.region / subdomain_list_name, "labelList",
                        list.append(")\n"));
        write_foam_file(folder / "system" / cells.region / "decomposeParDict", "dictionary",
                        dictionary);
    }
}

}  // namespace

std::vector<std::uint32_t> new_numbers(const Placement& present, const Placement& proposed) {
    std::vector<std::uint32_t> numbers(present.size());
    std::iota(numbers.begin(), numbers.end(), 0U);
    auto moved = numbers;
    std::erase_if(moved, [&](std::uint32_t rank) { return present[rank] == proposed[rank]; });
    auto vacated = moved;
    std::ranges::stable_sort(moved, {}, [&](std::uint32_t rank) { return proposed[rank]; });
    std::ranges::stable_sort(vacated, {}, [&](std::uint32_t rank) { return present[rank]; });
    for (std::size_t index = 0; index < moved.size(); ++index) {
        if (proposed[moved[index]] != present[vacated[index]]) {
            throw std::runtime_error("renumbering cannot change how many ranks a slot has");
        }
        numbers[moved[index]] = vacated[index];
    }
    return numbers;
}

void check_new_case(const fs::path& folder) {
    if (folder.empty()) {
        throw std::runtime_error("the name of the new case is empty");
    }
    try {
        const auto target = resolved(folder);
        if (fs::exists(fs::symlink_status(target)) &&
            !(fs::is_directory(target) && fs::is_empty(target))) {
            cannot_make(folder, "it exists; name a new directory");
        }
        if (access((target.parent_path() / ".").c_str(), W_OK) != 0) {
            cannot_make(folder, std::generic_category().message(errno));
        }
    } catch (const fs::filesystem_error& error) {
        cannot_make(folder, error.code().message());
    }
}

void write_new_case(const DecomposedCase& old, const std::vector<std::uint32_t>& numbers,
                    const fs::path& folder) {
    check_new_case(folder);
    const auto target = resolved(folder);
    const auto draft = target.parent_path() / fmt::format(".foamscope-{}", getpid());
    std::error_code failure;
    if (!fs::create_directory(draft, failure)) {
        cannot_make(folder, failure ? failure.message() : draft.string() + " is in the way");
    }
    try {
        Copier copier(draft);
        for (const auto& entry : fs::directory_iterator(old.path)) {
            if (is_needed(old, entry.path()) && resolved(entry.path()) != target) {
                copier.copy(entry.path(), draft / entry.path().filename());
            }
        }
        write_decomposition(old, numbers, draft);
        fs::rename(draft, target);
    } catch (const fs::filesystem_error& error) {
        fs::remove_all(draft, failure);
        cannot_make(folder, (error.path1().empty() ? "" : error.path1().string() + ": ") +
                                error.code().message());
    }
}

}  // namespace foamscope::mapping
