#include "tune/apply.h"

#include <fmt/core.h>

#include "format/location.h"
#include "mapping/launchers/shell.h"
#include "mapping/read/file.h"
#include "mapping/renumber/case_files.h"
#include "tune/signals.h"

namespace foamscope::tune {

namespace fs = std::filesystem;

namespace {

bool is_there(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

void check_unshared(const fs::path& folder, const std::set<fs::path>& paths) {
    for (const auto& path : paths) {
        const auto parent = fs::weakly_canonical((folder / path).parent_path());
        if (*parent.lexically_relative(folder).begin() == "..") {
            throw std::runtime_error(fmt::format("{} is a link to {}, which other cases may share",
                                                 path.parent_path().string(), parent.string()));
        }
    }
}

void check_unchanged(const Subject& subject, const Patch& patch) {
    for (const auto& [file, text] : patch.dictionaries) {
        const auto path = subject.path / file;
        if ((fs::exists(path) ? std::optional(mapping::read_bytes(path, mapping::max_text_bytes))
                              : std::nullopt) != subject.dictionaries.at(file).text) {
            throw std::runtime_error(path.string() + " was edited meanwhile");
        }
    }
    if (!patch.incoming.empty() && time_folders(subject.path) != subject.times_found) {
        throw std::runtime_error("its times have changed meanwhile; is it running?");
    }
}

// Nothing for a large or compressed file.
std::optional<std::string> small_text(const fs::path& file) {
    constexpr std::size_t limit = 1U << 20U;
    return fs::is_regular_file(file) && file.extension() != ".gz" && fs::file_size(file) < limit
               ? std::optional(mapping::read_bytes(file, limit))
               : std::nullopt;
}

// A field without lists fits any order of the cells, and the user's own file has the comments.
void keep_uniform_fields(const fs::path& original, const fs::path& staged) {
    const auto lacks = [](const std::optional<std::string>& text, const char* word) {
        return text && text->find(word) == std::string::npos;
    };
    for (const auto& entry : fs::recursive_directory_iterator(original)) {
        const auto target = staged / entry.path().lexically_relative(original);
        const auto text = small_text(entry.path());
        if (lacks(text, "nonuniform") && lacks(text, "List<") &&
            (lacks(text, "#") || lacks(small_text(target), "nonuniform"))) {
            fs::remove(fs::path(target).concat(".gz"));
            mapping::write_file(target, *text);
        }
    }
}

void stage(const Subject& subject, const Patch& patch, const fs::path& workspace,
           const fs::path& staging) {
    for (const auto& [file, text] : patch.dictionaries) {
        mapping::write_file(staging / file, text);
        if (fs::exists(subject.path / file)) {
            fs::permissions(staging / file, fs::status(subject.path / file).permissions());
        }
    }
    mapping::Copier copier(staging, throw_if_interrupted);
    for (const auto& path : patch.incoming) {
        fs::create_directories((staging / path).parent_path());
        copier.copy(workspace / path, staging / path);
        if (mapping::time_of(path) && fs::is_directory(subject.path / path)) {
            keep_uniform_fields(subject.path / path, staging / path);
        }
    }
}

// It also mends a swap that was cut off by SIGKILL or a power cut.
void write_restore_script(const fs::path& folder, const fs::path& backup,
                          const std::set<fs::path>& paths) {
    std::string script = R"sh(#!/bin/sh
# Puts back what "foamscope tune --apply" replaced. What it takes out of the case goes to undone/.
set -e
cd "$(dirname "$0")"
[ ! -e restored ] || exit 0
there() { [ -e "$1" ] || [ -L "$1" ]; }
take_out() {
    if there "../../$1" && ! there "undone/$1"; then
        mkdir -p "undone/$(dirname "$1")"
        mv "../../$1" "undone/$1"
    fi
}
put_back() {
    if there "old/$1"; then
        take_out "$1"
        mv "old/$1" "../../$1"
    fi
}
)sh";
    // Results that were written on a renumbered mesh would be read on the old one without an error.
    std::string known;
    for (const auto& path : paths) {
        known += mapping::time_of(path) ? path.string() + " | " : "";
    }
    if (!known.empty()) {
        script += fmt::format(
            "for time in ../../[0-9-]*; do\n"
            "    case ${{time##*/}} in {}*[!0-9.e+-]*) ;; *) take_out \"${{time##*/}}\" ;; esac\n"
            "done\n",
            known);
    }
    for (const auto& path : paths) {
        script += fmt::format("{} {}\n", is_there(folder / path) ? "put_back" : "take_out",
                              mapping::shell_word(path.string()));
    }
    mapping::write_file(backup / "restore", script + "touch restored\n");
    fs::permissions(backup / "restore", fs::perms::owner_exec, fs::perm_options::add);
}

void swap_in(const fs::path& folder, const fs::path& backup, const std::set<fs::path>& paths) {
    std::vector<std::pair<fs::path, fs::path>> moves;
    const auto move = [&](const fs::path& from, const fs::path& to) {
        if (is_there(from)) {
            fs::create_directories(to.parent_path());
            fs::rename(from, to);
            moves.emplace_back(from, to);
        }
    };
    const Undisturbed undisturbed;
    try {
        for (const auto& path : paths) {
            move(folder / path, backup / "old" / path);
            move(backup / "new" / path, folder / path);
        }
    } catch (const fs::filesystem_error&) {
        for (; !moves.empty(); moves.pop_back()) {
            std::error_code failure;
            fs::rename(moves.back().second, moves.back().first, failure);
            if (failure) {
                throw std::logic_error(fmt::format("{} is half changed ({}); run {}",
                                                   folder.string(), failure.message(),
                                                   (backup / "restore").string()));
            }
        }
        throw;
    }
}

}  // namespace

fs::path apply_patch(const Subject& subject, const Patch& patch, const fs::path& workspace) {
    auto paths = patch.outgoing;
    paths.insert(patch.incoming.begin(), patch.incoming.end());
    for (const auto& [file, text] : patch.dictionaries) {
        paths.insert(file);
    }
    fs::path backup;
    std::error_code ignored;
    const auto remove_backup = [&] {
        if (!backup.empty()) {
            fs::remove_all(backup, ignored);
            fs::remove(backup.parent_path(), ignored);
        }
    };
    try {
        check_unshared(subject.path, paths);
        backup = format::create_capture_directory(subject.path / backup_folder, "tune");
        stage(subject, patch, workspace, backup / "new");
        check_unchanged(subject, patch);
        write_restore_script(subject.path, backup, paths);
        throw_if_interrupted();
        swap_in(subject.path, backup, paths);
    } catch (const Interrupted&) {
        remove_backup();
        throw;
    } catch (const std::runtime_error& error) {
        remove_backup();
        throw std::runtime_error(subject.path.string() + ": nothing was applied: " + error.what());
    }
    fs::remove_all(backup / "new", ignored);
    return backup;
}

}  // namespace foamscope::tune
