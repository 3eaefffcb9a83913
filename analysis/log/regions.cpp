#include "analysis/log/regions.h"

namespace foamscope::analysis::logs {

void Regions::add(const line::Solve& solve) {
    constexpr std::size_t most_held = 4096;
    const bool is_early = is_learning_ || (!is_in_solid_ && early_fields_.contains(solve.field));
    if (solve.region.empty() && is_early && held_.size() < most_held) {
        held_.push_back({std::string(solve.solver), std::string(solve.field), solve});
        return;
    }
    release();
    auto placed = solve;
    placed.region = solve.region.empty() ? region_ : solve.region;
    pass_on_(placed);
}

void Regions::add(const line::Region& region) {
    if (!region.is_fluid) {
        release();
    } else if (is_learning_) {
        for (const auto& held : held_) {
            early_fields_.insert(held.field);
        }
    }
    is_learning_ = false;
    is_in_solid_ = !region.is_fluid;
    region_ = region.name;
    release();
}

// The density is solved early, and again in each pressure corrector, before the first of these.
void Regions::add(const line::Other& other) {
    if (!is_learning_ && other.text.starts_with("time step continuity")) {
        release();
    }
    is_in_solid_ = is_in_solid_ && !other.text.starts_with("Min/max T");
}

void Regions::end_step() {
    is_learning_ = is_learning_ && held_.empty();
    is_in_solid_ = false;
    release();
    region_.clear();
}

void Regions::begin_program() {
    early_fields_.clear();
    is_learning_ = true;
}

void Regions::release() {
    for (auto& [solver, field, solve] : held_) {
        solve.region = region_;
        solve.solver = solver;
        solve.field = field;
        pass_on_(solve);
    }
    held_.clear();
}

}  // namespace foamscope::analysis::logs
