// libFuzzer target: any bytes, from the scanner through to both reports.
#include <sstream>

#include "analysis/profile_builder.h"
#include "analysis/render/json.h"
#include "analysis/render/text.h"
#include "format/bytes.h"
#include "format/scanner.h"

namespace {

using namespace foamscope;

// Checksums stop nearly every mutation at the door, so the input is also read as bare contents:
// a byte for the kind and rank, then a string, over and over. fuzz_seeds.py writes such seeds.
void add_bare_blocks(std::string_view bytes, analysis::ProfileBuilder& builder) {
    format::ByteReader in(bytes);
    for (int count = 0; count < 16; ++count) {
        const auto tag = in.fixed<std::uint8_t>();
        builder.add({static_cast<format::BlockKind>(tag % 4U), {1, tag / 4U % 2U, 2}, in.string()});
    }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string bytes(data, data + size);
    analysis::ProfileBuilder builder({.steps = true, .topology = true}, {});
    try {
        std::istringstream in(bytes);
        if (format::scan_blocks(in, [&](const auto& block) { builder.add(block); }).blocks == 0) {
            add_bare_blocks(bytes, builder);
        }
    } catch (const format::Malformed&) {
        // What was added before still has to render.
    } catch (const format::NewerFormat&) {
        return 0;
    }
    const auto profile = std::move(builder).finish();
    analysis::render_json(profile);
    analysis::render_text(profile, true);
    return 0;
}
