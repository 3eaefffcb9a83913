// A tuning's result for a person, and as JSON.
#pragma once

#include "analysis/render/document.h"
#include "tune/patch.h"
#include "tune/result.h"

namespace foamscope::tune {

struct Summary {
    const Options& options;
    const Subject& subject;
    const Result& result;
    const Patch& patch;
    double spent_s = 0;
    std::optional<std::filesystem::path> backup = {};  ///< If the patch has been applied.

    /// The winner's.
    [[nodiscard]] Words command() const {
        return subject.launch.command(subject.launch.solver, result.winner.flags(),
                                      result.winner.wrapper());
    }
};

analysis::document::Document document_of(const Summary& summary);

/// As docs/tune.md specifies it.
std::string json_of(const Summary& summary);

}  // namespace foamscope::tune
