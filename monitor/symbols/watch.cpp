#include "monitor/symbols/watch.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

#include "monitor/core/io_hooks.h"
#include "monitor/symbols/hooks.h"
#include "monitor/symbols/names.h"

namespace foamscope::symbols {

constinit Watch watch;

namespace {

constexpr const char* run_symbol = "_ZNK4Foam4Time3runEv";

// Never destroyed: the function object may have put its own hooks in front of these.
intercept::Rebinder* rebinder = nullptr;

std::array<const char*, 8> missing{};

bool any_is_bound(std::initializer_list<const char*> symbols) {
    return std::ranges::any_of(symbols, [](auto symbol) { return rebinder->has_bound(symbol); });
}

void take_stock() {
    watch.layout = find_layout();
    watch.sees_steps = any_is_bound({run_symbol}) && any_is_bound({"_ZN4Foam4TimeppEv"}) &&
                       any_is_bound({"_ZN4Foam4Time7setTimeEdi", "_ZN4Foam4Time7setTimeEdl",
                                     "_ZN4Foam4Time7setTimeEfi", "_ZN4Foam4Time7setTimeEfl"}) &&
                       any_is_bound({"_ZN4Foam4Time8subCycleEi", "_ZN4Foam4Time8subCycleEl"}) &&
                       any_is_bound({"_ZN4Foam4Time11endSubCycleEv"});
    watch.sees_meshes_end = any_is_bound({"_ZN4Foam13primitiveMeshD2Ev"});
    watch.sees_triggers_end = any_is_bound({"_ZN4Foam16profilingTriggerD1Ev"});
    if (!watch.sees_steps) {
        note_missing("time steps were not found: this OpenFOAM's time loop cannot be hooked");
    }
    if (!watch.layout) {
        note_missing("solves were not recorded: this OpenFOAM's strings or numbers are unknown");
    } else if (!any_is_bound({"_ZNK4Foam3PCG5solveERNS_5FieldIdEERKS2_h",
                              "_ZNK4Foam3PCG5solveERNS_5FieldIfEERKS2_h"})) {
        note_missing("solves were not found: this OpenFOAM's linear solvers cannot be hooked");
    }
    ++watch.revision;
}

void make_time(Call& call) {
    static bool is_first = true;
    if (std::exchange(is_first, false) && is_watching()) {
        try {
            take_stock();
        } catch (const std::bad_alloc&) {
            watch.layout.reset();
        }
        watch.listener.case_opens();
    }
    call.make();
}

// Also while standing aside: the function object hooks only the slots that lead where the others
// do.
void open_library(Call& call) {
    call.make();
    try {
        if (is_watching()) {
            rebinder->refresh();
        }
    } catch (const std::bad_alloc&) {
        note_missing("a library was not hooked, for want of memory");
    }
}

std::span<const Rule> loading_rules() {
    static constexpr std::array<Rule, 2> rules{
        {{"4TimeC", {make_time}}, {"6dlOpenE", {open_library}}}};
    return rules;
}

std::optional<Detour> detour_of(const char* symbol) {
    const bool is_const = std::strncmp(symbol, "_ZNK4Foam", 9) == 0;
    if (!is_const && std::strncmp(symbol, "_ZN4Foam", 8) != 0) {
        return std::nullopt;
    }
    const std::string_view name = symbol + (is_const ? 9 : 8);
    for (const auto rules :
         {loading_rules(), time_rules(), mesh_rules(), scope_rules(), solver_rules()}) {
        for (const auto& rule : rules) {
            if (name.size() > 2 && name[2] == rule.name[2] && name.starts_with(rule.name)) {
                return rule.detour;
            }
        }
    }
    if (is_const) {
        return detour_of_solve(symbol);
    }
    return is_mesh_update(symbol) ? std::optional(Detour{update_mesh}) : std::nullopt;
}

std::optional<intercept::Hook> hook_of(const char* symbol) {
    const auto detour = detour_of(symbol);
    auto hook = detour ? hook_with(symbol, *detour) : std::nullopt;
    if (detour && !hook) {
        note_missing("some solvers or meshes were not hooked: there are too many classes of them");
    }
    return hook;
}

template <typename T>
const T* variable_named(const char* symbol) {
    return static_cast<const T*>(dlsym(RTLD_DEFAULT, symbol));
}

// openfoam.com has a number, and openfoam.org a text.
void describe_version(format::Entries& run) {
    run["openfoam"] = "unknown";
    if (const auto* api = variable_named<int>("_ZN4Foam11foamVersion3apiE")) {
        run["openfoam"] = "v" + std::to_string(*api);
    } else if (const auto* version = variable_named<const char*>("_ZN4Foam11FOAMversionE")) {
        run["openfoam"] = *version;
    }
    const auto* build = variable_named<void>("_ZN4Foam11foamVersion5buildB5cxx11E");
    if (build != nullptr && watch.layout) {
        run["openfoam_build"] = text_of(build, *watch.layout);
    } else if (const auto* text = variable_named<const char*>("_ZN4Foam9FOAMbuildE")) {
        run["openfoam_build"] = *text;
    }
}

}  // namespace

void watch_openfoam(const Listener& listener) noexcept {
    if (dlsym(RTLD_DEFAULT, run_symbol) == nullptr) {
        return;
    }
    watch.listener = listener;
    try {
        rebinder = new intercept::Rebinder({}, monitor::is_monitored_object, hook_of);
    } catch (const std::bad_alloc&) {
        watch.stands_aside = true;
    }
}

bool is_watching() noexcept { return rebinder != nullptr; }

void record_into(monitor::Monitor* monitor) noexcept { watch.monitor = monitor; }

monitor::Monitor* recording() noexcept {
    const bool records =
        !watch.stands_aside && intercept::on_owner_thread() && !intercept::tally.busy;
    return records ? watch.monitor : nullptr;
}

void note_missing(const char* sentence) noexcept {
    for (auto& known : missing) {
        if (known == nullptr) {
            known = sentence;
            ++watch.revision;
        }
        if (known == sentence) {
            return;
        }
    }
}

// That its library is loaded says nothing: the object may be disabled.
bool function_object_is_recording() noexcept try {
    const auto loaded_as = [](std::string_view name) {
        auto objects = intercept::loaded_objects();
        std::erase_if(objects, [&](const auto& object) {
            return !intercept::file_name_of(object.path).starts_with(name);
        });
        return objects;
    };
    bool has_hooks = false;
    for (const auto& ours : loaded_as("libfoamScope.so")) {
        for (const auto& theirs : loaded_as("libOpenFOAM.so")) {
            theirs.for_each_import(
                [](const char* /*symbol*/) { return true; },
                [&](const intercept::Import& import) { has_hooks |= ours.contains(*import.slot); });
        }
    }
    return has_hooks;
} catch (const std::bad_alloc&) {
    return false;
}

void end_slice_if_due() noexcept {
    if (recording() != nullptr && intercept::ticks() >= intercept::tally.deadline) {
        intercept::tally.on_deadline();
    }
}

format::Entries describe_openfoam() {
    format::Entries run;
    describe_version(run);
    if (const char* name = std::getenv("FOAM_CASENAME"); name != nullptr && watch.revision > 0) {
        run["case"] = name;
    }
    for (const char* sentence : missing) {
        if (sentence != nullptr) {
            auto& all = run["not_found"];
            all += (all.empty() ? "" : "; ") + std::string(sentence);
        }
    }
    return run;
}

std::size_t description_revision() noexcept { return watch.revision; }

}  // namespace foamscope::symbols
