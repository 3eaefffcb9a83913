#include "monitor/openfoam/solverHooks.H"

#include <utility>

#include "LduMatrix.H"
#include "comm/untrapped.h"
#include "fieldTypes.H"
#include "lduMatrix.H"
#include "monitor/openfoam/Session.H"
#include "monitor/openfoam/previous.H"
#include "monitor/openfoam/regions.H"
#include "monitor/openfoam/scopeHooks.H"

namespace Foam::foamScopeMonitor {

using foamscope::intercept::Raised;
using foamscope::monitor::Reading;

namespace {

// The solvers that a solver makes, such as GAMG's for its coarsest level, are not in the log.
bool insideSolver = false;

bool isMeasuring() { return Session::current() != nullptr && !insideSolver; }

// When a solver stops. These are its own values, so its defaults are included.
template <class Type>
struct Limits {
    label maxIter;
    Type tolerance;
    Type relTol;

    // converged() won't do: the solvers skip that check after the last iteration that they may
    // make. A fixed number of sweeps reports a residual of 0.
    [[nodiscard]] bool wereHit(const SolverPerformance<Type>& outcome, direction i) const {
        if (component(outcome.nIterations(), i) < maxIter) {
            return false;
        }
        const foamscope::Untrapped untrapped;
        const scalar residual = component(outcome.finalResidual(), i);
        const scalar goal = max(component(tolerance, i),
                                component(relTol, i) * component(outcome.initialResidual(), i));
        // Volatile, so that the arithmetic is done before the traps are back.
        const volatile bool fallsShort = residual != 0 && !(residual < goal);
        return fallsShort;
    }
};

// Adds up the cost of making and running one solver.
class SolverMeter {
public:
    auto measure(const word& field, auto work) {
        if (!isMeasuring()) {
            return work();
        }
        const Raised inside(insideSolver);
        const OpenScope scope(foamscope::format::ScopeKind::linear_solver, field);
        const auto begin = Reading::now();
        auto result = work();
        const auto end = Reading::now();
        ticks_ += foamscope::intercept::elapsed(begin.ticks, end.ticks);
        mpiTicks_ += end.totals.mpi_ticks - begin.totals.mpi_ticks;
        return result;
    }

    // A coupled solve is logged once for each component, and they share its time equally.
    template <class Type>
    SolverPerformance<Type> solve(const word& field, const lduMesh& mesh,
                                  const Limits<Type>& limits, auto work) {
        SolverPerformance<Type> outcome = measure(field, work);
        if (isMeasuring()) {
            auto& monitor = Session::current()->monitor();
            monitor.attempt([&] { book(monitor, mesh, limits, outcome); });
        }
        ticks_ = mpiTicks_ = 0;
        return outcome;
    }

private:
    template <class Type>
    void book(foamscope::monitor::Monitor& monitor, const lduMesh& mesh, const Limits<Type>& limits,
              const SolverPerformance<Type>& outcome) const {
        constexpr direction components = pTraits<Type>::nComponents;
        const word& region = mesh.hasDb() ? regionOf(mesh.thisDb()) : word::null;
        for (direction i = 0; i < components; ++i) {
            const std::string field =
                outcome.fieldName() + (components > 1 ? pTraits<Type>::componentNames[i] : "");
            monitor.add(
                {.region = region,
                 .field = field,
                 .solver = outcome.solverName(),
                 .iterations = static_cast<std::uint64_t>(component(outcome.nIterations(), i)),
                 .initial_residual = component(outcome.initialResidual(), i),
                 .final_residual = component(outcome.finalResidual(), i),
                 .ticks = ticks_ / components,
                 .mpi_ticks = mpiTicks_ / components,
                 .hit_limit = limits.wereHit(outcome, i)});
        }
    }

    std::uint64_t ticks_ = 0;
    std::uint64_t mpiTicks_ = 0;
};

class SegregatedProxy final : public lduMatrix::solver {
public:
    SegregatedProxy(autoPtr<solver>& real, const SolverMeter& meter)
        : solver(real->fieldName(), real->matrix(), real->interfaceBouCoeffs(),
                 real->interfaceIntCoeffs(), real->interfaces(), dictionary::null),
          real_(std::move(real)),
          meter_(meter) {}

    const word& type() const override { return real_->type(); }

    void read(const dictionary& controls) override { real_->read(controls); }

    solverPerformance solve(scalarField& psi, const scalarField& source,
                            direction cmpt) const override {
        return meter_.solve<scalar>(fieldName_, matrix_.mesh(), limits(),
                                    [&] { return real_->solve(psi, source, cmpt); });
    }

    solverPerformance scalarSolve(solveScalarField& psi, const solveScalarField& source,
                                  direction cmpt) const override {
        return meter_.solve<scalar>(fieldName_, matrix_.mesh(), limits(),
                                    [&] { return real_->scalarSolve(psi, source, cmpt); });
    }

private:
    // A pointer to member reaches what is protected in another object.
    [[nodiscard]] Limits<scalar> limits() const {
        const solver& real = *real_;
        return {real.*&SegregatedProxy::maxIter_, real.*&SegregatedProxy::tolerance_,
                real.*&SegregatedProxy::relTol_};
    }

