// The run behind a generated capture. A step is a list of stages, and a stage repeats one round:
// compute, exchange halos, compute, reduce. The reduction lets all ranks go at the same moment, so
// one round stands for all of its stage, and the records and the traces both follow from it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/tests/generator/generator.h"
#include "format/events.h"
#include "format/facts.h"
#include "format/records.h"
#include "format/samples.h"

namespace foamscope::generator {

/// Indices into the table of calls.
enum Call : std::uint8_t { allreduce, isend, irecv, waitall, bcast };

enum class Repeat : std::uint8_t { fixed, with_pressure_iterations, on_writing };

struct Stage {
    std::uint32_t scope = 0;
    std::uint32_t rounds = 1;
    double ns_per_cell = 0;      ///< In each round.
    double bytes_per_face = 0;   ///< 0 for no halo exchange.
    std::optional<Call> ending;  ///< A stage without one takes equally long on all ranks.
    std::optional<std::uint32_t> equation = {};
    Repeat repeat = Repeat::fixed;
};

std::span<const Stage> stages();
const format::Tables& tables();

/// One rank's round, in nanoseconds. Its parts add up to the same on all ranks.
struct Round {
    std::uint64_t work = 0;
    std::uint64_t post = 0;  ///< Each MPI_Irecv and MPI_Isend.
    std::uint64_t waitall = 0;
    std::uint64_t ending = 0;

    /// The work comes in three pieces: these two, and the rest after MPI_Waitall.
    [[nodiscard]] std::uint64_t before_posting() const { return work * 7 / 10; }
    [[nodiscard]] std::uint64_t before_waiting() const { return work / 10; }
};

struct StageRun {
    std::uint32_t rounds = 0;
    std::vector<Round> ranks;
};

struct Step {
    std::uint32_t number = 0;  ///< From 1: its time index, and its record.
    std::uint64_t begin_ns = 0;
    std::uint64_t wall_ns = 0;
    std::uint32_t exchanges_before = 0;
    std::uint32_t collectives_before = 0;
    std::vector<StageRun> stages;
};

struct Peer {
    std::uint32_t rank = 0;
    std::uint32_t faces = 0;
    double latency_ns = 0;

    [[nodiscard]] std::uint64_t bytes_in(const Stage& stage) const {
        return 8 + static_cast<std::uint64_t>(faces * stage.bytes_per_face) / 8 * 8;
    }
};

class Model {
public:
    static constexpr std::uint64_t startup_ns = 400'000'000;
    static constexpr std::uint64_t reduced_bytes = 8;

    explicit Model(const Options& options);

    /// Runs the next step, reusing the memory of `step`.
    void advance(Step& step);

    [[nodiscard]] const Options& options() const { return options_; }
    [[nodiscard]] std::uint32_t host_of(std::uint32_t rank) const {
        return rank / options_.ranks_per_host;
    }
    [[nodiscard]] std::span<const Peer> peers_of(std::uint32_t rank) const { return peers_[rank]; }
    [[nodiscard]] std::uint64_t cells_of(std::uint32_t rank, std::uint32_t step) const;

    /// The ranks fill a box that is so many wide and deep.
    [[nodiscard]] std::uint32_t side() const;

    /// From -1 to 1, and the same whenever it is asked.
    [[nodiscard]] double chance(std::uint64_t a, std::uint64_t b, std::uint64_t c) const;

private:
    [[nodiscard]] std::uint32_t rounds_of(const Stage& stage, std::uint32_t step) const;
    /// Returns the round's length.
    std::uint64_t run_round(std::size_t stage, std::uint32_t step, std::vector<Round>& rounds);

    Options options_;
    std::vector<std::vector<Peer>> peers_;
    double collective_ns_ = 0;
    std::vector<double> loads_;          ///< By rank: cells, weighted by how slow they are.
    std::vector<std::uint64_t> posted_;  ///< By rank: when its halos have left, in this round.
    std::uint32_t steps_ = 0;
    std::uint64_t now_ns_ = startup_ns;
    std::uint32_t exchanges_ = 0;
    std::uint32_t collectives_ = 0;
};

// What one rank would have written.
std::string host_name(std::uint32_t host);
format::Facts first_facts(const Model& model, std::uint32_t rank);
format::Records idle_record(format::RecordKind kind, std::uint64_t number, std::uint64_t wall_ns);
format::Records records_of(const Model& model, std::uint32_t rank, std::span<const Step> steps);
format::Events events_of(const Model& model, std::uint32_t rank, const Step& step);
void take_samples(const Model& model, std::uint32_t rank, const Step& step,
                  std::vector<format::Sample>& samples);
format::Samples named(std::vector<format::Sample> samples);

}  // namespace foamscope::generator
