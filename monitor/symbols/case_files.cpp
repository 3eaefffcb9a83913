#include "monitor/symbols/case_files.h"

#include <optional>
#include <set>

#include "monitor/core/options.h"
#include "monitor/symbols/dictionary.h"
#include "monitor/symbols/names.h"

namespace foamscope::symbols {
namespace {

namespace fs = std::filesystem;

// Within these bounds, a block of facts has room for them all.
constexpr std::size_t most_sections = 400;
constexpr std::size_t most_entries = 128;

// A capture is passed around, so it gets no paths.
std::optional<std::string> value_of(const Setting* setting) {
    constexpr std::size_t longest = 200;
    const bool is_fit = setting != nullptr && setting->is_known && !setting->is_dictionary &&
                        setting->value.size() <= longest &&
                        setting->value.find('/') == std::string::npos;
    return is_fit ? std::optional(setting->value) : std::nullopt;
}

void copy_values(const Setting& dictionary, std::initializer_list<const char*> keys,
                 format::Entries& entries) {
    for (const char* key : keys) {
        if (const auto value = value_of(dictionary.find(key))) {
            entries[key] = *value;
        }
    }
}

// False if anything is in doubt: a reader would take a value that is left out for the default.
bool flatten(const Setting& dictionary, const std::string& prefix, format::Entries& entries) {
    bool is_known = dictionary.is_known;
    for (const auto& entry : dictionary.entries) {
        is_known &= entry.is_dictionary ? flatten(entry, prefix + entry.key + ".", entries)
                                        : entry.is_known;
        if (const auto value = value_of(&entry); value && entries.size() < most_entries) {
            entries[prefix + entry.key] = *value;
        }
    }
    return is_known;
}

bool add_flattened(const Setting& dictionary, format::Section section, format::Facts& facts) {
    const bool is_known = flatten(dictionary, "set.", section.entries);
    if (is_known) {
        facts.push_back(std::move(section));
    }
    return is_known;
}

void add_control(const Setting& file, format::Facts& facts) {
    format::Entries control{{"writeControl", "timeStep"}, {"purgeWrite", "0"}};
    copy_values(file,
                {"writeControl", "writeInterval", "writeFormat", "writePrecision", "purgeWrite",
                 "endTime", "deltaT"},
                control);
    for (const char* key : {"writeCompression", "runTimeModifiable", "adjustTimeStep"}) {
        if (const auto value = value_of(file.find(key))) {
            const bool is_on = monitor::option_parsers::is_on(*value) || value == "compressed";
            control[key] = is_on ? "true" : "false";
        }
    }
    facts.push_back({"control", control});
}

void add_functions(const Setting& functions, format::Facts& facts) {
    for (const auto& function : functions.entries) {
        if (function.is_dictionary && function.is_known) {
            facts.push_back({"function", {{"name", function.key}}});
            copy_values(function, function_keys, facts.back().entries);
        }
    }
}

// One entry of `solvers` may hide another, so they are given all or not at all.
void add_solution(const Setting& file, const std::string& region, format::Facts& facts) {
    if (const auto* solvers = file.find("solvers"); solvers != nullptr && solvers->is_known) {
        format::Facts all;
        const auto add = [&](const Setting& entry) {
            return !entry.is_dictionary
                       ? entry.is_known
                       : add_flattened(
                             entry, {"solver", {{"region", region}, {"fields", entry.key}}}, all);
        };
        if (std::ranges::all_of(solvers->entries, add)) {
            facts.insert(facts.end(), all.begin(), all.end());
        }
    }
    for (const char* name : algorithm_names) {
        if (const auto* algorithm = file.find(name)) {
            add_flattened(*algorithm, {"algorithm", {{"region", region}, {"name", name}}}, facts);
        }
    }
}

std::set<std::string> regions_of(const fs::path& folder) {
    std::set<std::string> regions{""};
    std::error_code ignored;
    for (fs::directory_iterator at(folder / "system", ignored), end; at != end;
         at.increment(ignored)) {
        if (fs::exists(at->path() / "fvSolution", ignored)) {
            regions.insert(at->path().filename());
        }
    }
    return regions;
}

}  // namespace

format::Facts settings_of_case(const fs::path& folder) {
    format::Facts facts;
    const auto control = read_dictionary(folder / "system/controlDict");
    if (control.is_known) {
        add_control(control, facts);
    }
    for (const auto& region : regions_of(folder)) {
        if (const auto file = read_dictionary(folder / "system" / region / "fvSolution");
            file.is_known) {
            add_solution(file, region, facts);
        }
        const auto motion = read_dictionary(folder / "constant" / region / "dynamicMeshDict");
        if (const auto type = value_of(motion.find("dynamicFvMesh"))) {
            add_flattened(motion, {"mesh", {{"region", region}, {"type", *type}}}, facts);
        }
    }
    if (const auto* functions = control.find("functions")) {
        add_functions(*functions, facts);
    }
    facts.resize(std::min(facts.size(), most_sections));
    return facts;
}

format::Entries decomposition_of_case(const fs::path& folder, int ranks) {
    const auto file = read_dictionary(folder / "system/decomposeParDict");
    const auto method = value_of(file.find("method"));
    if (!file.is_known || !method ||
        value_of(file.find("numberOfSubdomains")) != std::to_string(ranks)) {
        return {};
    }
    format::Entries run{{"decomposition", *method}};
    const auto* coeffs = file.find(*method + "Coeffs");
    coeffs = coeffs == nullptr ? file.find("coeffs") : coeffs;
    const auto* weights = coeffs == nullptr ? nullptr : coeffs->find("processorWeights");
    if (weights != nullptr && weights->is_known && weights->value.ends_with(" )")) {
        const auto list = weights->value.substr(weights->value.find('(') + 2);
        run["processor_weights"] = list.substr(0, list.rfind(' '));
    }
    return run;
}

}  // namespace foamscope::symbols

void foamscope_read_case(const char* folder, int ranks, foamscope::format::Facts& settings,
                         foamscope::format::Entries& decomposition) {
    settings = foamscope::symbols::settings_of_case(folder);
    decomposition = foamscope::symbols::decomposition_of_case(folder, ranks);
}
