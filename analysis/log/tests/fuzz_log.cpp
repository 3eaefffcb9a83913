// libFuzzer target: any bytes, read as a log, through the findings and, for some, to every report.
#include <array>

#include "analysis/log/reader.h"
#include "analysis/log/render.h"
#include "analysis/render/markdown.h"
#include "analysis/render/terminal.h"

// The input's length picks the options, which leaves all of its bytes to the log.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace foamscope::analysis;
    constexpr std::array<Selection, 5> selections{
        {{}, {}, {}, {{2, 5}, {}, {}}, {{}, {0.01, 3}, {}}}};
    const auto& selection = selections[size % selections.size()];
    const auto role = static_cast<Role>(size % 3);
    const bool full = size % 2 == 0;
    std::string_view bytes(reinterpret_cast<const char*>(data), size);
    const auto source = [&](std::span<char> buffer) {
        const auto got = bytes.copy(buffer.data(), buffer.size());
        bytes.remove_prefix(got);
        return got;
    };
    try {
        const auto found =
            logs::diagnose_log(logs::read_log(source, selection, full), "log", selection);
        if (size % 11 != 0) {
            return 0;  // The reports take far longer than the reading.
        }
        logs::render_json(found);
        logs::render_html(found, role, full);
        auto document = logs::report_for(role, found, full);
        logs::add_steps(document, found);
        render_markdown(document);
        render_terminal(document, {.colour = full, .unicode = full});
    } catch (const logs::Refused&) {
        return 0;  // The one way in which a log may be refused.
    }
    return 0;
}
