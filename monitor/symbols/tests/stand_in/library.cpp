#include <stdexcept>

#include "monitor/symbols/tests/stand_in/foam.h"

namespace Foam {

const char* const FOAMversion = "stand-in";
const word Time::typeName = "time";

lduMatrix::solver::solver(word name) : field(std::move(name)) {}
lduMatrix::solver::~solver() = default;

std::unique_ptr<lduMatrix::solver> lduMatrix::solver::New(const word& name,
                                                          const lduMatrix& /*matrix*/) {
    return std::make_unique<PCG>(name);
}

Performance PCG::solve(Field<scalar>& psi, const Field<scalar>& source,
                       unsigned char component) const {
    if (source.value < 0) {
        throw std::domain_error("negative");
    }
    psi.value += source.value + static_cast<scalar>(component);
    return {.solver = "aPreconditionerAndPCG",
            .field = field,
            .initial_residual = 1 / (1 + psi.value),
            .final_residual = scalar{0.125} / (1 + psi.value),
            .iterations = static_cast<label>(source.value),
            .converged = true,
            .singular = false};
}

Impostor::~Impostor() = default;

scalar Impostor::solve(Field<scalar>& psi, const Field<scalar>& source,
                       unsigned char /*component*/) const {
    return psi.value + source.value;
}

primitiveMesh::~primitiveMesh() { size = 0; }

void primitiveMesh::reset(label /*points*/, label /*internal_faces*/, label /*faces*/,
                          label cells) {
    size = cells;
}

polyMesh::polyMesh(label cells) { reset(1, 2, 3, cells); }
polyMesh::~polyMesh() = default;

Time::Time(label steps) : last(steps) {}
Time::~Time() = default;

bool Time::run() const { return index < last; }

Time& Time::operator++() {
    setTime(static_cast<scalar>(index + 1) / 4, index + 1);
    return *this;
}

void Time::setTime(scalar time, label step) {
    value = time;
    index = step;
}

word Time::subCycle(label cycles) {
    outer_index = index;
    setTime(0, -cycles);
    return "the state before the sub-cycle";
}

void Time::endSubCycle() { index = outer_index; }

void snappySnapDriver::doSnap(long a, double b, long c, long d, long e, long f, long g, bool h,
                              float i, std::array<double, 3> j, long k) {
    for (const long whole : {a, c, d, e, f, g, h ? 1L : 0L, k}) {
        seen += std::to_string(whole) + " ";
    }
    for (const double real : {b, double{i}, j[0], j[1], j[2]}) {
        seen += std::to_string(real) + " ";
    }
}

}  // namespace Foam
