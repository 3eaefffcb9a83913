// What a check is. Each has a file, and a line in examine.cpp's table.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "cli/doctor/paths.h"

namespace foamscope::doctor {

class Trials;

enum class Status : std::uint8_t {
    ok,
    note,  ///< Something optional is absent, or was not tried. Recording still works.
    problem
};

struct Mend {
    std::string advice;                      ///< Without its last full stop.
    std::vector<std::string> commands = {};  ///< For a POSIX shell.
};

struct Outcome {
    Status status = Status::ok;
    std::string found;  ///< Sentences.
    std::optional<Mend> mend = {};
};

/// For scripts. A check is given its keys, all null, and fills in what it finds.
using Facts = nlohmann::ordered_json;

Outcome check_installation(Trials& trials, Facts& facts);
Outcome check_openfoam(Trials& trials, Facts& facts);
Outcome check_monitor(Trials& trials, Facts& facts);
Outcome check_include_func(Trials& trials, Facts& facts);
Outcome check_mpi(Trials& trials, Facts& facts);
Outcome check_parallel(Trials& trials, Facts& facts);
Outcome check_run(Trials& trials, Facts& facts);
Outcome check_counters(Trials& trials, Facts& facts);
Outcome check_samples(Trials& trials, Facts& facts);
Outcome check_transport(Trials& trials, Facts& facts);
Outcome check_plugin(Trials& trials, Facts& facts);

inline Mend rebuild(const std::string& first) {
    return {first + ", and build again in foamscope's source folder", {allwmake()}};
}

inline Outcome left_out_for_want_of_mpi() {
    return {Status::note, "Left out: this foamscope was built without MPI."};
}

}  // namespace foamscope::doctor
