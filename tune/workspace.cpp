#include "tune/workspace.h"

#include <algorithm>
#include <cstdlib>

#include "mapping/renumber/case_files.h"
#include "tune/process.h"
#include "tune/signals.h"

namespace foamscope::tune {

namespace fs = std::filesystem;

namespace {

mapping::Copier copier_into(const fs::path& folder, double deadline_s) {
    return mapping::Copier(folder, [deadline_s] {
        throw_if_interrupted();
        if (now_s() > deadline_s) {
            throw OutOfTime();
        }
    });
}

fs::path aside(const fs::path& folder) {
    return folder.parent_path() / (".aside" + folder.filename().string());
}

// A moving mesh's faces may lie in any earlier time, and its points in another.
void copy_earlier_meshes(mapping::Copier& copier, const fs::path& from, const fs::path& to,
                         double until) {
    const auto whole = mapping::Parts::whole(from);
    const auto times = whole.times();
    for (const auto& region : whole.regions(times)) {
        for (const auto* object : {"faces", "points"}) {
            const auto mesh = whole.latest(times, until, region, object).file(region, "");
            if (!fs::exists(to / mesh)) {
                fs::create_directories(to / mesh);
                copier.copy(from / mesh, to / mesh);
            }
        }
    }
}

}  // namespace

std::uint32_t subdomains_of(const fs::path& folder) {
    const auto folders = mapping::processor_folders(folder);
    if (folders.empty()) {
        return 0;
    }
    return folders.front().collated_ranks > 0 ? folders.front().collated_ranks
                                              : folders.back().last + 1;
}

mapping::Parts parts_of(const fs::path& folder, std::uint32_t ranks) {
    return ranks > 1 ? mapping::Parts(mapping::processor_folders(folder))
                     : mapping::Parts::whole(folder);
}

std::vector<fs::path> levels_of(const fs::path& folder) {
    std::vector<fs::path> levels{""};
    for (const auto& part : mapping::processor_folders(folder)) {
        levels.push_back(part.path.filename());
    }
    return levels;
}

std::set<fs::path> time_folders(const fs::path& folder) {
    std::set<fs::path> folders;
    for (const auto& level : levels_of(folder)) {
        for (const auto& time : mapping::Parts::whole(folder / level).times()) {
            folders.insert(level / time.name);
        }
    }
    return folders;
}

void remove_subdomains(const fs::path& folder) {
    for (const auto& part : mapping::processor_folders(folder)) {
        fs::remove_all(part.path);
    }
}

Workspace::Workspace(const fs::path& stem) {
    auto name = stem.string() + ".tune-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
        throw std::system_error(errno, std::generic_category(),
                                "cannot make a scratch copy in " + stem.parent_path().string() +
                                    " (name another place with --scratch)");
    }
    path_ = name;
}

Workspace::~Workspace() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

void Workspace::copy_inputs(const fs::path& original, double deadline_s) const {
    auto copier = copier_into(path_, deadline_s);
    for (const auto& level : levels_of(original)) {
        fs::create_directories(path_ / level);
        for (const auto& entry : fs::directory_iterator(original / level)) {
            const std::string name = entry.path().filename();
            const bool is_ours = name == backup_folder || name.find(".tune-") != std::string::npos;
            if (name == "dynamicCode" ||
                (!mapping::time_of(name) && mapping::may_be_input(entry.path()) && !is_ours)) {
                copier.copy(entry.path(), path_ / level / name);
            }
        }
    }
}

void Workspace::copy_times(const fs::path& original, const mapping::Instances& times,
                           double deadline_s) const {
    auto copier = copier_into(path_, deadline_s);
    for (const auto& level : levels_of(original)) {
        for (const auto& time : times) {
            copier.copy(original / level / time.name, path_ / level / time.name);
        }
        for (const auto& time : times) {
            copy_earlier_meshes(copier, original / level, path_ / level, time.time);
        }
    }
}

void Workspace::settle() {
    settled_ = time_folders(path_);
    fs::copy(path_ / "system", aside(path_ / "system"), fs::copy_options::recursive);
}

void Workspace::undo_run() const {
    fs::remove_all(path_ / "system");
    fs::copy(aside(path_ / "system"), path_ / "system", fs::copy_options::recursive);
    for (const auto& folder : time_folders(path_)) {
        if (!settled_.contains(folder) || fs::exists(aside(path_ / folder))) {
            fs::remove_all(path_ / folder);
        }
    }
    for (const auto& folder : settled_) {
        if (fs::exists(aside(path_ / folder))) {
            fs::rename(aside(path_ / folder), path_ / folder);
        }
    }
}

void Workspace::prepare_run(double start) const {
    undo_run();
    fs::remove_all(path_ / "postProcessing");
    for (const auto& folder : settled_) {
        if (mapping::time_of(folder.filename()) > start) {
            fs::rename(path_ / folder, aside(path_ / folder));
        }
    }
}

}  // namespace foamscope::tune
