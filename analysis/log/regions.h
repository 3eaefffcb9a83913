// Gives each solve of a multi-region solver its region.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "analysis/log/syntax.h"

namespace foamscope::analysis::logs {

/// Most solvers name a region before its solves. openfoam.com's newer chtMultiRegionFoam names a
/// fluid only after its momentum and energy. The first step shows which fields come so early, and
/// their solves are then held back until the name follows.
class Regions {
public:
    explicit Regions(std::function<void(const line::Solve&)> pass_on)
        : pass_on_(std::move(pass_on)) {}

    void add(const line::Solve& solve);
    void add(const line::Region& region);
    void add(const line::Other& other);

    /// Passes on all that is held back.
    void end_step();
    void begin_program();

private:
    struct Held {
        std::string solver;
        std::string field;
        line::Solve numbers;
    };

    void release();

    std::function<void(const line::Solve&)> pass_on_;
    std::vector<Held> held_;
    std::set<std::string, std::less<>> early_fields_;
    std::string region_;
    bool is_learning_ = true;
    bool is_in_solid_ = false;
};

}  // namespace foamscope::analysis::logs
