#include "analysis/tests/generator/generator.h"

#include <algorithm>
#include <fstream>
#include <utility>

#include "analysis/tests/generator/model.h"
#include "format/block.h"
#include "format/location.h"

namespace foamscope::generator {
namespace {

using format::BlockKind;
using format::RecordKind;

constexpr std::uint64_t run_id = 1'767'225'600'000'000'000;  // The start of 2026.
constexpr std::uint64_t tail_ns = 200'000;
// When the monitor writes a block: after 4 seconds, or at 32,768 values.
constexpr std::uint64_t block_ns = 4'000'000'000;
constexpr std::size_t block_steps = 170;
// And one of samples: after 10 seconds.
constexpr std::size_t block_samples = 1000;

using Samples = std::vector<format::Sample>;

bool is_traced(const Options& options, const Step& step) {
    return options.trace_interval != 0 && options.ranks > 1 &&
           (step.number <= 3 || step.number % options.trace_interval == 1 % options.trace_interval);
}

void write_rank(std::ostream& out, const Model& model, std::uint32_t rank,
                std::span<const Step> steps, Samples& samples) {
    const auto& options = model.options();
    const auto write = [&](BlockKind kind, std::string content, std::string label = {}) {
        out << format::encode_block(
            {kind, {run_id, rank, options.ranks}, std::move(content), std::move(label)});
    };
    if (steps.front().number == 1) {
        write(BlockKind::facts, format::encode_facts(first_facts(model, rank)));
        write(BlockKind::records,
              format::encode_records(idle_record(RecordKind::startup, 0, Model::startup_ns)));
    }
    for (const auto& step : steps) {
        take_samples(model, rank, step, samples);
        if (samples.size() >= block_samples || step.number == options.steps) {
            write(BlockKind::samples, format::encode_samples(named(std::exchange(samples, {}))));
        }
        if (is_traced(options, step)) {
            const auto events = events_of(model, rank, step);
            write(BlockKind::events, format::encode_events(events),
                  format::encode_label({.window = step.number,
                                        .events = static_cast<std::uint32_t>(events.events.size()),
                                        .is_step = true,
                                        .ends_window = true}));
        }
    }
    write(BlockKind::records, format::encode_records(records_of(model, rank, steps)));
    if (steps.back().number == options.steps) {
        write(BlockKind::records,
              format::encode_records(idle_record(RecordKind::tail, options.steps + 1, tail_ns)));
        write(BlockKind::facts,
              format::encode_facts({{"end",
                                     {{"reason", format::end_reason::finished},
                                      {"records", std::to_string(options.steps + 2)}}}}));
    }
}

void write_hosts(const Model& model, std::span<const Step> steps, std::vector<Samples>& samples,
                 const std::filesystem::path& directory) {
    const auto& options = model.options();
    for (std::uint32_t first = 0; first < options.ranks; first += options.ranks_per_host) {
        const auto file = format::host_file(directory, host_name(model.host_of(first)));
        std::ofstream out(file, std::ios::binary | std::ios::app);
        for (auto rank = first; rank < std::min(first + options.ranks_per_host, options.ranks);
             ++rank) {
            write_rank(out, model, rank, steps, samples[rank]);
        }
        if (!out.flush()) {
            throw format::CaptureError(file, "cannot be written");
        }
    }
}

}  // namespace

void generate_capture(const Options& options, const std::filesystem::path& directory) {
    std::filesystem::create_directories(directory);
    if (!std::filesystem::is_empty(directory)) {
        throw format::CaptureError(directory, "the directory is not empty");
    }
    Model model(options);
    std::vector<Step> steps(block_steps);
    std::vector<Samples> samples(options.ranks);
    std::size_t held = 0;
    for (std::uint32_t number = 1; number <= options.steps; ++number) {
        auto& step = steps[held++];
        model.advance(step);
        if (held == block_steps || number == options.steps ||
            step.begin_ns + step.wall_ns - steps[0].begin_ns >= block_ns) {
            write_hosts(model, std::span(steps).first(held), samples, directory);
            held = 0;
        }
    }
}

}  // namespace foamscope::generator
