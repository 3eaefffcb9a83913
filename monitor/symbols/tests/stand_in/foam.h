// Has the names of OpenFOAM's functions and the layout of its results, and does none of its work.
#pragma once

#include <array>
#include <memory>
#include <string>

#pragma GCC visibility push(default)
namespace Foam {

using scalar = SCALAR;
using label = LABEL;

extern const char* const FOAMversion;

struct word : std::string {
    using std::string::string;
};

template <typename T>
struct Field {
    T value;
};

struct Performance {
#ifdef HAS_OTHER_RESULTS
    std::array<std::size_t, 4> in_front{16, 3, 3, 0};  // Like a string, but for its pointer.
#endif
    word solver;
    word field;
    scalar initial_residual;
    scalar final_residual;
    label iterations;
    bool converged;
    bool singular;
};

struct lduMatrix {
    struct solver {
        explicit solver(word name);
        virtual ~solver();
        static std::unique_ptr<solver> New(const word& name, const lduMatrix& matrix);
        virtual Performance solve(Field<scalar>& psi, const Field<scalar>& source,
                                  unsigned char component) const = 0;

        word field;
    };
};

/// Takes as many iterations as the source says, and throws if that is negative.
struct PCG : lduMatrix::solver {
    using solver::solver;
    Performance solve(Field<scalar>& psi, const Field<scalar>& source,
                      unsigned char component) const override;
};

/// Has a solver's parameters, and is none.
struct Impostor {
    virtual ~Impostor();
    virtual scalar solve(Field<scalar>& psi, const Field<scalar>& source,
                         unsigned char component) const;
};

struct primitiveMesh {
    ~primitiveMesh();
    void reset(label points, label internal_faces, label faces, label cells);

    label size = 0;
};

struct polyMesh : primitiveMesh {
    explicit polyMesh(label cells);
    ~polyMesh();
};

struct Time {
    static const word typeName;

    explicit Time(label steps);
    virtual ~Time();
    [[nodiscard]] virtual bool run() const;
    virtual Time& operator++();
    virtual void setTime(scalar time, label step);
    virtual word subCycle(label cycles);
    virtual void endSubCycle();

    label last;
    label index = 0;
    scalar value = 0;
    label outer_index = 0;
};

/// Its parameters overflow both kinds of register.
struct snappySnapDriver {
    void doSnap(long a, double b, long c, long d, long e, long f, long g, bool h, float i,
                std::array<double, 3> j, long k);

    std::string seen;
};

}  // namespace Foam
#pragma GCC visibility pop
