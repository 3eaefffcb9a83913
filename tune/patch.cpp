#include "tune/patch.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/findings/phrases.h"
#include "mapping/read/file.h"
#include "mapping/renumber/case_files.h"
#include "tune/meshes.h"

namespace foamscope::tune {

namespace fs = std::filesystem;

namespace {

constexpr double tool_limit_s = 120;

std::string diff_of(const fs::path& folder, const std::string& file, const Dictionary& old) {
    mapping::write_file(folder / ".before", old.text.value_or(""));
    const auto ended =
        run_job({{"diff", "-u", "--text", "--label", old.text ? "a/" + file : "/dev/null",
                  "--label", "b/" + file, ".before", file},
                 folder,
                 now_s() + tool_limit_s});
    if (ended.status != 1) {
        throw Failure("diff failed: " + ended.cause());
    }
    return ended.output;
}

// In the copies, a link is a file of its own, which an edit to its target does not reach.
void unlink_twins(const Subject& subject, Patch& patch) {
    const auto edited = patch.dictionaries;
    for (const auto& [file, old] : subject.dictionaries) {
        for (const auto& [target, text] : edited) {
            if (std::error_code ignored;
                !patch.dictionaries.contains(file) && fs::is_symlink(subject.path / file) &&
                fs::equivalent(subject.path / file, subject.path / target, ignored)) {
                patch.dictionaries[file] = old.text.value();
                patch.notes.push_back(fmt::format(
                    "{} is a link to {}, and must keep the old text. --apply makes it a file.",
                    file, target));
            }
        }
    }
}

void add_meshes(const Subject& subject, const Setup& winner, Patch& patch) {
    const auto& workspace = *winner.workspace;
    for (const auto& part : mapping::processor_folders(subject.path)) {
        patch.outgoing.insert(part.path.filename());
    }
    for (const auto& part : mapping::processor_folders(workspace.path())) {
        patch.incoming.insert(part.path.filename());
    }
    if (workspace.lineage.is_renumbered) {
        for (const auto& region : subject.regions) {
            patch.incoming.insert(fs::path("constant") / region / "polyMesh");
        }
        for (const auto& time : mapping::Parts::whole(subject.path).times()) {
            patch.outgoing.insert(time.name);
        }
        for (const auto& time : mapping::Parts::whole(workspace.path()).times()) {
            patch.incoming.insert(time.name);
        }
    }
    const auto changes = winner.changes();
    for (const auto& file : workspace.lineage.files) {
        const auto step = file.filename() == cost_field ? MeshStep::weigh : MeshStep::remap;
        if (std::ranges::count(changes, step, &Change::step) > 0 &&
            !patch.incoming.contains(*file.begin()) &&
            fs::exists(subject.path / file.parent_path())) {
            patch.incoming.insert(file);
        }
    }
}

void add_mesh_notes(const Subject& subject, const Setup& winner, Patch& patch) {
    std::map<double, std::string> moved;
    for (const auto& folder : subject.times_found) {
        const std::string name = folder.filename();
        if (patch.outgoing.contains(*folder.begin()) &&
            std::ranges::count(subject.times, name, &mapping::Instance::name) == 0) {
            moved[*mapping::time_of(name)] = name;
        }
    }
    if (!moved.empty()) {
        std::vector<std::string> names;
        names.reserve(moved.size());
        for (const auto& [time, name] : moved) {
            names.push_back(name);
        }
        patch.notes.push_back(
            fmt::format("The results of time {} belong to the old {}. --apply moves them to the "
                        "backup with it.",
                        analysis::rules::name_list(names),
                        winner.workspace->lineage.is_renumbered ? "mesh" : "subdomains"));
    }
    if (winner.has_mesh_steps() && subject.has_reference_cell()) {
        patch.notes.emplace_back(
            "pRefCell then names another cell, so in a closed domain the pressure shifts by a "
            "constant.");
    }
    if (std::ranges::count(winner.changes(), MeshStep::weigh, &Change::step) > 0) {
        patch.notes.push_back(
            fmt::format("decomposePar then needs the field {}, which --apply puts in the times "
                        "that the case starts from.",
                        cost_field));
    }
}

}  // namespace

Patch patch_of(const Subject& subject, const Setup& winner) {
    Patch patch;
    if (winner.history.empty()) {
        return patch;
    }
    const auto& folder = winner.workspace->path();
    winner.workspace->undo_run();
    subject.write_dictionaries(folder, winner.settings(), now_s() + tool_limit_s);
    for (const auto& [file, old] : subject.dictionaries) {
        if (!fs::exists(folder / file)) {
            continue;
        }
        auto text = mapping::read_bytes(folder / file, mapping::max_text_bytes);
        if (text != old.text) {
            patch.diff += diff_of(folder, file, old);
            patch.dictionaries[file] = std::move(text);
        }
    }
    unlink_twins(subject, patch);
    if (winner.has_mesh_steps() || subject.is_decomposed_anew) {
        add_meshes(subject, winner, patch);
        add_mesh_notes(subject, winner, patch);
    }
    return patch;
}

}  // namespace foamscope::tune
