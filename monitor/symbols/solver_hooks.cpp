// Times the making and running of linear solvers, and reads what each solve returns.
#include <cxxabi.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <utility>

#include "comm/untrapped.h"
#include "monitor/symbols/hooks.h"
#include "monitor/symbols/names.h"

namespace foamscope::symbols {
namespace {

using Suffixes = std::span<const std::string_view>;

constexpr std::array<std::string_view, 1> scalar_suffixes{""};
constexpr std::array<std::string_view, 3> vector_suffixes{"x", "y", "z"};
constexpr std::array<std::string_view, 6> symmetric_suffixes{"xx", "xy", "xz", "yy", "yz", "zz"};
constexpr std::array<std::string_view, 9> tensor_suffixes{"xx", "xy", "xz", "yx", "yy",
                                                          "yz", "zx", "zy", "zz"};

constexpr const char* unreadable_solves =
    "some solves were not recorded: their results are not laid out as in any known OpenFOAM";

struct Tolerances {
    double absolute;
    double relative;
};

// From the making of a solver to the end of its solve.
struct Solving {
    bool is_made = false;
    std::uint64_t ticks = 0;
    std::uint64_t mpi_ticks = 0;
    std::optional<Tolerances> tolerances;
};

constinit Solving solving;

// The solvers that a solver makes, such as GAMG's for its coarsest level, are not in the log.
bool is_inside_solver = false;

bool is_measuring() { return !is_inside_solver && watch.layout && recording() != nullptr; }

// An exception leaves nothing to the next solve.
void make_measured(Call& call, std::string_view field) {
    const intercept::Raised inside(is_inside_solver);
    const auto before = std::exchange(solving, {});
    const auto begin = monitor::Reading::now();
    make_in_scope(call, format::ScopeKind::linear_solver, field);
    const auto end = monitor::Reading::now();
    solving.ticks = before.ticks + intercept::elapsed(begin.ticks, end.ticks);
    solving.mpi_ticks = before.mpi_ticks + end.totals.mpi_ticks - begin.totals.mpi_ticks;
}

// Where the solver's name is given, it comes before the field's.
template <std::size_t field_index>
void make_solver(Call& call) {
    if (!is_measuring()) {
        call.make();
        return;
    }
    if (std::exchange(solving, {}).is_made) {
        note_missing("some solves were not found: their linear solver cannot be hooked");
    }
    make_measured(call, text_of(call.pointer<field_index>(), *watch.layout));
    solving.is_made = true;
}

// The first check is the outermost solver's.
template <typename Scalar>
void check_convergence(Call& call) {
    if (is_inside_solver && !solving.tolerances) {
        solving.tolerances = {scalar_at(call.pointer<1>(), sizeof(Scalar)),
                              scalar_at(call.pointer<2>(), sizeof(Scalar))};
    }
    call.make();
}

// The solvers skip their check after the last iteration that they may make. A fixed number of
// sweeps reports a residual of 0.
bool hit_limit(const Outcome& outcome, const std::optional<Tolerances>& tolerances) {
    if (!outcome.stopped_short || outcome.iterations == 0) {
        return false;
    }
    const Untrapped untrapped;
    const volatile double residual = outcome.final_residual;
    const volatile double initial = outcome.initial_residual;
    const auto [absolute, relative] = tolerances.value_or(Tolerances{0, 0});
    const volatile bool falls_short =
        residual != 0 && !(residual < std::max(absolute, relative * initial));
    return falls_short;
}

// A coupled solve is logged once for each component, and they share its time equally.
void book(monitor::Monitor& monitor, const Call& call, const std::string& field,
          Suffixes suffixes) {
    const auto cost = std::exchange(solving, {});
    const auto outcomes =
        outcomes_of(call.returned_object(), field, suffixes.size(), *watch.layout);
    if (outcomes.empty()) {
        note_missing(unreadable_solves);
    }
    for (std::size_t index = 0; index < outcomes.size(); ++index) {
        const auto& outcome = outcomes[index];
        monitor.add({.region = current_region(),
                     .field = field + std::string(suffixes[index]),
                     .solver = outcome.solver,
                     .iterations = outcome.iterations,
                     .initial_residual = outcome.initial_residual,
                     .final_residual = outcome.final_residual,
                     .ticks = cost.ticks / outcomes.size(),
                     .mpi_ticks = cost.mpi_ticks / outcomes.size(),
                     .hit_limit = hit_limit(outcome, cost.tolerances)});
    }
}

// A solver's first member, after the pointer to its virtual table, is the field's name.
std::optional<std::string> field_of_solver(const Call& call) noexcept {
    std::optional<std::string> field;
    recording()->attempt([&] {
        field = checked_text_of(static_cast<const char*>(call.pointer<0>()) + sizeof(void*),
                                *watch.layout);
    });
    if (!field) {
        solving = {};
        note_missing(unreadable_solves);
    }
    return field;
}

template <const auto& suffixes>
void solve(Call& call) {
    const auto field = is_measuring() ? field_of_solver(call) : std::nullopt;
    if (!field) {
        call.make();
        return;
    }
    make_measured(call, *field);
    if (auto* monitor = recording()) {
        monitor->attempt([&] { book(*monitor, call, *field, suffixes); });
    }
}

void solve_coarsest_level(Call& call) {
    make_in_scope(call, format::ScopeKind::coarsest_level, coarsest_level_scope);
}

// The mangled name of the lduMatrix::solver or LduMatrix<...>::solver that a class derives from.
std::string_view solver_base_of(const std::type_info& type) {
    const std::string_view name = type.name();
    if (name == "N4Foam9lduMatrix6solverE" ||
        (name.starts_with("N4Foam9LduMatrixI") && name.ends_with("6solverE"))) {
        return name;
    }
    if (const auto* single = dynamic_cast<const abi::__si_class_type_info*>(&type)) {
        return solver_base_of(*single->__base_type);
    }
    const auto* several = dynamic_cast<const abi::__vmi_class_type_info*>(&type);
    return several != nullptr && several->__base_count > 0
               ? solver_base_of(*several->__base_info[0].__base_type)
               : "";
}

}  // namespace

// A mangled name does not hold the type of the result. The class's ancestry and the parameters
// show that this is the virtual function, whose result is known.
std::optional<Detour> detour_of_solve(std::string_view symbol) {
    constexpr std::string_view function = "5solveERNS_5FieldI";
    const auto at = symbol.ends_with("_h") || symbol.ends_with("EE") ? symbol.find(function)
                                                                     : std::string_view::npos;
    if (at == std::string_view::npos) {
        return std::nullopt;
    }
    const auto type_symbol = "_ZTIN" + std::string(symbol.substr(4, at - 4)) + "E";
    const auto* type = static_cast<const std::type_info*>(dlsym(RTLD_DEFAULT, type_symbol.c_str()));
    const auto base = type == nullptr ? "" : solver_base_of(*type);
    const auto more_references = std::ranges::count(symbol.substr(at + function.size()), 'R');
    if (more_references != (symbol.ends_with("_h") ? 1 : 0)) {
        return std::nullopt;
    }
    if (symbol.ends_with("_h")) {
        return base == "N4Foam9lduMatrix6solverE"
                   ? std::optional(Detour{solve<scalar_suffixes>, Returns::object})
                   : std::nullopt;
    }
    static constexpr std::array<std::pair<std::string_view, void (*)(Call&)>, 6> coupled{{
        {"N4Foam9LduMatrixId", solve<scalar_suffixes>},
        {"N4Foam9LduMatrixIf", solve<scalar_suffixes>},
        {"N4Foam9LduMatrixINS_15SphericalTensorI", solve<scalar_suffixes>},
        {"N4Foam9LduMatrixINS_6VectorI", solve<vector_suffixes>},
        {"N4Foam9LduMatrixINS_10SymmTensorI", solve<symmetric_suffixes>},
        {"N4Foam9LduMatrixINS_6TensorI", solve<tensor_suffixes>},
    }};
    for (const auto& [prefix, around] : coupled) {
        if (base.starts_with(prefix)) {
            return Detour{around, Returns::object};
        }
    }
    return std::nullopt;
}

std::span<const Rule> solver_rules() {
    static constexpr std::array<Rule, 5> rules{{
        {"9lduMatrix6solver3NewERKNS_4wordES4_", {make_solver<1>, Returns::object}},
        {"9lduMatrix6solver3NewERKNS_4wordERKS0_", {make_solver<0>, Returns::object}},
        {"17SolverPerformanceIdE16checkConvergenceERKdS3_", {check_convergence<double>}},
        {"17SolverPerformanceIfE16checkConvergenceERKfS3_", {check_convergence<float>}},
        {"10GAMGSolver18solveCoarsestLevelE", {solve_coarsest_level}},
    }};
    return rules;
}

}  // namespace foamscope::symbols
