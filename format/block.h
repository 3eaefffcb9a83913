// The checksummed, compressed frame around everything in a capture. See docs/format.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace foamscope::format {

inline constexpr std::uint16_t current_version = 1;
inline constexpr std::string_view magic = "\211FSC";
inline constexpr std::size_t header_size = 40;
inline constexpr std::uint32_t max_content_size = 16U << 20U;
inline constexpr std::uint32_t max_stored_size = 17U << 20U;
/// With its framing.
inline constexpr std::size_t max_label_size = 64;

/// Other values are valid in a file; readers skip them.
enum class BlockKind : std::uint16_t { facts = 1, records = 2, events = 3, samples = 4 };

/// Who wrote a block.
struct Origin {
    std::uint64_t run_id = 0;  ///< When the run began, in Unix nanoseconds; equal on all ranks.
    std::uint32_t rank = 0;
    std::uint32_t ranks = 1;

    bool operator==(const Origin&) const = default;
};

struct BlockHeader {
    std::uint16_t version = current_version;
    BlockKind kind = BlockKind::facts;
    Origin origin;
    std::uint32_t stored_size = 0;
    std::uint32_t content_size = 0;
    std::uint32_t stored_checksum = 0;
};

struct Block {
    BlockKind kind = BlockKind::facts;
    Origin origin;
    std::string content;
    /// Stored uncompressed before the content, so that a reader can choose blocks cheaply.
    std::string label = {};

    bool operator==(const Block&) const = default;
};

/// Header and compressed content. Throws std::length_error above max_content_size.
std::string encode_block(const Block& block);

std::string encode_header(const BlockHeader& header);

/// The header at the start of `bytes`, if its magic and checksum hold. Its fields are unchecked.
std::optional<BlockHeader> decode_header(std::string_view bytes);

/// The label that the stored bytes begin with; empty if they have none, or `stored` is too short.
std::string_view label_of(std::string_view stored);

/// Checks and decompresses the bytes that follow `header`. Throws Malformed.
Block decode_block(const BlockHeader& header, std::string_view stored);

}  // namespace foamscope::format
