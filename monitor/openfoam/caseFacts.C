#include "monitor/openfoam/caseFacts.H"

#include <bit>
#include <cerrno>
#include <map>

#include "cloud.H"
#include "comm/intercept/mpi_hooks.h"
#include "emptyPolyPatch.H"
#include "foamVersion.H"
#include "monitor/openfoam/caseSettings.H"
#include "monitor/openfoam/regions.H"
#include "processorPolyPatch.H"
#include "wedgePolyPatch.H"

namespace Foam::foamScopeMonitor {

namespace format = foamscope::format;

namespace {

// A plain cloud cannot count its parcels, and a "Copy" is a solver's backup of another.
void countParcels(const polyMesh& mesh, std::vector<format::Cell>& cells) {
    forAllConstIters(mesh.thisDb(), object) {
        const auto* parcels = dynamic_cast<const cloud*>(object.val());
        if (parcels != nullptr && !isType<cloud>(*parcels) && !parcels->name().ends_with("Copy")) {
            cells.push_back(
                {{format::Metric::parcels}, static_cast<std::uint64_t>(parcels->nParcels())});
        }
    }
}

template <class Patch>
bool is(const polyPatch& patch) {
    return dynamic_cast<const Patch*>(&patch) != nullptr;
}

label processorFaces(const polyMesh& mesh) {
    label faces = 0;
    for (const polyPatch& patch : mesh.boundaryMesh()) {
        faces += is<processorPolyPatch>(patch) ? patch.size() : 0;
    }
    return faces;
}

// The mesh's own nGeometricD() is collective. Each cell of a flat mesh has such a face.
bool isFlat(const polyMesh& mesh) {
    bool flat = false;
    for (const polyPatch& patch : mesh.boundaryMesh()) {
        flat |= !patch.empty() && (is<emptyPolyPatch>(patch) || is<wedgePolyPatch>(patch));
    }
    return flat;
}

// How far apart in memory the two cells of a face lie, summed over the internal faces.
class FaceSpan {
public:
    std::uint64_t of(const polyMesh& mesh) {
        const labelList& neighbours = mesh.faceNeighbour();
        if (mesh.topoChanging() || neighbours.cdata() != neighbours_ ||
            neighbours.size() != faces_) {
            neighbours_ = neighbours.cdata();
            faces_ = neighbours.size();
            const labelList& owners = mesh.faceOwner();
            sum_ = 0;
            for (label face = 0; face < mesh.nInternalFaces(); ++face) {
                sum_ += static_cast<std::uint64_t>(mag(neighbours[face] - owners[face]));
            }
        }
        return sum_;
    }

private:
    const label* neighbours_ = nullptr;
    label faces_ = 0;
    std::uint64_t sum_ = 0;
};

}  // namespace

format::Facts describeCase(const Time& runTime) {
    format::Entries run{{"program", program_invocation_short_name},
                        {"monitor", "function object"},
                        {"foamscope", FOAMSCOPE_VERSION},
                        {"openfoam", "v" + std::to_string(foamVersion::api)},
                        {"openfoam_build", foamVersion::build},
                        {"case", fileName(runTime.globalPath()).name()},
                        {"start_time", runTime.timeName()}};
    if (runTime.timeIndex() != runTime.startTimeIndex()) {
        run["joined_after_step"] = std::to_string(runTime.timeIndex());
    }
    if (UPstream::parRun()) {
        run["mpi"] = foamscope::intercept::mpi_library_version();
        describeDecomposition(runTime, run);
    }
    for (const polyMesh* mesh : meshesOf(runTime)) {
        auto& dimensions = run["dimensions"];
        dimensions = dimensions != "3" && isFlat(*mesh) ? "2" : "3";
    }
    format::Facts facts{{"run", run}};
    describeSettings(runTime, facts);
    return facts;
}

std::vector<format::Cell> gauges(const Time& runTime) {
    using format::Metric;
    static std::map<std::string, FaceSpan> spans;
    std::vector<format::Cell> cells{
        {{Metric::time_index}, static_cast<std::uint64_t>(runTime.timeIndex())},
        {{Metric::time_value}, std::bit_cast<std::uint64_t>(double{runTime.timeOutputValue()})}};
    for (const polyMesh* mesh : meshesOf(runTime)) {
        cells.push_back({{Metric::cells}, static_cast<std::uint64_t>(mesh->nCells())});
        cells.push_back(
            {{Metric::processor_faces}, static_cast<std::uint64_t>(processorFaces(*mesh))});
        cells.push_back(
            {{Metric::internal_faces}, static_cast<std::uint64_t>(mesh->nInternalFaces())});
        cells.push_back({{Metric::face_span}, spans[mesh->name()].of(*mesh)});
        countParcels(*mesh, cells);
    }
    return cells;
}

}  // namespace Foam::foamScopeMonitor
