// Checksums stop nearly every mutation at the door, so the fuzzer's input has a second, bare form:
// a byte for the kind and rank, then the label and the content as strings, over and over.
#pragma once

#include "format/block.h"
#include "format/bytes.h"

namespace foamscope::fuzz {

inline constexpr std::uint32_t ranks = 2;
inline constexpr unsigned kinds = 8;
inline constexpr int max_blocks = 32;

inline void put_bare(std::string& out, const format::Block& block) {
    out += static_cast<char>(static_cast<unsigned>(block.kind) % kinds +
                             block.origin.rank % ranks * kinds);
    format::put_string(out, block.label);
    format::put_string(out, block.content);
}

/// The capture file that has as many of the blocks as can be read.
inline std::string file_of_bare(std::string_view bytes) {
    std::string file;
    format::ByteReader in(bytes);
    try {
        for (int count = 0; count < max_blocks; ++count) {
            const auto tag = in.fixed<std::uint8_t>();
            auto label = in.string();
            file += format::encode_block({static_cast<format::BlockKind>(tag % kinds),
                                          {1, tag / kinds % ranks, ranks},
                                          in.string(),
                                          std::move(label)});
        }
    } catch (const format::Malformed&) {
        return file;  // The input is used up.
    }
    return file;
}

}  // namespace foamscope::fuzz
