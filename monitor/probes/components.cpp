#include "monitor/probes/components.h"

#include <algorithm>
#include <array>

#include "format/samples.h"

#include "comm/intercept/loaded_objects.h"

namespace foamscope::monitor {
namespace {

using Strength = Claim::Strength;

// Whether `text` holds one of the words, which are separated by spaces. "^" anchors one.
bool mentions(std::string_view text, std::string_view words) {
    while (!words.empty()) {
        const auto word = words.substr(0, words.find(' '));
        words.remove_prefix(std::min(word.size() + 1, words.size()));
        if (word.starts_with('^') ? text.starts_with(word.substr(1))
                                  : text.find(word) != std::string_view::npos) {
            return true;
        }
    }
    return false;
}

struct Rule {
    std::string_view component;
    Strength strength;
    std::string_view functions;  ///< Without "Foam::".
    std::string_view libraries;
};

// The first that matches counts, by function and only then by library.
constexpr std::array<Rule, 16> rules{{
    // The stress term is assembled by these classes even in a laminar case.
    {"assembly", Strength::matrices, "::divDev", ""},
    {"fields", Strength::fields, "^laminarModel< ^laminarModels::Stokes ^turbulenceModel::", ""},
    {"linear_solvers", Strength::model,
     "^GAMG ^PCG:: ^PPCG:: ^PPCR:: ^FPCG:: ^PBiC ^PCICG< ^smoothSolver:: ^SmoothSolver< "
     "^lduMatrix::solver::",
     ""},
    {"function_objects", Strength::model, "^functionObject", "FunctionObjects"},
    {"files", Strength::model, "^Time::writeObject ^regIOobject::writeObject ^fileOperation", ""},
    // Streamlines are tracked by these as well, so they yield to a function object.
    {"particles", Strength::properties, "^Cloud< ^particle::", "^liblagrangian."},
    {"particles", Strength::model, "Cloud< Parcel<", "^liblagrangian ^libDSMC"},
    {"chemistry", Strength::model,
     "hemistryModel ^combustionModels:: Reaction< ^ode< ^EulerImplicit<",
     "hemistryModel ^libcombustionModels"},
    {"radiation", Strength::model, "^radiation::", "^libradiationModels"},
    {"turbulence", Strength::model,
     "RASModel LESModel ^laminarModels:: ^kOmegaSST ^SpalartAllmaras ^eddyViscosity< "
     "^nonlinearEddyViscosity< ^ReynoldsStress< ^EddyDiffusivity< WallFunction",
     "urbulenceModels"},
    {"mesh_motion", Strength::model, "FvMesh::update FvMeshAMI::update ^fvMesh::movePoints",
     "^libdynamicFvMesh ^libtopoChangerFvMesh ^libfvMotionSolvers"},
    {"multiphase", Strength::model,
     "^MULES:: ^isoAdvection::", "^libinterfaceProperties ^libgeometricVoF haseSystem"},
    {"thermophysics", Strength::properties, "Thermo< Thermo:: Mixture< ^species:: Transport<",
     "hermophysical Thermo ^libspecie TransportModels"},
    {"assembly", Strength::matrices, "^fvm:: ^fvMatrix< ^faMatrix< ^fam:: ::fvm ^fv::optionList",
     ""},
    {"boundary_conditions", Strength::matrices,
     "::correctBoundaryConditions ::updateCoeffs ^GeometricBoundaryField<...>::evaluate", ""},
    {"explicit_operators", Strength::operators,
     "^fvc:: ^fac:: ::grad ::calcGrad ::fvc Scheme<...>::interpolate ::dotInterpolate", ""},
}};

// Each library has its own copies of these templates, and all share the one that is loaded first.
// So where such a function lies says nothing about who called it.
bool is_shared_template(std::string_view function) {
    return function.find('<') != std::string_view::npos &&
           mentions(function,
                    "^std:: ^Foam::operator ^Foam::Geometric ^Foam::Dimensioned ^Foam::Field "
                    "^Foam::List ^Foam::UList ^Foam::PtrList ^Foam::HashTable ^Foam::tmp< "
                    "^Foam::fvm:: ^Foam::fvc:: ^Foam::fvMatrix ^Foam::fvPatchField "
                    "^Foam::fvsPatchField ^Foam::Detail:: ^Foam::reuseTmp");
}

bool is_free_template(std::string_view name) {
    return name.ends_with('>') && name.find("::") == std::string_view::npos;
}

Claim claim_in_openfoam(std::string_view library, std::string_view name) {
    const bool is_template = name.find('<') != std::string_view::npos;
    for (const auto& rule : rules) {
        if (mentions(name, rule.functions)) {
            return {rule.strength, std::string(rule.component)};
        }
    }
    for (const auto& rule : rules) {
        if (!is_template && mentions(library, rule.libraries)) {
            return {rule.strength, std::string(rule.component)};
        }
    }
    return {Strength::fields, "fields"};
}

}  // namespace

Maker maker_of(std::string_view path, std::string_view openfoam_folder) {
    const auto name = intercept::file_name_of(path);
    if (mentions(name, "^libmpi. ^libmpi_ ^libmpich ^libmpifort ^libPstream.")) {
        return Maker::mpi;
    }
    if (mentions(name, "^libfoamScope. ^libfoamscope-preload.")) {
        return Maker::monitor;
    }
    if (mentions(name,
                 "^libc. ^libm. ^libmvec. ^libpthread. ^libstdc++. ^libc++ ^libgcc_s. ^libgomp. "
                 "^libomp. ^libgfortran. ^ld- ^linux-vdso.")) {
        return Maker::system;
    }
    if (!openfoam_folder.empty() && path.starts_with(std::string(openfoam_folder) + '/')) {
        return Maker::openfoam;
    }
    return mentions(path, "^/lib/ ^/lib64/ ^/usr/lib/ ^/usr/lib64/") ? Maker::system : Maker::user;
}

Claim claim_of(Maker maker, std::string_view library, std::string_view function, bool is_leaf) {
    constexpr std::string_view foam = "Foam::";
    const bool is_foam = function.starts_with(foam);
    const auto name = function.substr(is_foam ? foam.size() : 0);
    if (maker == Maker::mpi) {
        return {Strength::mpi, "mpi"};
    }
    if (maker == Maker::monitor) {
        return is_leaf ? Claim{Strength::mpi, "monitor"} : Claim{};
    }
    if (maker == Maker::user && !is_shared_template(function) &&
        !(is_foam && is_free_template(name))) {
        return {Strength::model, std::string(format::user_component) + std::string(library)};
    }
    if (is_foam) {
        return claim_in_openfoam(maker == Maker::openfoam ? library : "", name);
    }
    return {};
}

}  // namespace foamscope::monitor
