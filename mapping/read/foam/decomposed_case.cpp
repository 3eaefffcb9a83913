// The traffic that a decomposition will cause, from its processor patches.
#include <fmt/core.h>

#include <array>
#include <charconv>
#include <set>

#include "mapping/read/foam/lists.h"
#include "mapping/read/foam/parts.h"
#include "mapping/read/lines.h"
#include "mapping/read/read.h"

namespace foamscope::mapping {
namespace {

namespace fs = std::filesystem;

constexpr double for_ever = std::numeric_limits<double>::max();

struct RegionMesh {
    std::string region;
    Instance instance;

    [[nodiscard]] fs::path file(const std::string& object) const {
        return instance.file(region, object);
    }
};

// splitMeshRegions leaves the whole mesh beside its parts, and no solver reads it then.
bool lists_only_named_regions(const fs::path& case_path) {
    const auto path = case_path / "constant/regionProperties";
    if (std::error_code ignored; !fs::exists(path, ignored)) {
        return false;
    }
    for (FoamFile file(path); file.peek() >= 0;) {
        if (file.word() == "region0") {
            return false;
        }
    }
    return true;
}

// The latest of each region.
std::vector<RegionMesh> meshes_of(const Parts& parts, const fs::path& case_path) {
    const auto times = parts.times();
    const auto constant = parts.regions({}, "boundary");
    std::set<std::string> regions(constant.begin(), constant.end());
    for (const auto& time : times) {
        const auto found = parts.regions({time}, "boundary");
        regions.insert(found.begin(), found.end());
    }
    if (regions.size() > 1 && lists_only_named_regions(case_path)) {
        regions.erase("");
    }
    std::vector<RegionMesh> meshes;
    meshes.reserve(regions.size());
    for (const auto& region : regions) {
        meshes.push_back({region, parts.latest(times, for_ever, region, "boundary")});
    }
    return meshes;
}

struct Decomposition {
    std::uint32_t ranks = 0;
    Parts parts{{}};
    std::vector<RegionMesh> meshes;
};

// A case may hold folders for several numbers of ranks. The mesh written last counts.
Decomposition newest_decomposition(const fs::path& case_path) {
    const auto all = processor_folders(case_path);
    if (all.empty()) {
        throw ReadError(case_path.string() + ": it has no processor directories; run decomposePar");
    }
    const auto ranks_of = [&](const Folder& folder) {
        return folder.collated_ranks > 0 ? folder.collated_ranks
                                         : std::min(all.back().last, max_ranks) + 1;
    };
    std::map<std::uint32_t, std::vector<Folder>> by_ranks;
    for (const auto& folder : all) {
        by_ranks[ranks_of(folder)].push_back(folder);
    }
    Decomposition newest;
    std::uint64_t newest_ns = 0;
    for (const auto& [ranks, folders] : by_ranks) {
        Parts parts(folders);
        auto meshes = meshes_of(parts, case_path);
        const auto written_ns = meshes.empty() ? 0 : parts.written_ns(meshes[0].file("boundary"));
        if (!meshes.empty() && written_ns >= newest_ns) {
            newest = {ranks, std::move(parts), std::move(meshes)};
            newest_ns = written_ns;
        }
    }
    if (newest.ranks == 0) {
        throw ReadError(case_path.string() +
                        ": rank 0 has no polyMesh/boundary; run decomposePar -force");
    }
    if (newest.ranks > max_ranks) {
        throw ReadError(
            fmt::format("{}: it has more than {} subdomains", case_path.string(), max_ranks));
    }
    return newest;
}

std::int64_t cells_named_in(FoamFile& file) {
    std::int64_t cells = 0;
    for_each_item(
        file, longest_list, [&](bool is_binary) { return read_label(file, is_binary); },
        [&](std::int32_t cell) { cells = std::max(cells, std::int64_t{cell} + 1); });
    return cells;
}

// Most of a collated file's shares have no header, and so no note.
double cells_of(Parts& parts, std::uint32_t rank, const RegionMesh& mesh) {
    auto owner = parts.open(rank, mesh.file("owner"));
    constexpr std::string_view key = "nCells:";
    if (const auto at = owner.note().find(key); at != std::string::npos) {
        const auto rest = trimmed(std::string_view(owner.note()).substr(at + key.size()));
        std::uint32_t cells = 0;
        if (std::from_chars(rest.data(), rest.data() + rest.size(), cells).ec != std::errc()) {
            owner.fail("its note has no number after nCells");
        }
        return cells;
    }
    const auto owning = cells_named_in(owner);
    auto neighbour = parts.open(rank, mesh.file("neighbour"));
    return static_cast<double>(std::max(owning, cells_named_in(neighbour)));
}

// For two ranks in rising order, the faces between them as each of them has it.
using SharedFaces = std::map<std::pair<std::uint32_t, std::uint32_t>, std::array<std::int64_t, 2>>;

void add_patches(FoamFile boundary, std::uint32_t rank, std::uint32_t ranks, SharedFaces& shared) {
    for (const auto& [name, patch] : read_patches(boundary)) {
        if (!patch.neighbour) {
            continue;
        }
        const auto other = static_cast<std::uint32_t>(*patch.neighbour);
        if (other >= ranks) {
            boundary.fail(fmt::format("the patch {} leads to rank {}, but the last is {}",
                                      shown(name), other, ranks - 1));
        }
        if (other != rank) {
            shared[std::minmax(rank, other)][rank < other ? 0 : 1] += patch.faces;
        }
    }
}

}  // namespace

bool is_decomposed_case(const fs::path& folder) { return !processor_folders(folder).empty(); }

Graph read_decomposed_case(const fs::path& folder) {
    auto [ranks, parts, meshes] = newest_decomposition(folder);
    std::vector<double> cells(ranks);
    std::vector<Edge> edges;
    for (const auto& mesh : meshes) {
        SharedFaces shared;
        for (std::uint32_t rank = 0; rank < ranks; ++rank) {
            // A region may be split among fewer ranks than the case.
            if (mesh.region.empty() || parts.has(rank, mesh.file("boundary"))) {
                add_patches(parts.open(rank, mesh.file("boundary")), rank, ranks, shared);
                cells[rank] += cells_of(parts, rank, mesh);
            }
        }
        for (const auto& [ends, faces] : shared) {
            if (faces[0] != faces[1]) {
                throw ReadError(fmt::format(
                    "{}: in {}, rank {} has {} faces towards rank {}, which has {} towards it; "
                    "decompose the case again",
                    folder.string(), mesh.file("boundary").string(), ends.first, faces[0],
                    ends.second, faces[1]));
            }
            edges.push_back({ends.first, ends.second, static_cast<double>(faces[0])});
        }
    }
    return {ranks, edges, std::move(cells)};
}

}  // namespace foamscope::mapping
