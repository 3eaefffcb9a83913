// The time of one run from one sample. docs/predict.md gives the model.
#pragma once

#include "analysis/calibration.h"
#include "analysis/predict/sample.h"

namespace foamscope::analysis::predict {

/// Either may be empty. What a file lacks is assumed.
struct Machines {
    std::optional<Calibration> recorded;  ///< Where the samples ran.
    std::optional<Calibration> other;     ///< Where the run will be, if that is elsewhere.

    /// Null if there is no file.
    [[nodiscard]] const Calibration* target() const {
        return other ? &*other : recorded ? &*recorded : nullptr;
    }
};

/// By how much two runs of one job differ, as a share.
inline constexpr double noise = 0.08;

struct Estimate {
    double compute_s = 0;
    double waiting_s = 0;
    double transfer_s = 0;
    /// The part of the time that is owed to more or less memory bandwidth than the sample had.
    double memory_s = 0;
    double doubt = 0;  ///< The standard deviation of the time's logarithm.

    [[nodiscard]] double total_s() const { return compute_s + waiting_s + transfer_s; }
};

Estimate estimate(const Sample& sample, const Shape& shape, const Machines& machines);

/// True if neither the sample nor a file says how fast the links between hosts are.
bool assumes_network(const Sample& sample, const Machines& machines);

}  // namespace foamscope::analysis::predict
