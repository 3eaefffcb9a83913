#include "tune/subject.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/findings/phrases.h"
#include "mapping/read/file.h"
#include "mapping/renumber/case.h"
#include "mapping/renumber/case_files.h"
#include "tune/meshes.h"

namespace foamscope::tune {

namespace fs = std::filesystem;

namespace {

using mapping::Instance;
using mapping::Instances;

[[noreturn]] void refuse(const fs::path& path, const std::string& cause) {
    throw std::runtime_error(path.string() + ": " + cause);
}

fs::path case_folder(const fs::path& given) {
    std::error_code ignored;
    const auto folder = given.extension() == ".foam" && !fs::is_directory(given, ignored)
                            ? fs::absolute(given).parent_path()
                            : given;
    if (!fs::is_directory(folder, ignored)) {
        refuse(given, "no such directory");
    }
    if (!fs::is_regular_file(folder / control_dict, ignored)) {
        refuse(given, "not an OpenFOAM case, since it has no system/controlDict");
    }
    return fs::canonical(folder);
}

std::uint32_t ranks_for(const Options& options, std::uint32_t subdomains) {
    const auto launched = ranks_in(options.launcher);
    if (options.ranks && launched && options.ranks != launched) {
        throw std::runtime_error(
            fmt::format("-n is {}, but --launcher starts {}", *options.ranks, *launched));
    }
    return options.ranks.value_or(launched.value_or(std::max(subdomains, 1U)));
}

// A script in the case may change to its own folder, so the copy's must be the one that runs.
Words kept_in_copy(Words words, const fs::path& folder) {
    for (auto& word : words) {
        if (word == "-case") {
            throw std::runtime_error("-case would take the trials out of their copy; leave it out");
        }
        const fs::path path = word;
        if (std::error_code ignored; path.is_absolute() && fs::is_regular_file(path, ignored)) {
            const auto inside =
                (fs::canonical(path.parent_path()) / path.filename()).lexically_relative(folder);
            word = *inside.begin() == ".." ? word : "./" + inside.string();
        }
    }
    return words;
}

Instances times_of(const fs::path& folder, std::uint32_t ranks, std::uint32_t subdomains) {
    auto times = subdomains > 1 ? parts_of(folder, subdomains).times() : Instances();
    if (ranks != subdomains || ranks == 1) {
        for (const auto& time : mapping::Parts::whole(folder).times()) {
            if (std::ranges::count(times, time) == 0) {
                times.push_back(time);
            }
        }
    }
    std::ranges::sort(times, {}, &Instance::time);
    if (times.empty()) {
        refuse(folder, fmt::format("it has no time directory{} to start from",
                                   ranks == subdomains ? " in its subdomains" : ""));
    }
    return times;
}

void choose_times(Subject& subject, const Instances& times, const std::optional<double>& from) {
    const auto nearest = [&](double time) {
        return *std::ranges::min_element(
            times, {}, [&](const Instance& each) { return std::abs(each.time - time); });
    };
    const auto& control = subject.dictionaries.at(control_dict).values;
    const auto first = value_at(control, {"startFrom"}) == "startTime"
                           ? nearest(number_at(control, {"startTime"}, 0))
                           : times.front();
    subject.start = from ? nearest(*from) : times.back();
    if (from && std::abs(subject.start.time - *from) > 1e-9 * std::abs(*from)) {
        refuse(subject.path,
               fmt::format("it has no time {}; the nearest is {}", *from, subject.start.name));
    }
    std::ranges::copy_if(times, std::back_inserter(subject.times), [&](const Instance& time) {
        return time == first || time == subject.start || time == times.back();
    });
    subject.end_time = number_at(control, {"endTime"}, std::nan(""));
    if (!(subject.end_time > subject.times.front().time)) {
        refuse(subject.path / control_dict,
               "endTime must be a number beyond " + subject.times.front().name);
    }
}

void read_dictionary(Subject& subject, const std::string& file, double deadline_s) {
    auto& dictionary = subject.dictionaries[file];
    if (fs::exists(subject.workspace->path() / file)) {
        dictionary.text = mapping::read_bytes(subject.path / file, mapping::max_text_bytes);
        try {
            dictionary.values = expand(subject.workspace->path(), file, deadline_s);
        } catch (const Failure& failure) {
            refuse(subject.path / file, failure.what());
        }
    }
}

void read_regions(Subject& subject, std::uint32_t subdomains, double deadline_s) {
    const auto& folder = subject.workspace->path();
    const auto parts = parts_of(folder, subdomains);
    subject.regions = parts.regions(parts.times());
    // The mesh that several regions were split from is often left beside them.
    if (fs::exists(folder / "constant/regionProperties") && subject.regions.size() > 1) {
        std::erase(subject.regions, "");
    }
    if (subject.regions.empty()) {
        refuse(subject.path, "it has no mesh; make that first");
    }
    subject.is_steady = true;
    for (const auto& region : subject.regions) {
        read_dictionary(subject, solution_file(region), deadline_s);
        const auto schemes = analysis::rules::case_file("system", region, "fvSchemes");
        if (fs::exists(folder / schemes)) {
            const auto scheme =
                value_at(expand(folder, schemes, deadline_s), {"ddtSchemes", "default"});
            subject.is_steady &= scheme.ends_with("steadyState") || scheme.ends_with("localEuler");
        }
        const auto own = fs::path("system") / region / "decomposeParDict";
        if (std::error_code ignored;
            !region.empty() &&
            fs::equivalent(subject.path / own, subject.path / decompose_dict, ignored)) {
            subject.linked_decompositions.push_back(own);
        }
        for (const auto& time : time_folders(folder)) {
            subject.has_changing_mesh |= fs::exists(folder / time / region / "polyMesh");
            subject.has_parcels |= fs::exists(folder / time / region / "lagrangian");
        }
    }
}

void fit_to_ranks(Subject& subject, std::uint32_t subdomains, double deadline_s) {
    const auto ranks = subject.launch.ranks;
    const auto& folder = subject.workspace->path();
    if (subdomains > 1) {
        try {
            mapping::read_cell_subdomains(folder, subdomains);
        } catch (const std::runtime_error&) {
            subject.has_whole_mesh = false;
        }
    }
    if (ranks > 1 && number_at(subject.dictionaries[decompose_dict].values, {"numberOfSubdomains"},
                               0) != ranks) {
        subject.groundwork = even_decomposition(subject, {}, "scotch");
        subject.groundwork.push_back(
            {decompose_dict, {"numberOfSubdomains"}, std::to_string(ranks)});
    }
    if (ranks == std::max(subdomains, 1U)) {
        return;
    }
    subject.write_dictionaries(folder, {}, deadline_s);
    if (subdomains > 1) {
        reconstruct(subject, folder, deadline_s);
    }
    remove_subdomains(folder);
    if (ranks > 1) {
        decompose(subject, folder, deadline_s);
        subject.is_decomposed_anew = true;
        subject.notes.push_back(fmt::format(
            "The case is not decomposed for {} ranks, so the baseline is a copy that was, by {}.",
            ranks, subject.groundwork.empty() ? "its decomposeParDict" : "scotch"));
    }
}

}  // namespace

std::string solution_file(const std::string& region) {
    return fs::path("system") / region / "fvSolution";
}

double number_at(const Values& values, const Path& path, double otherwise) {
    return analysis::rules::real_of({{"", value_at(values, path)}}, "", otherwise);
}

bool switch_at(const Values& values, const Path& path, bool otherwise) {
    return values.contains(path)
               ? analysis::rules::switch_of({{"", values.at(path)}}, "", otherwise)
               : otherwise;
}

bool Subject::has_reference_cell() const {
    return std::ranges::any_of(dictionaries, [](const auto& dictionary) {
        return std::ranges::any_of(dictionary.second.values, [](const auto& entry) {
            return entry.first.back().ends_with("RefCell");
        });
    });
}

Words Subject::for_all_regions(Words words) const {
    if (regions.size() > 1) {
        words.emplace_back("-allRegions");
    } else if (!regions.front().empty()) {
        words.insert(words.end(), {"-region", regions.front()});
    }
    return words;
}

Values Subject::values_with(const std::string& file, const std::vector<Setting>& settings) const {
    auto values = dictionaries.at(file).values;
    for (const auto* list : {&groundwork, &settings}) {
        for (const auto& setting : *list) {
            if (setting.file == file) {
                apply_to(values, setting);
            }
        }
    }
    return values;
}

void Subject::write_dictionaries(const fs::path& folder, const std::vector<Setting>& settings,
                                 double deadline_s) const {
    for (const auto& [file, dictionary] : dictionaries) {
        std::vector<Setting> own;
        for (const auto* list : {&groundwork, &settings}) {
            std::ranges::copy_if(*list, std::back_inserter(own),
                                 [name = file](const Setting& each) { return each.file == name; });
        }
        if (dictionary.text) {
            mapping::write_file(folder / file, *dictionary.text);
        } else if (!own.empty()) {
            mapping::write_foam_file(folder / file, "dictionary", "");
        }
        if (!own.empty()) {
            write_settings(folder, file, dictionary.values, own, deadline_s);
        }
    }
    for (const auto& link : linked_decompositions) {
        fs::copy_file(folder / decompose_dict, folder / link, fs::copy_options::overwrite_existing);
    }
}

Subject prepare_subject(const Options& options, double deadline_s) {
    Subject subject;
    subject.path = case_folder(options.case_path);
    subject.foamscope = options.foamscope;
    const auto launcher = kept_in_copy(options.launcher, subject.path);
    const auto solver = kept_in_copy(options.solver, subject.path);
    const auto subdomains = subdomains_of(subject.path);
    const auto ranks = ranks_for(options, subdomains);
    const auto times = times_of(subject.path, ranks, subdomains);
    subject.times_found = time_folders(subject.path);
    if (std::getenv("WM_PROJECT_DIR") == nullptr) {
        throw std::runtime_error("tune runs the solver, and no OpenFOAM is in the environment");
    }
    subject.scratch_stem =
        (options.scratch.empty() ? subject.path.parent_path() : fs::absolute(options.scratch)) /
        subject.path.filename();
    subject.workspace = std::make_shared<Workspace>(subject.scratch_stem);
    subject.workspace->copy_inputs(subject.path, deadline_s);

    read_dictionary(subject, control_dict, deadline_s);
    const auto& control = subject.dictionaries.at(control_dict).values;
    const auto application = unquoted(value_at(control, {"application"}));
    if (options.solver.empty() && application.empty()) {
        const bool has_mark =
            subject.dictionaries.at(control_dict).text.value().starts_with("\xEF\xBB\xBF");
        refuse(subject.path / control_dict,
               has_mark ? "it begins with a byte order mark, which OpenFOAM cannot read"
                        : "it names no application; give one with --solver");
    }
    subject.launch = launch_of(launcher, solver.empty() ? Words{application} : solver, ranks);
    subject.adjusts_time_step = switch_at(control, {"adjustTimeStep"}, false);
    choose_times(subject, times, options.from);
    subject.workspace->copy_times(subject.path, subject.times, deadline_s);
    if (ranks > 1) {
        read_dictionary(subject, decompose_dict, deadline_s);
    }
    read_regions(subject, subdomains, deadline_s);
    fit_to_ranks(subject, subdomains, deadline_s);
    subject.workspace->settle();
    return subject;
}

}  // namespace foamscope::tune
