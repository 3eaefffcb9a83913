// Scopes around writing, function objects and meshing, and from openfoam.com's profiling triggers.
#include <algorithm>
#include <array>

#include "format/scope_names.h"
#include "monitor/symbols/hooks.h"
#include "monitor/symbols/names.h"

namespace foamscope::symbols {
namespace {

using format::ScopeKind;

void leave_scope(const void* token) noexcept {
    if (auto* monitor = recording()) {
        monitor->leave(token);
    }
}

void write_object(Call& call) { make_in_scope(call, ScopeKind::write, write_scope); }

void run_function_objects(Call& call) {
    make_in_scope(call, ScopeKind::function_object, format::scope_name::function_objects);
}

template <const std::string_view& name>
void run_meshing_phase(Call& call) {
    watch.listener.meshing_begins();
    make_in_scope(call, ScopeKind::user, name);
}

void balance_mesh(Call& call) { make_in_scope(call, ScopeKind::user, "balancing"); }

// An equation's trigger is named "region::field". One equation may be solved inside another.
struct OpenEquation {
    const void* trigger = nullptr;
    std::array<char, 200> region{};
};

constinit std::array<OpenEquation, 8> open_equations;
std::size_t equation_depth = 0;

void open_equation(const void* trigger, std::string_view name) {
    if (const auto end = name.find("::");
        end != std::string_view::npos && equation_depth < open_equations.size()) {
        auto& equation = open_equations[equation_depth++] = {trigger};
        name.substr(0, end).copy(equation.region.data(), equation.region.size() - 1);
    }
}

// AMI has triggers for each pair of faces, which would cost more than the work inside them.
bool wants_triggers() {
    auto* monitor = recording();
    return monitor != nullptr && watch.layout && watch.sees_triggers_end &&
           !monitor->is_inside(ScopeKind::ami);
}

void ask_for_trigger(Call& call) {
    call.make();
    if (wants_triggers()) {
        call.set_result(1);
    }
}

template <bool is_string>
void enter_trigger(Call& call) {
    call.make();
    const auto* name = static_cast<const char*>(call.pointer<1>());
    if (!wants_triggers() || name == nullptr) {
        return;
    }
    if (const auto scope = scope_of_trigger(is_string ? text_of(name, *watch.layout) : name)) {
        recording()->enter(call.pointer<0>(), scope->kind, scope->name);
        if (scope->kind == ScopeKind::equation) {
            open_equation(call.pointer<0>(), scope->name);
        }
    }
}

void leave_trigger(Call& call) {
    call.make();
    leave_scope(call.pointer<0>());
    while (equation_depth > 0 && open_equations[equation_depth - 1].trigger == call.pointer<0>()) {
        --equation_depth;
    }
}

}  // namespace

void make_in_scope(Call& call, ScopeKind kind, std::string_view name) {
    struct Leaving {
        const void* token;
        ~Leaving() { leave_scope(token); }
    };
    if (auto* monitor = recording()) {
        monitor->enter(&call, kind, name);
    }
    {
        const Leaving leaving{&call};
        call.make();
    }
    end_slice_if_due();
}

std::string_view current_region() {
    return equation_depth == 0 ? "" : open_equations[equation_depth - 1].region.data();
}

std::span<const Rule> scope_rules() {
    namespace names = format::scope_name;
    static constexpr std::array<Rule, 16> rules{{
        {"11regIOobject11writeObjectE", {write_object}},
        {"14objectRegistry11writeObjectE", {write_object}},
        {"18functionObjectList7executeE", {run_function_objects}},
        {"18functionObjectList3endEv", {run_function_objects}},
        {"18snappyRefineDriver8doRefineE", {run_meshing_phase<names::castellating>}},
        {"16snappySnapDriver6doSnapE", {run_meshing_phase<names::snapping>}},
        {"17snappyLayerDriver8doLayersE", {run_meshing_phase<names::adding_layers>}},
        {"14meshRefinement7balanceE", {balance_mesh, Returns::object}},
        {"16profilingTrigger8possibleEv", {ask_for_trigger}},
        {"16profilingTrigger5enterERKNSt7__cxx1112basic_string", {enter_trigger<true>}},
        {"16profilingTrigger5enterERKSs", {enter_trigger<true>}},
        {"16profilingTriggerC1ERKNS_6stringE", {enter_trigger<true>}},
        {"16profilingTriggerC1ERKNSt7__cxx1112basic_string", {enter_trigger<true>}},
        {"16profilingTriggerC1EPKc", {enter_trigger<false>}},
        {"16profilingTrigger4stopEv", {leave_trigger}},
        {"16profilingTriggerD1Ev", {leave_trigger}},
    }};
    return rules;
}

}  // namespace foamscope::symbols
