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
};

using Point = std::array<double, 3>;

/// One rank's part of one mesh region, when the recording began.
struct Subdomain {
    std::uint64_t cells = 0;
    Point centre{};
};

struct Graph {
    /// One for each rank.
    std::vector<Point> centres;
    /// If not, the capture has no geometry, and the ranks are laid out by host.
    bool is_on_the_mesh = false;
    /// One row for each pair of ranks that exchanged messages or waited for each other, over the
    /// whole run. Integers: rank_a < rank_b, between_hosts (0 or 1). Reals: bytes and messages
    /// (both ways), wait_s (both ways), a_waits_s, b_waits_s.
    Table links;
};

/// It never changes, so threads may share it.
class Run {
public:
    /// Takes a case, a capture directory or a capture file. Throws format::CaptureError.
    explicit Run(const std::filesystem::path& capture, const Progress& progress = {});
    ~Run();
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;

    [[nodiscard]] const Diagnosis& diagnosis() const;
    [[nodiscard]] std::uint32_t rank_count() const;

    /// When each step ended: simulated time or, without steps, wall time. Strictly rising.
    [[nodiscard]] const std::vector<double>& times() const;
    /// The step that a viewer's time stands for; 0 if there are none.
    [[nodiscard]] std::size_t step_at(double time) const;

    /// Row r is rank r, even if its records are lost. Integers: rank, host (an index into
    /// hosts()). Texts: host_name. Reals: compute_s, mpi_s, io_s, wait_s, caused_s,
    /// cost_per_cell_s, cells, parcels, resident_bytes.
    [[nodiscard]] Table ranks(Moment moment) const;
    [[nodiscard]] Table scopes(Moment moment) const;
    [[nodiscard]] Table equations(Moment moment) const;
    /// Row s is step s of times().
    [[nodiscard]] Table steps() const;
    [[nodiscard]] Table findings() const;
    [[nodiscard]] const Graph& graph() const;
    [[nodiscard]] const Texts& hosts() const;

    /// Sentences on what is estimated, merged, generated or missing in these figures.
    [[nodiscard]] Texts notes(Moment moment) const;

    /// By region ("" for the default one), one for each rank. Empty if the capture has no geometry.
    [[nodiscard]] const std::map<std::string, std::vector<std::optional<Subdomain>>>& regions()
        const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

/// One Run for all in this process who name the same capture, kept while any of them holds it. It
/// is read again once the capture has grown or been replaced. Throws format::CaptureError.
std::shared_ptr<const Run> shared_run(const std::filesystem::path& capture,
                                      const Progress& progress = {});

}  // namespace foamscope::analysis::view
