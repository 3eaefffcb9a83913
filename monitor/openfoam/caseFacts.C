#include "monitor/openfoam/caseFacts.H"

#include <bit>
#include <cerrno>
#include <fstream>
#include <optional>

#include "IFstream.H"
#include "IOdictionary.H"
#include "cloud.H"
#include "comm/intercept/mpi_hooks.h"
#include "dynamicCode.H"
#include "foamVersion.H"
#include "polyMesh.H"
#include "processorPolyPatch.H"

namespace Foam::foamScopeMonitor {

namespace format = foamscope::format;

namespace {

// While it lives, parsing a dictionary cannot end the run, wait for other ranks or compile code.
class HarmlessParsing {
public:
    HarmlessParsing() = default;
    ~HarmlessParsing() {
        UPstream::parRun(parRun_);
        FatalError.throwing(throwing_);
        FatalIOError.throwing(throwingIO_);
        dynamicCode::allowSystemOperations = systemOperations_;
    }
    HarmlessParsing(const HarmlessParsing&) = delete;
    HarmlessParsing& operator=(const HarmlessParsing&) = delete;

private:
    bool parRun_ = UPstream::parRun(false);
    bool throwing_ = FatalError.throwing(true);
    bool throwingIO_ = FatalIOError.throwing(true);
    int systemOperations_ = std::exchange(dynamicCode::allowSystemOperations, 0);
};

fileName decomposeParDictPath(const Time& runTime) {
    std::ifstream arguments("/proc/self/cmdline");
    for (std::string argument; std::getline(arguments, argument, '\0');) {
        if (argument == "-decomposeParDict" && std::getline(arguments, argument, '\0')) {
            const fileName given(argument);
            return isDir(given) ? given / "decomposeParDict" : given;
        }
    }
    return runTime.globalPath() / runTime.system() / "decomposeParDict";
}

// The mesh does not say how it was cut. The dictionary does, unless it has been changed since.
std::optional<word> decompositionMethod(const Time& runTime) {
    const label ranks = UPstream::nProcs();
    const HarmlessParsing harmless;
    try {
        IFstream file(decomposeParDictPath(runTime));
        if (file.good()) {
            const dictionary dict(file);
            if (dict.get<label>("numberOfSubdomains") == ranks) {
                return dict.get<word>("method");
            }
        }
    } catch (const error&) {
        // The report says that the method is unknown.
    }
    return std::nullopt;
}

void flatten(const dictionary& dict, const std::string& prefix, format::Entries& entries) {
    for (const entry& item : dict) {
        const std::string key = prefix + item.keyword().c_str();
        if (item.isDict()) {
            flatten(item.dict(), key + ".", entries);
        } else {
            entries[key] = item.stream().toString();
        }
    }
}

void describeSolvers(const polyMesh& mesh, format::Facts& facts) {
    const auto* fvSolution = mesh.cfindObject<IOdictionary>("fvSolution");
    const dictionary* solvers = fvSolution == nullptr ? nullptr : fvSolution->findDict("solvers");
    if (solvers == nullptr) {
        return;
    }
    for (const entry& solver : *solvers) {
        if (solver.isDict()) {
            facts.push_back(
                {"solver", {{"region", mesh.regionName()}, {"fields", solver.keyword()}}});
            flatten(solver.dict(), "set.", facts.back().entries);
        }
    }
}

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

label processorFaces(const polyMesh& mesh) {
    label faces = 0;
    for (const polyPatch& patch : mesh.boundaryMesh()) {
        faces += isA<processorPolyPatch>(patch) != nullptr ? patch.size() : 0;
    }
    return faces;
}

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
        if (const auto method = decompositionMethod(runTime)) {
            run["decomposition"] = *method;
        }
    }
    format::Facts facts{{"run", run}};
    for (const polyMesh& mesh : runTime.csorted<polyMesh>()) {
        describeSolvers(mesh, facts);
    }
    return facts;
}

std::vector<format::Cell> gauges(const Time& runTime) {
    using format::Metric;
    std::vector<format::Cell> cells{
        {{Metric::time_index}, static_cast<std::uint64_t>(runTime.timeIndex())},
        {{Metric::time_value}, std::bit_cast<std::uint64_t>(double{runTime.timeOutputValue()})}};
    for (const polyMesh& mesh : runTime.cobjects<polyMesh>()) {
        cells.push_back({{Metric::cells}, static_cast<std::uint64_t>(mesh.nCells())});
        cells.push_back(
            {{Metric::processor_faces}, static_cast<std::uint64_t>(processorFaces(mesh))});
        countParcels(mesh, cells);
    }
    return cells;
}

}  // namespace Foam::foamScopeMonitor
