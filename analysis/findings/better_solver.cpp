// Costs are counted in iterations of PCG with DIC. The figures are from pitzDaily and cavity.
#include <fmt/core.h>

#include <cmath>

#include "analysis/findings/numbers.h"
#include "analysis/findings/phrases.h"
#include "analysis/findings/solver_use.h"

namespace foamscope::analysis::rules {
namespace {

constexpr double gamg_cycle = 4;
constexpr double unpreconditioned_iteration = 0.45;
constexpr double sweep = 0.75;

// Some 6 cycles for each tenfold fall of the residual, and 2 for making the levels.
double gamg_cycles(const SolverUse& use) {
    constexpr double decades_to_tolerance = 4;
    if (use.logged) {
        return 2 + 6 * std::clamp(use.logged->decades, 0.5, decades_to_tolerance);
    }
    double decades = 0;
    for (const auto* entry : use.entries) {
        const double fall = real_of(*entry, "set.relTol", 0);
        decades += fall > 0 ? std::clamp(-std::log10(fall), 0.5, decades_to_tolerance)
                            : decades_to_tolerance;
    }
    return 2 +
           6 * (use.entries.empty() ? decades_to_tolerance : ratio(decades, use.entries.size()));
}

// Nothing unless it would at least halve the time: the estimate is too rough for less.
std::optional<BetterSolver> gamg(const SolverUse& use, double iteration_cost) {
    const double now = use.iterations_per_solve() * iteration_cost;
    const double then = gamg_cycles(use) * gamg_cycle;
    if (then > now / 2) {
        return std::nullopt;
    }
    return BetterSolver{
        "GAMG", "solver GAMG;\nsmoother GaussSeidel;", std::max(then / now, 0.05),
        fmt::format(
            "GAMG usually reaches such a tolerance in {:.0f} cycles, each as costly as {:.0f} "
            "of the present iterations.",
            gamg_cycles(use), gamg_cycle / iteration_cost)};
}

// DILU refuses a symmetric matrix, so it is advised only for what the flow always carries.
bool is_convected(const SolverUse& use) {
    return std::ranges::all_of(use.fields, [](const std::string& field) {
        const auto name = field.substr(0, field.find('.'));
        return name == "Ux" || name == "Uy" || name == "Uz" || name == "k" || name == "epsilon" ||
               name == "omega" || name == "nuTilda" || name == "alpha";
    });
}

std::optional<BetterSolver> preconditioned(const SolverUse& use, bool is_symmetric) {
    if (auto multigrid = gamg(use, unpreconditioned_iteration); multigrid && is_symmetric) {
        return multigrid;
    }
    if (use.iterations_per_solve() < 10 || !(is_symmetric || is_convected(use))) {
        return std::nullopt;
    }
    const std::string name = is_symmetric ? "DIC" : "DILU";
    return BetterSolver{"the " + name + " preconditioner", "preconditioner " + name + ";", 0.6,
                        name +
                            " usually needs a quarter of the iterations, each a little over "
                            "twice as costly."};
}

}  // namespace

std::optional<BetterSolver> better_solver(const SolverUse& use) {
    const auto& solver = use.solver;
    const bool is_symmetric = solver.ends_with("PCG") || solver.ends_with("PPCR");
    const double iterations = use.iterations_per_solve();
    if (solver.starts_with("none") || (solver.starts_with("diagonal") && solver != "diagonal")) {
        return preconditioned(use, is_symmetric);
    }
    if (solver == "smoothSolver" && is_convected(use) && iterations >= 20) {
        return BetterSolver{"PBiCGStab", "solver PBiCGStab;\npreconditioner DILU;", 0.5,
                            "Beyond 20 sweeps, PBiCGStab usually takes half the time or less."};
    }
    if (solver == "smoothSolver") {
        return gamg(use, sweep);
    }
    // Hundreds of cycles are beyond what a smoother can mend.
    if (solver == "GAMG" && iterations >= 30 && iterations < 500 &&
        use.fields.front().starts_with('p') && !use.entries.empty() &&
        text_of(*use.entries.front(), "set.smoother").find("DIC") == std::string::npos) {
        return BetterSolver{
            "a stronger smoother", "smoother DICGaussSeidel;", 0.7,
            "DICGaussSeidel usually needs a third of the cycles, each twice as costly."};
    }
    return is_symmetric && !solver.starts_with("GAMG") ? gamg(use, 1) : std::nullopt;
}

void advise_better_solver(const SolverUse& use, const BetterSolver& better, Finding& finding) {
    finding.details["cause"] = "method";
    finding.title = fmt::format("The equation for {} is solved by a slow method.", use.fields[0]);
    finding.action =
        fmt::format("Solve for {} with {}, to the same accuracy.", use.fields[0], better.name);
    finding.change = use.change(better.keywords);
    finding.advice = fmt::format("Use {}, with the same tolerances. {}", better.name,
                                 append_to(finding.change.where, finding.change.text));
    finding.gain_s = use.cost_s * (1 - better.time_left);
    finding.basis = better.basis;
}

}  // namespace foamscope::analysis::rules
