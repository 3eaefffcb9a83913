// Unpacks a graph's file, and tells its format.
#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <memory>

#include "mapping/read/file.h"
#include "mapping/read/formats.h"
#include "mapping/read/lines.h"

namespace foamscope::mapping {
namespace {

constexpr std::size_t max_graph_bytes = std::size_t{1} << 30U;

void for_each_unpacked(std::string_view packed, const std::string& origin, const auto& use) {
    z_stream stream{};
    constexpr int gzip_window = MAX_WBITS + 16;
    if (inflateInit2(&stream, gzip_window) != Z_OK) {
        throw std::bad_alloc();
    }
    const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, inflateEnd);
    stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
    stream.avail_in = static_cast<uInt>(packed.size());
    std::array<char, 65536> chunk{};
    for (int status = Z_OK; status != Z_STREAM_END || stream.avail_in > 0;) {
        if (status == Z_STREAM_END) {  // pigz and bgzip write several streams in a row.
            inflateReset(&stream);
        }
        stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
        stream.avail_out = chunk.size();
        status = inflate(&stream, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END) {
            Place{origin}.fail("its compressed data is damaged or cut short");
        }
        use(std::string_view(chunk.data(), chunk.size() - stream.avail_out));
    }
}

// It measures first, so that a small file which unpacks to too much takes no memory.
std::string gunzipped(std::string_view packed, const std::string& origin) {
    std::size_t size = 0;
    for_each_unpacked(packed, origin, [&](std::string_view chunk) {
        size += chunk.size();
        if (size > max_graph_bytes) {
            fail_for_size(origin, max_graph_bytes);
        }
    });
    std::string bytes;
    bytes.reserve(size);
    for_each_unpacked(packed, origin, [&](std::string_view chunk) { bytes += chunk; });
    return bytes;
}

// The extension only chooses the error for a file whose content does not start as it should.
GraphFormat format_of(std::string_view text, const std::string& origin) {
    Lines lines(text, origin);
    lines.next_filled();
    if (lower_case(lines.word().substr(0, 16)).find("%matrixmarket") != std::string::npos) {
        return GraphFormat::matrix_market;
    }
    lines = {text, origin, "%#"};
    if (!lines.next_filled()) {
        Place{origin}.fail("it holds no graph");
    }
    const auto first = lines.word();
    const auto second = lines.word();
    const auto name = lower_case(origin);
    const auto is_named = [&](const std::string& extension) {
        return name.ends_with(extension) || name.ends_with(extension + ".gz");
    };
    if (first == "0" || (is_named(".grf") && second.empty())) {
        return GraphFormat::scotch;
    }
    // Without its banner, a square matrix starts with the same number twice.
    return is_named(".mtx") && first == second ? GraphFormat::matrix_market : GraphFormat::metis;
}

}  // namespace

Graph parse_graph(std::string bytes, const std::string& origin, std::optional<GraphFormat> format) {
    if (bytes.starts_with("\x1f\x8b")) {
        bytes = gunzipped(bytes, origin);
    }
    const auto text = text_of(std::move(bytes), origin);
    const auto chosen = format ? *format : format_of(text, origin);
    return chosen == GraphFormat::metis    ? parse_metis(text, origin)
           : chosen == GraphFormat::scotch ? parse_scotch(text, origin)
                                           : parse_matrix_market(text, origin);
}

Graph read_graph(const std::filesystem::path& file, std::optional<GraphFormat> format) {
    return parse_graph(read_bytes(file, max_graph_bytes), file.string(), format);
}

}  // namespace foamscope::mapping
