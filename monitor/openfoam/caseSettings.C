#include "monitor/openfoam/caseSettings.H"

#include <fstream>

#include "IFstream.H"
#include "IOdictionary.H"
#include "dynamicCode.H"
#include "fileOperation.H"
#include "monitor/openfoam/regions.H"
#include "monitor/openfoam/versions.H"
#include "monitor/symbols/names.h"

namespace Foam::foamScopeMonitor {

namespace format = foamscope::format;

namespace {

// While it lives, parsing a dictionary cannot end the run, wait for other ranks or compile code.
class HarmlessParsing {
public:
    HarmlessParsing() = default;
    ~HarmlessParsing() {
        version::setParRun(parRun_);
        FatalError.throwExceptions(throwing_);
        FatalIOError.throwExceptions(throwingIO_);
        dynamicCode::allowSystemOperations = systemOperations_;
    }
    HarmlessParsing(const HarmlessParsing&) = delete;
    HarmlessParsing& operator=(const HarmlessParsing&) = delete;

private:
    bool parRun_ = version::setParRun(false);
    bool throwing_ = FatalError.throwExceptions(true);
    bool throwingIO_ = FatalIOError.throwExceptions(true);
    int systemOperations_ = std::exchange(dynamicCode::allowSystemOperations, 0);
};

// Gives `use` the dictionary in a file. If either fails, the facts go without.
void withDictionary(const fileName& path, auto use) {
    const HarmlessParsing harmless;
    try {
        IFstream file(path);
        if (file.good()) {
            use(dictionary(file));
        }
    } catch (const error&) {
        return;  // The report says that these settings are unknown.
    }
}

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

// A capture is passed around, so it gets no paths. Nor does it get a motion table.
void addValue(const entry* item, const std::string& key, format::Entries& entries) {
    constexpr label maxTokens = 32;
    constexpr std::size_t maxLength = 200;
    const ITstream* tokens = item != nullptr && item->isStream() ? &item->stream() : nullptr;
    if (tokens == nullptr || tokens->size() > maxTokens) {
        return;
    }
    const std::string text = tokens->toString();
    if (text.size() <= maxLength && text.find('/') == std::string::npos) {
        entries[key] = text;
    }
}

void addValues(const dictionary& dict, std::initializer_list<const char*> keys,
               format::Entries& entries) {
    for (const char* key : keys) {
        addValue(dict.findEntry(key, keyType::LITERAL), key, entries);
    }
}

void flatten(const dictionary& dict, const std::string& prefix, format::Entries& entries) {
    constexpr std::size_t maxEntries = 128;
    for (const entry& item : dict) {
        const std::string key = prefix + item.keyword().c_str();
        if (item.isDict()) {
            flatten(item.dict(), key + ".", entries);
        } else if (entries.size() < maxEntries) {
            addValue(&item, key, entries);
        }
    }
}

const char* trueOrFalse(bool value) { return value ? "true" : "false"; }

bool isOn(const dictionary& dict, const word& key) {
    const HarmlessParsing harmless;
    try {
        return dict.getOrDefault(key, false);
    } catch (const error&) {
        return false;  // A solver that does not read it puts up with any value.
    }
}

format::Section describeControl(const Time& runTime) {
    const bool compresses = runTime.writeCompression() == IOstreamOption::COMPRESSED;
    const bool adjusts = isOn(runTime.controlDict(), "adjustTimeStep");
    format::Entries control{{"writeControl", "timeStep"},
                            {"purgeWrite", "0"},
                            {"writeFormat", IOstreamOption::formatNames[runTime.writeFormat()]},
                            {"writeCompression", trueOrFalse(compresses)},
                            {"writePrecision", std::to_string(IOstream::defaultPrecision())},
                            {"runTimeModifiable", trueOrFalse(runTime.runTimeModifiable())},
                            {"adjustTimeStep", trueOrFalse(adjusts)},
                            {"fileHandler", fileHandler().type()},
                            {"commsType", UPstream::commsTypeNames[UPstream::defaultCommsType]},
                            {"nProcsSimpleSum", std::to_string(UPstream::nProcsSimpleSum)},
                            {"nPollProcInterfaces", std::to_string(UPstream::nPollProcInterfaces)},
                            {"floatTransfer", trueOrFalse(UPstream::floatTransfer)}};
    addValues(runTime.controlDict(),
              {"writeControl", "writeInterval", "purgeWrite", "endTime", "deltaT"}, control);
    return {"control", control};
}

void describeFunctions(const Time& runTime, format::Facts& facts) {
    constexpr std::size_t maxFunctions = 1024;
    const dictionary* functions = runTime.controlDict().findDict("functions", keyType::LITERAL);
    if (functions == nullptr) {
        return;
    }
    const auto maxSections = facts.size() + maxFunctions;
    for (const entry& function : *functions) {
        if (function.isDict() && facts.size() < maxSections) {
            facts.push_back({"function", {{"name", function.keyword()}}});
            addValues(function.dict(), foamscope::symbols::function_keys, facts.back().entries);
        }
    }
}

format::Section describeMesh(const polyMesh& mesh) {
    format::Section section{"mesh", {{"region", regionOf(mesh)}, {"type", mesh.type()}}};
    // A solver whose mesh is a plain fvMesh ignores the dictionary.
    if (mesh.type() != "fvMesh" && mesh.type() != polyMesh::typeName) {
        const Time& runTime = mesh.time();
        withDictionary(
            runTime.globalPath() / runTime.constant() / regionOf(mesh) / "dynamicMeshDict",
            [&](const dictionary& dict) { flatten(dict, "set.", section.entries); });
    }
    return section;
}

void describeSolution(const polyMesh& mesh, format::Facts& facts) {
    const auto* fvSolution = mesh.cfindObject<IOdictionary>("fvSolution");
    if (fvSolution == nullptr) {
        return;
    }
    const auto add = [&](const char* section, const char* key, const entry& item) {
        if (item.isDict()) {
            facts.push_back({section, {{"region", regionOf(mesh)}, {key, item.keyword()}}});
            flatten(item.dict(), "set.", facts.back().entries);
        }
    };
    if (const dictionary* solvers = fvSolution->findDict("solvers")) {
        for (const entry& solver : *solvers) {
            add("solver", "fields", solver);
        }
    }
    for (const char* name : foamscope::symbols::algorithm_names) {
        if (const entry* algorithm = fvSolution->findEntry(name, keyType::LITERAL)) {
            add("algorithm", "name", *algorithm);
        }
    }
}

}  // namespace

void describeSettings(const Time& runTime, format::Facts& facts) {
    facts.push_back(describeControl(runTime));
    describeFunctions(runTime, facts);
    for (const polyMesh* mesh : meshesOf(runTime)) {
        facts.push_back(describeMesh(*mesh));
        describeSolution(*mesh, facts);
    }
}

// The mesh does not say how it was cut. The dictionary does, unless it has been changed since.
void describeDecomposition(const Time& runTime, format::Entries& run) {
    const label ranks = UPstream::nProcs();
    withDictionary(decomposeParDictPath(runTime), [&](const dictionary& dict) {
        if (dict.get<label>("numberOfSubdomains") != ranks) {
            return;
        }
        const auto method = dict.get<word>("method");
        run["decomposition"] = method;
        const dictionary* coeffs = dict.findDict(word(method + "Coeffs"));
        coeffs = coeffs == nullptr ? dict.findDict("coeffs") : coeffs;
        List<scalar> weights;
        if (coeffs != nullptr && coeffs->readIfPresent("processorWeights", weights)) {
            for (const scalar weight : weights) {
                auto& text = run["processor_weights"];
                text += (text.empty() ? "" : " ") + name(weight);
            }
        }
    });
}

}  // namespace Foam::foamScopeMonitor
