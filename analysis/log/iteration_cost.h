// What an iteration of each linear solver costs: a least-squares fit of the steps' CPU time.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace foamscope::analysis::logs {

/// Fits a step's time to one solver's iterations, all others' iterations, and the number of solves.
/// Each is taken as its distance from a moving mean, so a slow drift of the mesh or the machine
/// does not count.
class IterationCost {
public:
    /// The next step is not to be compared with those before.
    void restart() { has_means_ = false; }

    /// `iterations` has an entry for each solver so far.
    void add(double cpu_s, double solves, std::span<const double> iterations);

    /// Nothing if the iterations vary too little, or the time does not follow them clearly.
    [[nodiscard]] std::optional<double> seconds(std::size_t solver) const;

private:
    /// The number of solves, all iterations, and the time.
    using Shared = std::array<double, 3>;

    struct Own {
        double mean = 0;
        double square = 0;
        Shared products{};
    };

    Shared means_{};
    std::array<Shared, 3> products_{};
    std::vector<Own> solvers_;
    double steps_ = 0;
    bool has_means_ = false;
};

}  // namespace foamscope::analysis::logs
