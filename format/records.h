// The content of a records block: consecutive measured spans of one rank, stored by column.
#pragma once

#include <array>
#include <bit>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace foamscope::format {

/// The most values (records x columns) in one block.
inline constexpr std::uint32_t max_values = 1U << 18U;
/// The most entries in each of a block's tables.
inline constexpr std::uint32_t max_table_size = 1U << 14U;
inline constexpr std::uint32_t max_scope_depth = 64;
/// Bucket b counts messages whose size has b significant bits; the last takes all larger ones.
inline constexpr std::uint32_t size_buckets = 33;
/// What may serve a collective call, by bucket. Other buckets are valid in a file.
inline constexpr std::array<std::string_view, 4> backend_names{"native", "binomial", "two-level",
                                                               "multilevel"};
/// The copy engines of the transport, by subject. Other subjects are valid in a file.
inline constexpr std::array<std::string_view, 3> engine_names{"kmod-map", "kmod-copy", "cma"};

enum class RecordKind : std::uint8_t {
    step = 0,      ///< One time step or iteration.
    startup = 1,   ///< From the monitor's start to the first step.
    tail = 2,      ///< From the last step to the monitor's end.
    interval = 3,  ///< A slice of a program that has no steps.
};

/// Each run of twenty shares a kind of subject. Other values are valid in a file.
enum class Metric : std::uint32_t {
    record_kind = 0,
    wall_ns = 1,
    time_index = 2,
    time_value = 3,
    resident_bytes = 4,
    written_bytes = 5,
    cells = 6,
    processor_faces = 7,
    parcels = 8,
    internal_faces = 9,
    face_span = 10,  ///< The sum, over internal faces, of neighbour's index minus owner's.
    cpu_ns = 11,
    voluntary_switches = 12,
    involuntary_switches = 13,
    cpu_migrations = 14,

    scope_entries = 20,
    scope_compute_ns = 21,
    scope_mpi_ns = 22,
    scope_io_ns = 23,
    scope_mpi_calls = 24,

    equation_solves = 40,
    equation_iterations = 41,
    equation_ns = 42,
    equation_mpi_ns = 43,
    equation_initial_residual = 44,
    equation_final_residual = 45,
    equation_limit_hits = 46,  ///< Solves that stopped at maxIter, short of their tolerances.

    call_count = 60,
    call_bytes = 61,
    call_ns = 62,
    call_sizes = 63,
    /// Parts of call_count and call_ns, while tree collectives are on. The bucket is a back-end.
    call_served = 64,
    call_served_ns = 65,

    peer_messages = 80,
    peer_bytes = 81,

    /// The subject is a phase, and the bucket an index into the rank's fact `counters`.
    phase_counter = 100,

    /// What the rank received through a copy engine, and how much of that its senders copied.
    engine_messages = 120,
    engine_bytes = 121,
    engine_helped_bytes = 122,
};

enum class Subject { record, scope, equation, call, peer, phase, engine, unknown };

constexpr Subject subject_of(Metric metric) {
    const auto group = static_cast<std::uint32_t>(metric) / 20;
    return group < static_cast<std::uint32_t>(Subject::unknown) ? static_cast<Subject>(group)
                                                                : Subject::unknown;
}

/// Readers treat other values as `other`.
enum class ScopeKind : std::uint32_t {
    other = 0,
    equation = 1,
    linear_solver = 2,
    mesh_update = 3,
    cloud = 4,
    ami = 5,
    function_object = 6,
    write = 7,
    coarsest_level = 8,  ///< GAMG's.
    user = 9,            ///< From FOAMSCOPE_SCOPE.
};

/// The kinds below this number are also the phases of a step.
inline constexpr std::uint32_t phase_count = 8;

/// The phase of a scope. What a mesh update, cloud or function object solves or writes is its own
/// cost. AMI stands alone wherever it runs.
constexpr ScopeKind phase_of(ScopeKind kind, ScopeKind parents_phase) {
    const bool is_phase =
        kind != ScopeKind::other && static_cast<std::uint32_t>(kind) < phase_count;
    const bool parent_keeps = parents_phase >= ScopeKind::mesh_update && kind != ScopeKind::ami;
    return is_phase && !parent_keeps ? kind : parents_phase;
}

/// Scope 0 is the root and its own parent; any other comes after its parent.
struct Scope {
    std::uint32_t parent = 0;
    ScopeKind kind = ScopeKind::other;
    std::string name;

    auto operator<=>(const Scope&) const = default;
};

struct Equation {
    std::string region;  ///< Empty for the default region.
    std::string field;
    std::string solver;

    auto operator<=>(const Equation&) const = default;
};

/// What the subjects of columns refer to.
struct Tables {
    std::vector<Scope> scopes;
    std::vector<Equation> equations;
    std::vector<std::string> calls;

    bool operator==(const Tables&) const = default;
};

struct ColumnKey {
    Metric metric = Metric::record_kind;
    std::uint32_t subject = 0;
    std::uint32_t bucket = 0;

    auto operator<=>(const ColumnKey&) const = default;
};

struct Column {
    ColumnKey key;
    std::vector<std::uint64_t> values;  ///< One for each record.

    bool operator==(const Column&) const = default;
};

struct Records {
    std::uint64_t first = 0;  ///< A rank numbers its records from 0, without gaps.
    std::uint32_t count = 0;
    Tables tables;
    std::vector<Column> columns;  ///< In rising order of key.

    bool operator==(const Records&) const = default;
};

/// Residuals keep a double's range and six digits. No arithmetic: a NaN must not trap.
constexpr std::uint64_t pack_residual(double residual) {
    return std::bit_cast<std::uint64_t>(residual) >> 32U;
}

constexpr double unpack_residual(std::uint64_t packed) {
    return std::bit_cast<double>(packed << 32U);
}

std::string encode_records(const Records& records);

/// Throws Malformed. In the result, each subject of a known metric is inside its table.
Records decode_records(std::string_view content);

enum class Parts : std::uint8_t { all, without_columns };

/// The same, reusing the memory of `records`, which after a throw hold anything.
void decode_records(std::string_view content, Records& records, Parts parts = Parts::all);

}  // namespace foamscope::format
