#include "tune/meshes.h"

#include <fmt/core.h>

#include <algorithm>

#include "mapping/renumber/case_files.h"
#include "mapping/renumber/new_case.h"

namespace foamscope::tune {

namespace fs = std::filesystem;

namespace {

std::string time_list(const mapping::Instances& times) {
    std::string list;
    for (const auto& time : times) {
        list += (list.empty() ? "" : ",") + time.name;
    }
    return list;
}

Words joined(Words words, const Words& more) {
    words.insert(words.end(), more.begin(), more.end());
    return words;
}

Words on_all_ranks(const Subject& subject, const Words& program) {
    return subject.launch.ranks > 1 ? subject.launch.command(program) : program;
}

// renumberMesh takes one time, so each is given the old mesh in turn.
void renumber_times(const Subject& subject, const fs::path& folder, const Words& command,
                    double deadline_s) {
    for (const auto& time : subject.times) {
        std::vector<fs::path> meshes;
        for (const auto& level : levels_of(folder)) {
            for (const auto& region : subject.regions) {
                const auto mesh = folder / level / "constant" / region / "polyMesh";
                if (time != subject.times.back() && fs::exists(mesh)) {
                    fs::copy(mesh, fs::path(mesh).concat(".old"), fs::copy_options::recursive);
                    meshes.push_back(mesh);
                }
            }
        }
        run_tool(joined(command, {"-time", time.name}), folder, deadline_s);
        for (const auto& mesh : meshes) {
            fs::remove_all(mesh);
            fs::rename(fs::path(mesh).concat(".old"), mesh);
        }
    }
}

// The whole mesh where that is possible, since the order then outlasts a new decomposition.
Words renumber(const Subject& subject, const Setup& setup, double deadline_s) {
    const auto& folder = setup.workspace->path();
    const bool is_parallel = subject.launch.ranks > 1;
    auto command = subject.for_all_regions({"renumberMesh", "-overwrite"});
    if (is_parallel &&
        (!subject.has_whole_mesh ||
         value_at(subject.values_with(decompose_dict, setup.settings()), {"method"}) == "manual")) {
        command = subject.launch.command(command);
        renumber_times(subject, folder, command, deadline_s);
        return {command_line(command)};
    }
    if (is_parallel) {
        reconstruct(subject, folder, deadline_s);
        remove_subdomains(folder);
    }
    renumber_times(subject, folder, command, deadline_s);
    setup.workspace->lineage.is_renumbered = true;
    if (is_parallel) {
        decompose(subject, folder, deadline_s);
    }
    return {command_line(command)};
}

void write_costs(const Subject& subject, Workspace& workspace, const analysis::Profile& profile) {
    std::vector<double> costs;
    costs.reserve(profile.ranks.size());
    for (const auto& [number, rank] : profile.ranks) {
        costs.push_back(rank.usage.time.compute_s / static_cast<double>(std::max<std::uint64_t>(
                                                        rank.usage.cells.value_or(1), 1)));
    }
    const double most = std::ranges::max(costs);
    const auto cells = mapping::read_cell_subdomains(workspace.path(), subject.launch.ranks);
    const auto& subdomains = cells.regions.at(0).subdomains;
    auto text =
        fmt::format("dimensions [0 0 0 0 0 0 0];\n\ninternalField nonuniform List<scalar>\n{}\n(\n",
                    subdomains.size());
    // Scotch makes whole numbers of them.
    for (const auto subdomain : subdomains) {
        text += fmt::format("{:.0f}\n", std::max(100 * costs.at(subdomain) / most, 1.0));
    }
    text +=
        ");\n\nboundaryField\n{\n    #includeEtc \"caseDicts/setConstraintTypes\"\n"
        "    \".*\" { type calculated; value uniform 1; }\n}\n";
    for (const auto& time : subject.times) {
        const auto file = fs::path(time.name) / subject.regions.front() / cost_field;
        mapping::write_foam_file(workspace.path() / file, "volScalarField", text);
        workspace.lineage.files.insert(file);
    }
}

void write_remapping(const Subject& subject, const Workspace& from, Workspace& workspace,
                     double deadline_s) {
    const Workspace remapped(subject.scratch_stem);
    run_tool({subject.foamscope, "map", from.path(), "--renumber", remapped.path()}, from.path(),
             deadline_s);
    for (const auto& region : subject.regions) {
        const auto file = fs::path("constant") / region / mapping::subdomain_list_name;
        if (!fs::exists(remapped.path() / file)) {
            throw Failure("foamscope map finds no better placement");
        }
        fs::copy_file(remapped.path() / file, workspace.path() / file,
                      fs::copy_options::overwrite_existing);
        workspace.lineage.files.insert(file);
    }
}

}  // namespace

std::vector<Setting> even_decomposition(const Subject& subject,
                                        const std::vector<Setting>& settings,
                                        const std::string& method) {
    std::vector<Setting> even{{decompose_dict, {"method"}, method}};
    for (const auto& values : {subject.dictionaries.at(decompose_dict).values,
                               subject.values_with(decompose_dict, settings)}) {
        for (const auto& [path, value] : values) {
            if (path.back() == "processorWeights" || path == Path{"weightField"}) {
                even.push_back({decompose_dict, path, std::nullopt});
            }
        }
    }
    return even;
}

void reconstruct(const Subject& subject, const fs::path& folder, double deadline_s) {
    if (!subject.has_whole_mesh) {
        run_tool(subject.for_all_regions({"reconstructParMesh", "-constant"}), folder, deadline_s);
    }
    auto times = parts_of(folder, subdomains_of(folder)).times();
    std::erase_if(times,
                  [&](const auto& time) { return std::ranges::count(subject.times, time) == 0; });
    if (!times.empty()) {
        run_tool(
            subject.for_all_regions({"reconstructPar", "-withZero", "-time", time_list(times)}),
            folder, deadline_s);
    }
}

void decompose(const Subject& subject, const fs::path& folder, double deadline_s) {
    remove_subdomains(folder);
    run_tool(subject.for_all_regions({"decomposePar", "-time", time_list(subject.times)}), folder,
             deadline_s);
}

std::map<std::string, Centres> cell_centres(const Subject& subject, const Workspace& workspace,
                                            double deadline_s) {
    // In a copy, since a case may have a field of its own that is called C.
    const Workspace copy(subject.scratch_stem);
    copy.copy_inputs(workspace.path(), deadline_s);
    copy.copy_times(workspace.path(), {subject.start}, deadline_s);
    mapping::write_file(copy.path() / control_dict,
                        subject.dictionaries.at(control_dict).text.value() +
                            "\n#inputMode merge\nwriteFormat binary;\n");
    std::map<std::string, Centres> centres;
    for (const auto& region : subject.regions) {
        Words command{"postProcess", "-func", "writeCellCentres", "-time", subject.start.name};
        run_tool(
            on_all_ranks(subject, region.empty() ? command : joined(command, {"-region", region})),
            copy.path(), deadline_s);
        FieldSource source{copy.path(), subject.start.name, region, {}};
        source.cells = cell_counts(source, subject.launch.ranks);
        centres[region] = read_field<double>(source, "C");
    }
    return centres;
}

Setup with_change(const Subject& subject, const Setup& from, Change change,
                  const analysis::Profile& profile, double deadline_s) {
    auto setup = from;
    const auto step = change.step;
    setup.history.push_back(std::move(change));
    if (step == MeshStep::none) {
        return setup;
    }
    setup.workspace = std::make_shared<Workspace>(subject.scratch_stem);
    auto& workspace = *setup.workspace;
    from.workspace->undo_run();
    workspace.copy_inputs(from.workspace->path(), deadline_s);
    workspace.copy_times(from.workspace->path(), subject.times, deadline_s);
    workspace.lineage = from.workspace->lineage;
    workspace.lineage.has_new_order = true;
    subject.write_dictionaries(workspace.path(), setup.settings(), deadline_s);

    auto& commands = setup.history.back().commands;
    if (step == MeshStep::renumber) {
        commands = renumber(subject, setup, deadline_s);
    } else {
        reconstruct(subject, workspace.path(), deadline_s);
        if (!subject.has_whole_mesh) {
            commands = {command_line(subject.for_all_regions({"reconstructParMesh", "-constant"})),
                        command_line(subject.for_all_regions({"reconstructPar", "-withZero"}))};
        }
        if (step == MeshStep::weigh) {
            write_costs(subject, workspace, profile);
        } else if (step == MeshStep::remap) {
            write_remapping(subject, *from.workspace, workspace, deadline_s);
        }
        decompose(subject, workspace.path(), deadline_s);
    }
    if (subject.launch.ranks > 1 &&
        (step != MeshStep::renumber || workspace.lineage.is_renumbered)) {
        commands.push_back(command_line(subject.for_all_regions({"decomposePar", "-force"})));
    }
    workspace.settle();
    return setup;
}

}  // namespace foamscope::tune
