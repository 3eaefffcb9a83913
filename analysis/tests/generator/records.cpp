#include <array>
#include <bit>
#include <cmath>
#include <map>

#include "analysis/tests/generator/model.h"

namespace foamscope::generator {
namespace {

using format::Metric;
using format::ScopeKind;

constexpr std::uint64_t written_bytes_per_cell = 88;
// In the order of the fact `counters`.
constexpr std::array<double, 4> counts_per_ns{3.0, 4.2, 0.006, 0.9};

// One rank's block, filled a column at a time.
class Sheet {
public:
    Sheet(const Model& model, std::uint32_t rank, std::span<const Step> steps)
        : model_(model), rank_(rank), steps_(steps), rounds_(steps.size()), parts_(steps.size()) {}

    void add_stage(std::size_t number);
    void add_steps();

    format::Records take() {
        format::Records records{
            steps_[0].number, static_cast<std::uint32_t>(steps_.size()), tables(), {}};
        for (auto& [key, values] : columns_) {
            if (key.metric == Metric::record_kind || values != decltype(values)(values.size())) {
                records.columns.push_back({key, std::move(values)});
            }
        }
        return records;
    }

private:
    void add(const format::ColumnKey& key, auto value_of_row) {
        auto& values = columns_.try_emplace(key, steps_.size()).first->second;
        for (std::size_t row = 0; row < values.size(); ++row) {
            values[row] += static_cast<std::uint64_t>(value_of_row(row));
        }
    }
    void each_step(const format::ColumnKey& key, auto value_of) {
        add(key, [&](std::size_t row) { return value_of(steps_[row]); });
    }
    void each_round(const format::ColumnKey& key, std::uint64_t value) {
        add(key, [&](std::size_t row) { return rounds_[row] * value; });
    }
    void time_rounds(const format::ColumnKey& key, auto time_of) {
        add(key, [&](std::size_t row) { return rounds_[row] * time_of(parts_[row]); });
    }

    void add_messages(Call call, std::uint64_t bytes) {
        each_round({Metric::call_count, call}, 1);
        each_round({Metric::call_bytes, call}, bytes);
        each_round({Metric::call_sizes, call, static_cast<std::uint32_t>(std::bit_width(bytes))},
                   1);
    }
    std::uint64_t add_calls(const Stage& stage);
    void add_solves(std::uint32_t equation);

