// libFuzzer target: any bytes, as a dictionary to edit, a machine file, and each kind of value that
// a flag or the function object takes.
#include <cmath>
#include <cstdlib>

#include "analysis/calibration.h"
#include "analysis/render/terminal.h"
#include "cli/capture_options.h"
#include "cli/flag.h"
#include "monitor/core/options.h"
#include "tune/dictionary.h"

namespace {

using namespace foamscope;

// Any other exception is a finding, and so is a message that does not begin with what is at fault.
void refused_by_name(std::string_view name, const auto& work) {
    try {
        work();
    } catch (const std::runtime_error& error) {
        if (!std::string_view(error.what()).starts_with(name)) {
            std::abort();
        }
    }
}

void edit_dictionary(const std::string& text) {
    const auto values = tune::values_of(text);
    const auto place = static_cast<tune::Place>(text.size() % 3);
    tune::edited(text, {"solvers", "p", "solver"}, "PCG", place);
    if (!values.empty()) {
        tune::values_of(tune::edited(text, values.begin()->first, "1", place));
        tune::edited(text, values.rbegin()->first, std::nullopt, place);
    }
}

void use_machine_file(const std::string& text) {
    analysis::cache_bytes_in(text);
    const auto machine = analysis::parse_calibration(text, "machine");
    if (!std::isfinite(machine.bandwidth(3))) {
        std::abort();
    }
    analysis::render_calibration(machine);
    analysis::render_terminal(analysis::describe_calibration(machine), {});
}

void read_values(const std::string& text) {
    const cli::Flag flag{"--flag", text};
    const auto attempt = [&](auto reader, auto... limits) {
        refused_by_name("--", [&] { std::ignore = (flag.*reader)(limits...); });
    };
    attempt(&cli::Flag::whole_number, 0U, 1000U);
    attempt(&cli::Flag::sizes);
    attempt(&cli::Flag::counts);
    attempt(&cli::Flag::distances);
    attempt(&cli::Flag::count, 1e12);
    attempt(&cli::Flag::share);
    attempt(&cli::Flag::percentage);
    attempt(&cli::Flag::seconds);
    refused_by_name("--", [&] { cli::selection_of({".", text, text, text}); });
    refused_by_name("--", [&] { cli::selection_of({".", {}, text, {}}); });
    for (const auto& option : monitor::option_table) {
        monitor::Options options;
        option.parse(options, text);
    }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string text(data, data + size);
    edit_dictionary(text);
    refused_by_name("machine", [&] { use_machine_file(text); });
    read_values(text);
    return 0;
}
