#include "format/block.h"

// Compiled in, so that a solver loads one library less. The analyzer misreads that code.
#ifndef __clang_analyzer__
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>
#include <zstd.h>

#include <memory>
#include <stdexcept>

#include "format/bytes.h"

namespace foamscope::format {
namespace {

constexpr int compression_level = 1;
constexpr std::size_t checked_header_size = header_size - sizeof(std::uint32_t);
// That of a skippable frame, which any zstd decoder passes over.
constexpr std::string_view label_magic = "P*M\030";
constexpr std::size_t label_offset = label_magic.size() + sizeof(std::uint32_t);

std::uint32_t checksum(std::string_view bytes) { return XXH32(bytes.data(), bytes.size(), 0); }

// Making one for each block would cost more than a small block does.
ZSTD_DCtx& decompressor() {
    thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(
        ZSTD_createDCtx(), ZSTD_freeDCtx);
    if (!context) {
        throw std::bad_alloc();
    }
    return *context;
}

}  // namespace

std::string encode_header(const BlockHeader& header) {
    std::string out(magic);
    put_fixed(out, header.version);
    put_fixed(out, static_cast<std::uint16_t>(header.kind));
    put_fixed(out, header.origin.rank);
    put_fixed(out, header.origin.ranks);
    put_fixed(out, header.origin.run_id);
    put_fixed(out, header.stored_size);
    put_fixed(out, header.content_size);
    put_fixed(out, header.stored_checksum);
    put_fixed(out, checksum(out));
    return out;
}

std::string encode_block(const Block& block) {
    if (block.content.size() > max_content_size) {
        throw std::length_error("a block may hold at most 16 MiB");
    }
    std::string stored(ZSTD_compressBound(block.content.size()), '\0');
    const auto size = ZSTD_compress(stored.data(), stored.size(), block.content.data(),
                                    block.content.size(), compression_level);
    if (ZSTD_isError(size) != 0) {
        throw std::runtime_error(std::string("zstd: ") + ZSTD_getErrorName(size));
    }
    stored.resize(size);
    if (!block.label.empty()) {
        std::string frame(label_magic);
        put_fixed(frame, static_cast<std::uint32_t>(block.label.size()));
        stored.insert(0, frame + block.label);
    }
    return encode_header({.kind = block.kind,
                          .origin = block.origin,
                          .stored_size = static_cast<std::uint32_t>(stored.size()),
                          .content_size = static_cast<std::uint32_t>(block.content.size()),
                          .stored_checksum = checksum(stored)}) +
           stored;
}

std::optional<BlockHeader> decode_header(std::string_view bytes) {
    if (bytes.size() < header_size || !bytes.starts_with(magic)) {
        return std::nullopt;
    }
    ByteReader in(bytes.substr(magic.size()));
    BlockHeader header;
    header.version = in.fixed<std::uint16_t>();
    header.kind = static_cast<BlockKind>(in.fixed<std::uint16_t>());
    header.origin.rank = in.fixed<std::uint32_t>();
    header.origin.ranks = in.fixed<std::uint32_t>();
    header.origin.run_id = in.fixed<std::uint64_t>();
    header.stored_size = in.fixed<std::uint32_t>();
    header.content_size = in.fixed<std::uint32_t>();
    header.stored_checksum = in.fixed<std::uint32_t>();
    if (in.fixed<std::uint32_t>() != checksum(bytes.substr(0, checked_header_size))) {
        return std::nullopt;
    }
    return header;
}

std::string_view label_of(std::string_view stored) {
    if (stored.size() < label_offset || !stored.starts_with(label_magic)) {
        return {};
    }
    const auto size = ByteReader(stored.substr(label_magic.size())).fixed<std::uint32_t>();
    return size <= stored.size() - label_offset ? stored.substr(label_offset, size) : "";
}

Block decode_block(const BlockHeader& header, std::string_view stored) {
    if (header.content_size > max_content_size || header.origin.rank >= header.origin.ranks) {
        throw Malformed("a block's header is out of range");
    }
    if (checksum(stored) != header.stored_checksum) {
        throw Malformed("a block fails its checksum");
    }
    Block block{header.kind, header.origin, std::string(header.content_size, '\0'),
                std::string(label_of(stored))};
    if (ZSTD_decompressDCtx(&decompressor(), block.content.data(), block.content.size(),
                            stored.data(), stored.size()) != block.content.size()) {
        throw Malformed("a block does not decompress to its stated size");
    }
    return block;
}

}  // namespace foamscope::format
