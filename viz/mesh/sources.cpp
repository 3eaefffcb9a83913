#include "viz/mesh/sources.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "viz/mesh/error.h"

namespace foamscope::mesh {
namespace {

bool is_collated(const Folder& folder) { return folder.collated_ranks > 0; }

std::string all_regions_flag(const Opened& opened) {
    std::error_code ignored;
    return std::filesystem::exists(opened.case_path / "constant/regionProperties", ignored)
               ? " -allRegions"
               : "";
}

std::string how_to_decompose(const Opened& opened, const Recorded& recorded) {
    return fmt::format(
        "run\n    decomposePar -no-fields{}\nwith the decomposeParDict of the run, for {} ranks.",
        all_regions_flag(opened), recorded.ranks);
}

[[noreturn]] void fail_for_no_processors(const Opened& opened, const Recorded& recorded) {
    const std::string switch_type = "Set the OpenFOAM reader's Case Type to \"Reconstructed Case\"";
    const auto decompose = how_to_decompose(opened, recorded);
    throw MeshError(fmt::format(
        "{} has no processor directories. {}", opened.case_path.string(),
        recorded.ranks == 1 ? switch_type + "."
        : opened.is_decomposed
            ? switch_type + ", and " + decompose
            : "Only they tell which cell was on which rank. To restore them, " + decompose));
}

[[noreturn]] void fail_for_collated(const Opened& opened, const Folder& folder) {
    throw MeshError(fmt::format(
        "{0} is collated, which ParaView's OpenFOAM reader cannot open as a decomposed case. Set "
        "its Case Type to \"Reconstructed Case\", after running\n    reconstructPar{1}\nIf the "
        "mesh was made or changed in parallel, first run\n    reconstructParMesh -constant{1}",
        folder.path.string(), all_regions_flag(opened)));
}

// Those that the reader appends or, behind a reconstructed mesh, that the solver would read.
Parts parts_of(const Opened& opened, const Recorded& recorded) {
    if (recorded.ranks == 1 && !opened.is_decomposed) {
        return Parts::whole(opened.case_path);
    }
    const auto all = processor_folders(opened.case_path);
    if (all.empty()) {
        fail_for_no_processors(opened, recorded);
    }
    if (opened.is_decomposed && is_collated(all.back())) {
        fail_for_collated(opened, all.front());
    }
    const auto plain =
        static_cast<std::size_t>(std::ranges::count(all, 0, &Folder::collated_ranks));
    auto folders = all;
    std::erase_if(folders, [&](const Folder& folder) {
        return is_collated(folder) ? opened.is_decomposed || folder.collated_ranks != recorded.ranks
                                   : plain != recorded.ranks;
    });
    if (folders.empty()) {
        fail_to_match(opened, recorded,
                      fmt::format("the case is decomposed for {} ranks, and the run had {}",
                                  plain > 0 ? plain : all.front().collated_ranks, recorded.ranks));
    }
    return Parts(std::move(folders));
}

}  // namespace

Sources::Sources(Opened shown_case, Recorded capture)
    : opened(std::move(shown_case)),
      recorded(std::move(capture)),
      is_reconstructed(!opened.is_decomposed && recorded.ranks > 1),
      whole(Parts::whole(opened.case_path)),
      ranks(parts_of(opened, recorded)),
      rank_times(ranks.times()) {
    for (const auto& name : ranks.regions(rank_times)) {
        regions.push_back({name, shown(name, "faces"),
                           is_reconstructed ? whole.latest(opened.times, opened.time, name, "faces")
                                            : Instance()});
    }
    if (regions.empty()) {
        throw MeshError(
            fmt::format("{} has no mesh for rank 0. Move the processor directories away, and {}",
                        opened.case_path.string(), how_to_decompose(opened, recorded)));
    }
}

Instance Sources::shown(const std::string& region, const std::string& object) const {
    return ranks.latest(is_reconstructed ? rank_times : opened.times, opened.time, region, object);
}

Instance Sources::first(const std::string& region, const std::string& object) const {
    return ranks.latest(rank_times, recorded.start_time, region, object);
}

void fail_to_match(const Opened& opened, const Recorded& recorded, const std::string& cause) {
    throw MeshError(fmt::format(
        "The mesh of {} does not match the capture {}: {}.\nSet Capture File to a run on this "
        "mesh, or mesh and decompose the case as it was for that run. After a new run, press "
        "Reload.",
        opened.case_path.string(), recorded.path, cause));
}

std::string of_region(const std::string& region) {
    return region.empty() ? "" : " of region " + region;
}

}  // namespace foamscope::mesh
