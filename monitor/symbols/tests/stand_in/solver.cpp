// A time loop on the stand-in, with floating-point traps on, that logs as a solver does.
#include <cfenv>
#include <cstdio>
#include <stdexcept>

#include "monitor/symbols/tests/stand_in/foam.h"

namespace {

using namespace Foam;

void solve(const word& name, Field<scalar>& psi, label iterations) {
    const auto result = lduMatrix::solver::New(name, {})->solve(psi, {scalar(iterations)}, 1);
    std::printf(
        "%s:  Solving for %s, Initial residual = %g, Final residual = %g, No Iterations %ld\n",
        result.solver.c_str(), result.field.c_str(), double{result.initial_residual},
        double{result.final_residual}, long{result.iterations});
}

void take_step(Time& time, Field<scalar>& psi) {
    std::printf("Time = %g\n", double{time.value});
    const polyMesh passing(17);
    try {
        solve("p", psi, -1);
    } catch (const std::domain_error& error) {
        std::printf("caught %s\n", error.what());
    }
    solve("p", psi, time.index);
    std::puts(time.subCycle(2).c_str());
    while (time.index < 0 && time.run()) {
        ++time;
        solve("aFieldOfMoreThan15Letters", psi, 3);
    }
    time.endSubCycle();
}

}  // namespace

int main() {
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    const auto time = std::make_unique<Time>(9);
    const polyMesh mesh(static_cast<label>(sizeof(label) == 8 ? 5'000'000'000 : 5'000));
    Field<scalar> psi{0};
    solve("start", psi, 1);
    // The last step is left without another run().
    while (time->index < 3 && time->run()) {
        take_step(++*time, psi);
    }
    snappySnapDriver driver;
    driver.doSnap(1, 2.5, 3, 4, 5, 6, 7, true, 9.5F, {10.5, 11.5, 12.5}, 13);
    std::printf("%s%g\n", driver.seen.c_str(),
                double{std::make_unique<Impostor>()->solve(psi, psi, 0)});
}
