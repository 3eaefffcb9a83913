// What a capture of `foamscope run` says of the program and its case.
#pragma once

#include "format/facts.h"

namespace foamscope::preload {

struct RunKind {
    bool uses_mpi = false;
    int ranks = 1;
    bool has_steps = false;
    format::Entries decomposition = {};  ///< Filled in by first_facts_of().
};

/// The `run` section as it is known now.
format::Section section_of(const RunKind& run);

/// That section and, for a time loop, the case's settings. A failure loses only these, since
/// the rank still has collective calls to make.
format::Facts first_facts_of(RunKind& run) noexcept;

}  // namespace foamscope::preload
