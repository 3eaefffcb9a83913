#include "mapping/renumber/case.h"

#include <fmt/core.h>

#include <algorithm>

#include "mapping/read/error.h"
#include "mapping/read/foam/lists.h"
#include "mapping/renumber/control.h"

namespace foamscope::mapping {
namespace {

namespace fs = std::filesystem;

constexpr std::uint32_t no_subdomain = UINT32_MAX;

// Collated folders of other decompositions may lie beside them.
std::vector<Folder> folders_for(const fs::path& case_path, std::uint32_t subdomains) {
    auto folders = processor_folders(case_path);
    const auto uncollated = folders.empty() ? 0 : folders.back().last + 1;
    std::erase_if(folders, [&](const Folder& folder) {
        return (folder.collated_ranks > 0 ? folder.collated_ranks : uncollated) != subdomains;
    });
    return folders;
}

Instance start_of(const fs::path& case_path, const Instances& times) {
    if (times.empty()) {
        return {};
    }
    const auto control = read_control(case_path);
    const auto wanted = time_of(control.start_time);
    const auto found =
        std::ranges::find_if(times, [&](const Instance& each) { return each.time == wanted; });
    if (control.start_from == "startTime" && wanted) {
        return found != times.end() ? *found : Instance();
    }
    return control.start_from == "latestTime" ? times.back() : times.front();
}

Labels labels_in(Parts& parts, std::uint32_t rank, const RegionCells& cells, const char* object) {
    auto file = parts.open(rank, cells.mesh.file(cells.region, object));
    return read_labels(file);
}

void assign_cells(RegionCells& cells, const Labels& addressing, std::uint32_t rank) {
    for (const auto label : addressing) {
        const auto cell = static_cast<std::size_t>(label);
        if (cell >= cells.subdomains.size() || cells.subdomains[cell] != no_subdomain) {
            throw ReadError(fmt::format(
                "the cellProcAddressing of subdomain {} names cell {}, which {}", rank, cell,
                cell < cells.subdomains.size() ? "is already taken" : "the mesh does not have"));
        }
        cells.subdomains[cell] = rank;
    }
}

// The faces within each subdomain show whether the addressing is still that of this mesh.
void read_region(RegionCells& cells, Parts& whole, Parts& parts, std::uint32_t subdomains) {
    const auto owners = labels_in(whole, 0, cells, "owner");
    const auto neighbours = labels_in(whole, 0, cells, "neighbour");
    std::size_t count = 0;
    for (const auto* labels : {&owners, &neighbours}) {
        count = labels->empty()
                    ? count
                    : std::max(count, static_cast<std::size_t>(std::ranges::max(*labels)) + 1);
    }
    if (neighbours.size() > owners.size() || count > owners.size()) {
        throw ReadError("its owner and neighbour do not belong together");
    }
    cells.subdomains.assign(count, no_subdomain);

    std::vector<std::size_t> expected(subdomains);
    for (std::uint32_t rank = 0; rank < subdomains; ++rank) {
        // A region may be split among fewer ranks than the case.
        if (parts.has(rank, cells.mesh.file(cells.region, "owner"))) {
            assign_cells(cells, labels_in(parts, rank, cells, "cellProcAddressing"), rank);
            expected[rank] = labels_in(parts, rank, cells, "neighbour").size();
        }
    }
    if (const auto lost = std::ranges::count(cells.subdomains, no_subdomain); lost > 0) {
        throw ReadError(fmt::format("{} of its {} cells are in no subdomain", lost, count));
    }
    std::vector<std::size_t> found(subdomains);
    for (std::size_t face = 0; face < neighbours.size(); ++face) {
        const auto rank = cells.subdomains[static_cast<std::size_t>(owners[face])];
        found[rank] +=
            rank == cells.subdomains[static_cast<std::size_t>(neighbours[face])] ? 1U : 0U;
    }
    if (found != expected) {
        throw ReadError("cellProcAddressing was written for another mesh");
    }
}

}  // namespace

bool has_decomposition(const fs::path& case_path, std::uint32_t subdomains) {
    return !folders_for(case_path, subdomains).empty();
}

DecomposedCase read_cell_subdomains(const fs::path& case_path, std::uint32_t subdomains) {
    const auto folders = folders_for(case_path, subdomains);
    if (folders.empty()) {
        throw ReadError(fmt::format("{}: it is not decomposed into {} subdomains",
                                    case_path.string(), subdomains));
    }
    Parts parts(folders);
    auto whole = Parts::whole(case_path);
    const auto times = whole.times();
    const auto part_times = parts.times();
    DecomposedCase found{case_path,
                         subdomains,
                         folders[0].collated_ranks > 0,
                         start_of(case_path, times),
                         part_times.empty() ? Instance() : part_times.back(),
                         {}};
    for (const auto& region : parts.regions(part_times)) {
        auto& cells = found.regions.emplace_back(
            RegionCells{region, whole.latest(times, found.start.time, region, "faces"), {}});
        try {
            read_region(cells, whole, parts, subdomains);
        } catch (const ReadError& error) {
            throw ReadError(fmt::format(
                "{}: the subdomains cannot be traced back to the mesh in {}: {}.\nIf it was made "
                "or changed in parallel, first run reconstructParMesh {}{}; otherwise decompose "
                "it again.",
                case_path.string(), cells.mesh.file(region, "").parent_path().string(),
                error.what(), cells.mesh == Instance() ? "-constant" : "-time " + cells.mesh.name,
                region.empty() ? "" : " -region " + region));
        }
    }
    if (found.regions.empty()) {
        throw ReadError(case_path.string() + ": its subdomains have no mesh");
    }
    return found;
}

}  // namespace foamscope::mapping
