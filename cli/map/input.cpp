#include "cli/map/input.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "analysis/placement/traffic.h"
#include "analysis/render/words.h"
#include "cli/capture_options.h"
#include "cli/flag.h"
#include "format/location.h"
#include "mapping/read/read.h"
#include "mapping/renumber/case.h"

namespace foamscope::cli::map {
namespace {

namespace fs = std::filesystem;

constexpr std::array unit_names{"bytes", "messages", "time", "faces", "weight"};

bool is_case(const fs::path& folder) {
    std::error_code ignored;
    return fs::exists(folder / "system/controlDict", ignored) ||
           (fs::is_directory(folder, ignored) && mapping::is_decomposed_case(folder));
}

fs::path folder_of(const fs::path& path) {
    return path.has_parent_path() ? path.parent_path() : ".";
}

// The case that a path names, or whose postProcessing it lies in.
fs::path case_of(const fs::path& path) {
    if (is_case(path)) {
        return path;
    }
    if (path.extension() == ".foam" && is_case(folder_of(path))) {
        return folder_of(path);
    }
    std::error_code ignored;
    for (auto folder = fs::canonical(path, ignored); folder.has_relative_path();
         folder = folder.parent_path()) {
        if (folder.filename() == "postProcessing" && is_case(folder.parent_path())) {
            return fs::proximate(folder.parent_path());
        }
    }
    return {};
}

bool has_capture(const fs::path& path) {
    try {
        format::find_capture(path);
        return true;
    } catch (const format::CaptureError&) {
        return false;
    }
}

analysis::Diagnosis read_run(const std::string& path, const TrafficOptions& options) {
    ProgressLine progress;
    auto profile =
        load_capture({path, options.steps, options.time, {}}, progress, {.topology = true});
    return analysis::diagnose(std::move(profile), {}, progress.callback());
}

// Reads the capture, unless the case can do without.
void add_run(Input& input, const TrafficOptions& options, bool needs_run, Notes& notes) {
    const auto path = options.path.value_or(".");
    if (!needs_run && !has_capture(path)) {
        return;
    }
    try {
        input.run = read_run(path, options);
    } catch (const format::CaptureError& error) {
        if (!needs_run && (options.graph || options.by)) {
            notes.push_back(std::string("The capture is left out: ") + error.what());
            return;
        }
        std::error_code ignored;
        if (fs::is_directory(path, ignored) && !options.by && !options.graph &&
            !has_capture(path)) {
            throw std::runtime_error(error.what() +
                                     std::string("\nOr run decomposePar, or give a --graph."));
        }
        throw;
    }
    const auto& problems = input.run->profile.problems;
    notes.insert(notes.end(), problems.begin(), problems.end());
}

mapping::Graph read_graph_file(const TrafficOptions& options) {
    std::optional<mapping::GraphFormat> format;
    if (options.graph_format) {
        constexpr std::array formats{mapping::GraphFormat::metis, mapping::GraphFormat::scotch,
                                     mapping::GraphFormat::matrix_market};
        format = formats.at(Flag{"--graph-format", *options.graph_format}.choice(
            {"metis", "scotch", "matrix-market"}));
    }
    return mapping::read_graph(*options.graph, format);
}

// Subdomains that share faces exchange messages in every step.
bool shows_todays_neighbours(const Input& input) try {
    const auto& profile = input.run->profile;
    if (!mapping::has_decomposition(input.case_path, profile.rank_count)) {
        return false;
    }
    const auto faces = mapping::read_decomposed_case(input.case_path);
    const auto sent = analysis::traffic_of(*input.run, analysis::Weight::messages).graph;
    return faces.size() != sent.size() || sent.edge_count() == 0 ||
           std::ranges::all_of(faces.edges(), [&](const mapping::Edge& edge) {
               return !profile.ranks.contains(edge.from) ||
                      std::ranges::binary_search(sent.arcs(edge.from), edge.to, {},
                                                 &mapping::Arc::to);
           });
} catch (const std::runtime_error&) {
    // Subdomains that cannot be read are no reason to refuse a capture.
    return true;
}

// A capture from before the case was decomposed again says nothing of today's subdomains.
bool is_outdated(const Input& input, const TrafficOptions& options) {
    return input.run && input.case_path == options.path.value_or(".") &&
           mapping::is_decomposed_case(input.case_path) && !shows_todays_neighbours(input);
}

void add_traffic(Input& input, const TrafficOptions& options) {
    if (input.unit == Unit::weight) {
        input.path = *options.graph;
        input.traffic = read_graph_file(options);
    } else if (input.unit == Unit::faces) {
        input.path = input.case_path;
        input.traffic = mapping::read_decomposed_case(input.case_path);
    } else {
        constexpr std::array weights{analysis::Weight::bytes, analysis::Weight::messages,
                                     analysis::Weight::time};
        auto traffic =
            analysis::traffic_of(*input.run, weights.at(static_cast<std::size_t>(input.unit)));
        input.path = input.run->profile.path;
        input.traffic = std::move(traffic.graph);
        input.basis = std::move(traffic.basis);
    }
    if (input.traffic.size() == 0) {
        throw std::runtime_error(input.path + ": it has no ranks to place");
    }
}

}  // namespace

std::string_view name_of(Unit unit) { return unit_names.at(static_cast<std::size_t>(unit)); }

Input read_input(const TrafficOptions& options, Notes& notes) {
    std::optional<Unit> asked;
    if (options.by) {
        asked = static_cast<Unit>(
            Flag{"--by", *options.by}.choice({unit_names.begin(), unit_names.end() - 1}));
    } else if (options.graph) {
        asked = Unit::weight;
    }

    Input input;
    const bool selects = options.steps || options.time;
    if (options.path || !options.graph || selects) {
        const auto path = options.path.value_or(".");
        input.case_path = case_of(path);
        const bool is_decomposed =
            !input.case_path.empty() && mapping::is_decomposed_case(input.case_path);
        if (asked == Unit::faces && !is_decomposed) {
            throw std::runtime_error(path + ": --by faces needs a decomposed case");
        }
        const bool weighs_run = asked && asked != Unit::faces && asked != Unit::weight;
        add_run(input, options, weighs_run || selects || !is_decomposed, notes);
    }
    input.is_outdated = asked.value_or(Unit::faces) == Unit::faces && is_outdated(input, options);
    if (input.is_outdated) {
        notes.push_back(fmt::format(
            "The newest capture had {}, and the case is now decomposed otherwise, so the traffic "
            "is that of the case.",
            analysis::counted(input.run->profile.rank_count, "rank")));
    }
    input.unit = asked.value_or(input.run && !input.is_outdated ? Unit::bytes : Unit::faces);
    add_traffic(input, options);
    return input;
}

}  // namespace foamscope::cli::map
