// A run as a viewer shows it: tables and a graph, at any moment. It knows nothing of VTK.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/progress.h"
#include "analysis/selection.h"
#include "analysis/view/table.h"

namespace foamscope::analysis {
struct Diagnosis;
}

namespace foamscope::analysis::view {

enum class Span : std::uint8_t { whole_run, step, cumulative };

/// The whole run, and the cumulative span of the last step, have the figures of the report.
struct Moment {
    Span span = Span::whole_run;
    std::size_t step = 0;  ///< An index into Run::times().
    /// The time that was asked for, if it lies outside the capture. `step` is then the nearest.
    std::optional<double> outside = {};
};

using Point = std::array<double, 3>;

struct Box {
    Point min{};
    Point max{};
};

/// One rank's part of one mesh region, when the recording began.
struct Subdomain {
    std::uint64_t cells = 0;
    Point centre{};  ///< The mean of its mesh points. Without cells, it and the bounds are 0.
    Box bounds{};
};

using Regions = std::map<std::string, std::vector<std::optional<Subdomain>>>;

struct Graph {
    /// One for each rank. On the mesh, those without cells or geometry lie in a row below it.
    std::vector<Point> centres;
    /// If not, the capture has no geometry, and the ranks are laid out by host.
    bool is_on_the_mesh = false;
    /// One row for each pair of ranks that exchanged messages or waited for each other, over the
    /// whole run. Integers: rank_a < rank_b, between_hosts (0 or 1). Reals: bytes and messages
    /// (both ways), wait_s (both ways), a_waits_s, b_waits_s. A wait goes to the rank at the
    /// end of its chain, as in the report.
    Table links;
};

/// Beyond any of these, neighbouring steps are merged.
struct Limits {
    std::size_t steps = std::size_t{1} << 17U;
    std::size_t rank_steps = std::size_t{1} << 23U;   ///< Ranks x steps; 320 MiB.
    std::size_t scope_steps = std::size_t{1} << 21U;  ///< 80 MiB. An equation counts as 3 scopes.
};

/// It never changes, so threads may share it.
class Run {
public:
    /// Takes a case, a capture directory or a capture file. Throws format::CaptureError.
    explicit Run(const std::filesystem::path& capture, const Progress& progress = {});
    /// Ranks that are not selected keep their rows, as if their records were lost.
    Run(const std::filesystem::path& capture, const Selection& selection, const Progress& progress,
        const Limits& limits = {});
    ~Run();
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;

    [[nodiscard]] const Diagnosis& diagnosis() const;
    [[nodiscard]] std::uint32_t rank_count() const;

    /// When each step ended: simulated time or, without steps, wall time. Strictly rising.
    [[nodiscard]] const std::vector<double>& times() const;
    /// The step that a viewer's time stands for; 0 if there are none.
    [[nodiscard]] std::size_t step_at(double time) const;
    /// Outside the capture the figures are NaN, but for the cumulative span after its end.
    [[nodiscard]] Moment moment_at(Span span, double time) const;
    /// The step that holds an entry of Profile::series, which the report's charts count in.
    [[nodiscard]] std::size_t step_of_entry(std::size_t entry) const;

    /// Row r is rank r, even if its records are lost. Integers: rank, host (an index into
    /// hosts()). Texts: host_name. Reals: compute_s, mpi_s, io_s, wait_s, caused_s,
    /// cost_per_cell_s (compute_s / cells), cells, parcels, resident_bytes (the peak).
    [[nodiscard]] Table ranks(Moment moment) const;
    /// These two have the report's rows, in its order, at every moment. Texts: name, path, kind.
    /// Integers: depth, parent (a row, or -1). Reals, as means over ranks: time_s, self_s,
    /// compute_s, mpi_s, io_s, wait_s, entries, mpi_calls.
    [[nodiscard]] Table scopes(Moment moment) const;
    /// Texts: field, solver. Reals: time_s, mpi_s, solves, iterations, limit_hits,
    /// initial_residual, final_residual. As in the report, times are means over ranks, but in a
    /// single step the lowest rank's.
    [[nodiscard]] Table equations(Moment moment) const;
    /// Row s is step s of times(). Integers: index, steps (more than 1 if merged), ranks. Reals:
    /// time, wall_s, busiest_s, iterations; means over ranks of compute_s, mpi_s, io_s, wait_s and
    /// each phase (linear_solvers_s...); sums of cells, parcels, resident_bytes, written_bytes.
    [[nodiscard]] Table steps() const;
    /// Largest gain first. Reals: gain_s. Texts: id, severity, title, action, evidence, advice,
    /// where, change, basis, roles and ranks (both separated by spaces).
    [[nodiscard]] Table findings() const;
    [[nodiscard]] const Graph& graph() const;
    [[nodiscard]] const Texts& hosts() const;

    /// Sentences on what is estimated, merged, generated or missing in these figures.
    [[nodiscard]] Texts notes(Moment moment) const;

    /// By region ("" for the default one), one for each rank. Empty if the capture has no geometry.
    [[nodiscard]] const Regions& regions() const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

/// One Run for all in this process who name the same capture, kept while any of them holds it. It
/// is read again once the capture has grown or been replaced. Throws format::CaptureError.
std::shared_ptr<const Run> shared_run(const std::filesystem::path& capture,
                                      const Progress& progress = {});

/// While it lives, shared_run() on this thread takes `run` for its capture, grown or not. A running
/// case would otherwise be read once for each who asks.
class PinnedRun {
public:
    explicit PinnedRun(std::shared_ptr<const Run> run);
    ~PinnedRun();
    PinnedRun(const PinnedRun&) = delete;
    PinnedRun& operator=(const PinnedRun&) = delete;

private:
    std::shared_ptr<const Run> before_;
};

}  // namespace foamscope::analysis::view
