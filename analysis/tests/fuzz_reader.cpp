// libFuzzer target: any bytes, from the scanner to the diagnosis and, for some, to every report.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <sstream>
#include <tuple>

#include "analysis/export/perfetto.h"
#include "analysis/html/html.h"
#include "analysis/load.h"
#include "analysis/render/json.h"
#include "analysis/render/markdown.h"
#include "analysis/render/roles.h"
#include "analysis/render/terminal.h"
#include "analysis/tests/fuzz_input.h"
#include "analysis/view/run.h"
#include "format/location.h"
#include "mapping/read/tests/memory_file.h"

namespace {

using namespace foamscope;
using analysis::Role;

constexpr std::array roles{Role::engineer, Role::developer, Role::hpc};
constexpr std::array<analysis::Selection, 7> selections{{
    {},
    {},
    {},
    {},
    {{2, 5}, {}, {}},
    {{}, {0.01, 3}, {}},
    {{}, {}, {1, 1}},
}};

void render(const analysis::Diagnosis& diagnosis, Role role, bool full) {
    analysis::render_json(diagnosis);
    analysis::render_html(diagnosis, role, full);
    auto document = analysis::report_for(role, diagnosis, full);
    analysis::add_steps(document, role, diagnosis);
    analysis::render_markdown(document);
    analysis::render_terminal(document, {.colour = full, .unicode = full});
}

void view(const analysis::view::Run& run) {
    using analysis::view::Span;
    const auto& times = run.times();
    if (std::ranges::adjacent_find(times, std::greater_equal()) != times.end()) {
        std::abort();
    }
    for (const auto span : {Span::whole_run, Span::step, Span::cumulative}) {
        const analysis::view::Moment moment{
            span, run.step_at(times.empty() ? 0 : times[times.size() / 2])};
        std::ignore = std::tuple(run.ranks(moment), run.scopes(moment), run.equations(moment),
                                 run.notes(moment));
    }
    std::ignore = std::tuple(run.steps(), run.findings());
}

}  // namespace

// The input's length picks the options, which leaves all of its bytes to the capture.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string bytes(data, data + size);
    // Traces are read from the capture's files, so the input has to be one.
    const auto path =
        fuzz::path_holding(bytes.starts_with(format::magic) ? bytes : fuzz::file_of_bare(bytes));
    try {
        auto diagnosis = analysis::diagnose(analysis::load_profile(
            path,
            {.steps = true, .topology = true, .selection = selections[size % selections.size()]}));
        if (size % 11 > 2) {
            return 0;  // The reports take far longer than the reading.
        }
        render(diagnosis, roles[size % roles.size()], size % 2 == 0);
        std::ostringstream trace;
        analysis::write_perfetto(diagnosis.profile, trace, {});
        // Low limits, so that small inputs have their steps merged too.
        view(analysis::view::Run(path, diagnosis.profile.selection, {}, {.steps = 2 + size % 16}));
    } catch (const format::CaptureError&) {
        return 0;  // The one way in which a capture may be refused.
    }
    return 0;
}
