#pragma once

#include "cli/doctor/check.h"
#include "cli/doctor/doctor.h"

namespace foamscope::doctor {

struct Checked {
    std::string name;
    Outcome outcome;
    Facts facts;
};

Report report_of(const std::vector<Checked>& checks);

}  // namespace foamscope::doctor
