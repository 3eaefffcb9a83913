// What is measured beside time: PAPI's counters, the scheduler's, and samples of the program
// counter. Each fails alone and quietly, and says so in the facts.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "format/facts.h"
#include "format/records_builder.h"

namespace foamscope::monitor {

struct ProbeOptions {
    static constexpr unsigned default_sample_hz = 50;
    static constexpr unsigned max_sample_hz = 1000;

    bool counts = true;
    std::vector<std::string> events;         ///< PAPI's names; empty for the default set.
    unsigned sample_hz = default_sample_hz;  ///< 0 for no sampling.
};

/// Measures the thread that made it, and is used by that thread alone. At most one exists at a
/// time.
class Probes {
public:
    /// Optional. Called some milliseconds before the constructor, it makes that quicker.
    static void warm_up(const ProbeOptions& options);

    /// Called with floating-point traps off; the other functions are not.
    explicit Probes(const ProbeOptions& options);
    ~Probes();
    Probes(const Probes&) = delete;
    Probes& operator=(const Probes&) = delete;

    /// Entries for the section `rank`.
    [[nodiscard]] format::Entries facts() const;

    /// One sentence if an event that the user named cannot be counted; otherwise empty.
    [[nodiscard]] std::string warning() const;

    /// What follows belongs to `phase`. Called only when that changes.
    void enter_phase(format::ScopeKind phase) noexcept;

    /// Ends the record `number`, and adds its counters to `cells`.
    void close_record(std::uint64_t number, std::vector<format::Cell>& cells);

    /// Takes the samples of the records closed since the last call. The result is empty if there
    /// are none. Otherwise the writer's thread calls it for the content of a samples block.
    std::function<std::string()> take_samples();

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace foamscope::monitor