    autoPtr<solver> real_;
    mutable SolverMeter meter_;
};

template <class Type>
// NOLINTNEXTLINE(readability-redundant-typename): clang before 16 needs it.
using CoupledSolver = typename LduMatrix<Type, scalar, scalar>::solver;

template <class Type>
class CoupledProxy final : public CoupledSolver<Type> {
public:
    CoupledProxy(autoPtr<CoupledSolver<Type>>& real, const SolverMeter& meter)
        : CoupledSolver<Type>(real->fieldName(), real->matrix(), dictionary::null),
          real_(std::move(real)),
          meter_(meter) {}

    const word& type() const override { return real_->type(); }

    void read(const dictionary& controls) override { real_->read(controls); }

    SolverPerformance<Type> solve(Field<Type>& psi) const override {
        return meter_.template solve<Type>(this->fieldName_, this->matrix_.mesh(), limits(),
                                           [&] { return real_->solve(psi); });
    }

private:
    [[nodiscard]] Limits<Type> limits() const {
        const CoupledSolver<Type>& real = *real_;
        return {real.*&CoupledProxy::maxIter_, real.*&CoupledProxy::tolerance_,
                real.*&CoupledProxy::relTol_};
    }

    autoPtr<CoupledSolver<Type>> real_;
    mutable SolverMeter meter_;
};

template <class Proxy>
auto makeMeasured(const word& field, auto make) {
    SolverMeter meter;
    auto solver = meter.measure(field, make);
    if (isMeasuring()) {
        // The proxy's own trigger would show up in OpenFOAM's profiling as a second solver.
        const Raised muted(triggersMuted);
        Session::current()->monitor().attempt([&] { solver.reset(new Proxy(solver, meter)); });
    }
    return solver;
}

using Coeffs = FieldField<Field, scalar>;

autoPtr<lduMatrix::solver> newSolver(const word& field, const lduMatrix& matrix,
                                     const Coeffs& boundary, const Coeffs& internal,
                                     const lduInterfaceFieldPtrsList& interfaces,
                                     const dictionary& controls) {
    return makeMeasured<SegregatedProxy>(field, [&] {
        return previous<newSolver>(field, matrix, boundary, internal, interfaces, controls);
    });
}

autoPtr<lduMatrix::solver> newNamedSolver(const word& name, const word& field,
                                          const lduMatrix& matrix, const Coeffs& boundary,
                                          const Coeffs& internal,
                                          const lduInterfaceFieldPtrsList& interfaces,
                                          const dictionary& controls) {
    return makeMeasured<SegregatedProxy>(field, [&] {
        return previous<newNamedSolver>(name, field, matrix, boundary, internal, interfaces,
                                        controls);
    });
}

template <class Type>
autoPtr<CoupledSolver<Type>> newCoupledSolver(const word& field,
                                              const LduMatrix<Type, scalar, scalar>& matrix,
                                              const dictionary& controls) {
    return makeMeasured<CoupledProxy<Type>>(
        field, [&] { return previous<newCoupledSolver<Type>>(field, matrix, controls); });
}

void solveCoarsestLevel(const void* gamg, solveScalarField& correction,
                        const solveScalarField& source) {
    const OpenScope scope(foamscope::format::ScopeKind::coarsest_level,
                          foamscope::symbols::coarsest_level_scope);
    previous<solveCoarsestLevel>(gamg, correction, source);
}

}  // namespace

std::vector<foamscope::intercept::Hook> solverHooks() {
    const std::string s = std::is_same_v<scalar, double> ? "d" : "f";
    const std::string segregated = "_ZN4Foam9lduMatrix6solver3NewERKNS_4wordE";
    const std::string rest = "RKS0_RKNS_10FieldFieldINS_5FieldE" + s +
                             "EESB_RKNS_8UPtrListIKNS_17lduInterfaceFieldEEERKNS_10dictionaryE";
    const auto coupled = [&s](const std::string& type) {
        return "_ZN4Foam9LduMatrixINS_" + type + "I" + s + "EE" + s + s +
               "E6solver3NewERKNS_4wordERKS3_RKNS_10dictionaryE";
    };
    const std::string solveType = std::is_same_v<solveScalar, double> ? "d" : "f";
    return {
        hookFor<solveCoarsestLevel>("_ZNK4Foam10GAMGSolver18solveCoarsestLevelERNS_5FieldI" +
                                    solveType + "EERKS2_"),
        hookFor<newSolver>(segregated + rest),
        hookFor<newNamedSolver>(segregated + "S4_" + rest),
        hookFor<newCoupledSolver<scalar>>("_ZN4Foam9LduMatrixI" + s + s + s +
                                          "E6solver3NewERKNS_4wordERKS1_RKNS_10dictionaryE"),
        hookFor<newCoupledSolver<vector>>(coupled("6Vector")),
        hookFor<newCoupledSolver<sphericalTensor>>(coupled("15SphericalTensor")),
        hookFor<newCoupledSolver<symmTensor>>(coupled("10SymmTensor")),
        hookFor<newCoupledSolver<tensor>>(coupled("6Tensor")),
    };
}

}  // namespace Foam::foamScopeMonitor
