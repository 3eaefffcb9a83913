// On whose behalf a function runs. Most of a model's time is spent in the field operations that it
// calls, so a sample goes to the strongest claim on its stack, and to the innermost among equals.
#pragma once

#include <string>
#include <string_view>

namespace foamscope::monitor {

enum class Maker { program, system, mpi, openfoam, monitor, user };

/// Tells by a library's name and real folder. `openfoam_folder` is that of libOpenFOAM, or empty.
Maker maker_of(std::string_view path, std::string_view openfoam_folder);

struct Claim {
    enum class Strength { none, fields, operators, matrices, properties, model, mpi };

    Strength strength = Strength::none;
    std::string component = "program";
};

/// `function` is shortened, with no template arguments. Only the leaf runs; the others wait for it.
Claim claim_of(Maker maker, std::string_view library, std::string_view function, bool is_leaf);

}  // namespace foamscope::monitor