    const Model& model_;
    std::uint32_t rank_;
    std::span<const Step> steps_;
    std::map<format::ColumnKey, std::vector<std::uint64_t>> columns_;
    // Of the stage in hand, by row.
    std::vector<std::uint64_t> rounds_;
    std::vector<Round> parts_;
};

ScopeKind phase_of_scope(std::uint32_t number) {
    const auto& scope = tables().scopes[number];
    return number == 0 ? ScopeKind::other : phase_of(scope.kind, phase_of_scope(scope.parent));
}

// Returns how many there are in a round.
std::uint64_t Sheet::add_calls(const Stage& stage) {
    if (model_.options().ranks == 1 || !stage.ending) {
        return 0;
    }
    add_messages(*stage.ending, Model::reduced_bytes);
    time_rounds({Metric::call_ns, *stage.ending}, [](const Round& round) { return round.ending; });
    if (stage.bytes_per_face == 0) {
        return 1;
    }
    const auto peers = model_.peers_of(rank_);
    for (const auto& peer : peers) {
        add_messages(irecv, peer.bytes_in(stage));
        add_messages(isend, peer.bytes_in(stage));
        each_round({Metric::peer_messages, peer.rank}, 1);
        each_round({Metric::peer_bytes, peer.rank}, peer.bytes_in(stage));
    }
    for (const auto call : {irecv, isend}) {
        time_rounds({Metric::call_ns, call},
                    [&](const Round& round) { return peers.size() * round.post; });
    }
    each_round({Metric::call_count, waitall}, 1);
    time_rounds({Metric::call_ns, waitall}, [](const Round& round) { return round.waitall; });
    return 2 * peers.size() + 2;
}

void Sheet::add_solves(std::uint32_t equation) {
    const auto residual = [&](const Step& step, std::uint64_t which) {
        return (1 + 0.3 * model_.chance(equation, step.number, which)) / (1 + 0.2 * step.number);
    };
    each_step({Metric::equation_solves, equation}, [](const Step&) { return 1; });
    each_round({Metric::equation_iterations, equation}, 1);
    each_step({Metric::equation_initial_residual, equation},
              [&](const Step& step) { return format::pack_residual(residual(step, 2)); });
    each_step({Metric::equation_final_residual, equation},
              [&](const Step& step) { return format::pack_residual(0.05 * residual(step, 3)); });
}

void Sheet::add_stage(std::size_t number) {
    const auto& stage = stages()[number];
    for (std::size_t row = 0; row < steps_.size(); ++row) {
        rounds_[row] = steps_[row].stages[number].rounds;
        parts_[row] = steps_[row].stages[number].ranks[rank_];
    }
    const auto posts = 2 * model_.peers_of(rank_).size();
    const auto mpi = [&](const Round& round) {
        return posts * round.post + round.waitall + round.ending;
    };
    const auto whole = [&](const Round& round) { return round.work + mpi(round); };
    const bool writes = stage.repeat == Repeat::on_writing;
    const auto io = [&](const Round& round) { return writes ? round.work / 2 : 0; };

    if (stage.scope != 0 && stage.scope != stages()[number - 1].scope) {
        add({Metric::scope_entries, stage.scope},
            [&](std::size_t row) { return rounds_[row] > 0; });
    }
    time_rounds({Metric::scope_compute_ns, stage.scope},
                [&](const Round& round) { return round.work - io(round); });
    time_rounds({Metric::scope_mpi_ns, stage.scope}, mpi);
    time_rounds({Metric::scope_io_ns, stage.scope}, io);
    each_round({Metric::scope_mpi_calls, stage.scope}, add_calls(stage));
    if (stage.equation) {
        time_rounds({Metric::equation_ns, *stage.equation}, whole);
        time_rounds({Metric::equation_mpi_ns, *stage.equation}, mpi);
        if (stage.equation != stages()[number - 1].equation) {
            add_solves(*stage.equation);
        }
    }
    // Cycles go on while a rank spins in MPI; the rest follow its work.
    const auto phase = static_cast<std::uint32_t>(phase_of_scope(stage.scope));
    for (std::uint32_t counter = 0; counter < counts_per_ns.size(); ++counter) {
        time_rounds({Metric::phase_counter, phase, counter}, [&](const Round& round) {
            const auto time_ns = static_cast<double>(counter == 0 ? whole(round) : round.work);
            return static_cast<std::uint64_t>(time_ns * counts_per_ns[counter]);
        });
    }
}

void Sheet::add_steps() {
    const auto& options = model_.options();
    const auto cells = [&](const Step& step) { return model_.cells_of(rank_, step.number); };
    const auto sometimes = [&](const Step& step, double per_s, std::uint64_t which) {
        return per_s * static_cast<double>(step.wall_ns) / 1e9 +
               std::abs(model_.chance(rank_, step.number, which));
    };
    std::uint64_t faces = 0;
    for (const auto& peer : model_.peers_of(rank_)) {
        faces += peer.faces;
    }
    const auto row_of_cells = static_cast<std::uint64_t>(std::cbrt(options.cells));
    const bool shares_core =
        std::min(options.ranks, options.ranks_per_host) > options.cores_per_host;

    each_step({Metric::record_kind}, [](const Step&) { return format::RecordKind::step; });
    each_step({Metric::wall_ns}, [](const Step& step) { return step.wall_ns; });
    each_step({Metric::time_index}, [](const Step& step) { return step.number; });
    each_step({Metric::time_value}, [](const Step& step) {
        return std::bit_cast<std::uint64_t>(static_cast<double>(step.number));
    });
    each_step({Metric::resident_bytes}, [&](const Step& step) {
        return 1.1e8 + 1500 * static_cast<double>(cells(step)) +
               1e6 * options.leak_mb * step.number / options.steps;
    });
    each_step({Metric::written_bytes}, [&](const Step& step) {
        return step.number % options.write_interval == 0 ? written_bytes_per_cell * cells(step) : 0;
    });
    each_step({Metric::cells}, cells);
    each_step({Metric::processor_faces}, [&](const Step&) { return faces; });
    each_step({Metric::internal_faces}, [&](const Step& step) { return 29 * cells(step) / 10; });
    each_step({Metric::face_span}, [&](const Step& step) {
        return cells(step) * (1 + row_of_cells + row_of_cells * row_of_cells);
    });
    each_step({Metric::cpu_ns}, [&](const Step& step) {
        const auto share = shares_core ? 1.0 * options.cores_per_host / options.ranks_per_host : 1;
        return static_cast<double>(step.wall_ns) * share *
               (0.998 + 0.002 * model_.chance(rank_, step.number, 4));
    });
    each_step({Metric::voluntary_switches},
              [&](const Step& step) { return sometimes(step, 1, 5); });
    each_step({Metric::involuntary_switches},
              [&](const Step& step) { return sometimes(step, shares_core ? 500 : 5, 6); });
    each_step({Metric::cpu_migrations},
              [&](const Step& step) { return sometimes(step, options.unbound ? 20 : 0, 7); });
}

}  // namespace

format::Records idle_record(format::RecordKind kind, std::uint64_t number, std::uint64_t wall_ns) {
    return {number,
            1,
            {{tables().scopes[0]}, {}, {}},
            {{{Metric::record_kind}, {static_cast<std::uint64_t>(kind)}},
             {{Metric::wall_ns}, {wall_ns}},
             {{Metric::scope_compute_ns}, {wall_ns}}}};
}

format::Records records_of(const Model& model, std::uint32_t rank, std::span<const Step> steps) {
    Sheet sheet(model, rank, steps);
    sheet.add_steps();
    for (std::size_t stage = 0; stage < stages().size(); ++stage) {
        sheet.add_stage(stage);
    }
    return sheet.take();
}

}  // namespace foamscope::generator
