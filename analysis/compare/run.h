// One capture, with what each of its steps cost.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/metrics.h"
#include "analysis/profile_builder.h"

namespace foamscope::analysis::compare {

/// Something that adds up over steps: seconds as means over the ranks, or iterations.
struct Quantity {
    enum class Kind : std::uint8_t { wall, activity, phase, equation, iterations };

    Kind kind = Kind::wall;
    std::string id = {};  ///< An activity's, a phase's, or a field.

    auto operator<=>(const Quantity&) const = default;
};

inline const Quantity wall_time{};
inline const Quantity mpi_time{Quantity::Kind::activity, "mpi"};

std::string title_of(const Quantity& quantity);

/// All of one length. An absent quantity is 0 throughout.
using Series = std::map<Quantity, std::vector<double>>;

struct StepSpan {
    std::int64_t index = 0;
    double begin = 0;  ///< In simulated time. Equal to the end, if unknown.
    double end = 0;
};

struct Run {
    std::string name;  ///< As the user typed it.
    Profile profile;
    Overview overview;
    std::vector<StepSpan> steps;  ///< Those that no recorded rank lacks.
    Series by_step;
    Series whole;  ///< One value each.
};

/// Throws as load_profile() does, and if the capture has measured nothing.
Run load_run(const std::string& path, const Selection& selection, const Progress& progress = {});

/// The largest share of its time for which a rank was ready to run, and had no processor.
double lost_share_of(const Run& run);

}  // namespace foamscope::analysis::compare
