#include "format/facts.h"

#include "format/bytes.h"

namespace foamscope::format {

std::string encode_facts(const Facts& facts) {
    std::string out;
    put_varint(out, facts.size());
    for (const auto& section : facts) {
        put_string(out, section.name);
        put_varint(out, section.entries.size());
        for (const auto& [key, value] : section.entries) {
            put_string(out, key);
            put_string(out, value);
        }
    }
    return out;
}

Facts decode_facts(std::string_view content) {
    ByteReader in(content);
    Facts facts(in.length(max_facts, "the number of sections"));
    auto entries_left = max_facts;
    for (auto& section : facts) {
        section.name = in.string();
        const auto entries = in.length(entries_left, "the number of facts");
        entries_left -= entries;
        for (std::uint32_t entry = 0; entry < entries; ++entry) {
            auto key = in.string();
            section.entries[std::move(key)] = in.string();
        }
    }
    return facts;
}

}  // namespace foamscope::format
