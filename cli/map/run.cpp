#include <ostream>

#include "cli/map/launching.h"
#include "cli/map/outcome.h"
#include "cli/map/renumbering.h"
#include "cli/output_file.h"

namespace foamscope::cli::map {

void run(const Options& options) {
    const Search search(options.search);
    auto traffic = options.traffic;
    if (options.output.renumber) {
        traffic.path = traffic.path.value_or(".");
    }
    Notes notes;
    const auto input = read_input(traffic, notes);
    const auto target = read_target(options.machine, input, notes);

    const auto finish = [&](const auto& writer) {
        const bool only_swaps = options.output.renumber.has_value();
        const auto trials = try_strategies(search, input.traffic, target, only_swaps, notes);
        const auto verdict = verdict_on(input, target, trials);
        const auto output = writer.write(trials.chosen.placement, notes);
        const Outcome outcome{input, target, search, trials, verdict, output, notes};
        const auto text = options.json ? json_of(outcome) : text_of(outcome);
        write_output("-", [&](std::ostream& out) { out << text; });
    };
    if (options.output.renumber) {
        finish(Renumbering(options, input, target));
    } else {
        finish(Launching(options, input, target));
    }
}

}  // namespace foamscope::cli::map
