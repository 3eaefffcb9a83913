#include "cli/doctor/tiny_case.h"

#include <fmt/core.h>

#include <fstream>

#include "cli/doctor/paths.h"

namespace foamscope::doctor {
namespace {

void write_foam_file(const fs::path& path, const char* type, const std::string& content) {
    fs::create_directories(path.parent_path());
    std::ofstream out(path);
    out << fmt::format("FoamFile {{ version 2.0; format ascii; class {}; object {}; }}\n{}\n", type,
                       path.filename().string(), content);
    if (!out.flush()) {
        throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
    }
}

// A unit cube from x = rank. Its last face is the one towards the other rank.
void write_cell(const fs::path& folder, int rank, bool is_parallel) {
    const auto mesh = folder / "constant/polyMesh";
    write_foam_file(mesh / "points", "vectorField",
                    fmt::format("8(({0} 0 0) ({1} 0 0) ({1} 1 0) ({0} 1 0) "
                                "({0} 0 1) ({1} 0 1) ({1} 1 1) ({0} 1 1))",
                                rank, rank + 1));
    write_foam_file(mesh / "faces", "faceList",
                    fmt::format("6(4(0 3 2 1) 4(4 5 6 7) 4(0 1 5 4) 4(3 7 6 2) {})",
                                rank == 0 ? "4(0 4 7 3) 4(1 2 6 5)" : "4(1 2 6 5) 4(0 4 7 3)"));
    write_foam_file(mesh / "owner", "labelList", "6(0 0 0 0 0 0)");
    write_foam_file(mesh / "neighbour", "labelList", "0()");
    const auto patch = is_parallel ? fmt::format("procBoundary{}to{}", rank, 1 - rank) : "end";
    const char* type = is_parallel ? "processor" : "symmetry";
    write_foam_file(mesh / "boundary", "polyBoundaryMesh",
                    fmt::format("2(walls {{ type wall; nFaces 5; startFace 0; }}\n"
                                "{} {{ type {}; nFaces 1; startFace 5; myProcNo {}; "
                                "neighbProcNo {}; }})",
                                patch, type, rank, 1 - rank));
    write_foam_file(folder / "0/T", "volScalarField",
                    fmt::format("dimensions [0 0 0 1 0 0 0]; internalField uniform 0;\n"
                                "boundaryField {{ walls {{ type fixedValue; value uniform 1; }}\n"
                                "{} {{ type {}; value uniform 0; }} }}",
                                patch, type));
}

}  // namespace

void write_tiny_case(const fs::path& folder, const std::string& functions, bool is_parallel) {
    const auto dictionary = [&](const char* file, const std::string& content) {
        write_foam_file(folder / file, "dictionary", content);
    };
    dictionary(
        "system/controlDict",
        fmt::format("startFrom startTime; startTime 0; stopAt endTime; endTime {}; deltaT 1;\n"
                    "writeControl timeStep; writeInterval 1000;\nfunctions\n{{\n{}\n}}",
                    tiny_steps, functions));
    dictionary(
        "system/fvSchemes",
        "ddtSchemes { default Euler; } gradSchemes { default Gauss linear; }\n"
        "divSchemes { default none; } laplacianSchemes { default Gauss linear orthogonal; }\n"
        "interpolationSchemes { default linear; } snGradSchemes { default orthogonal; }");
    dictionary("system/fvSolution",
               "solvers { \"T.*\" { solver PCG; preconditioner DIC; tolerance 1e-4; relTol 0; } }\n"
               "SIMPLE {}");
    // The second is the name in openfoam.org's later versions.
    for (const char* file : {"constant/transportProperties", "constant/physicalProperties"}) {
        dictionary(file, "DT [0 2 -1 0 0 0 0] 0.1;");
    }
    if (is_parallel) {
        dictionary("system/decomposeParDict", "numberOfSubdomains 2; method manual;");
        write_cell(folder / "processor0", 0, true);
        write_cell(folder / "processor1", 1, true);
    } else {
        write_cell(folder, 0, false);
    }
}

}  // namespace foamscope::doctor
