// The integer and string encodings that every block is made of.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace foamscope::format {

/// Bytes that do not follow the format.
struct Malformed : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Folds a two's-complement difference so that small values of either sign stay small.
constexpr std::uint64_t zigzag(std::uint64_t difference) {
    return (difference << 1U) ^ (0 - (difference >> 63U));
}

constexpr std::uint64_t unzigzag(std::uint64_t folded) {
    return (folded >> 1U) ^ (0 - (folded & 1U));
}

inline void put_varint(std::string& out, std::uint64_t value) {
    for (; value >= 0x80; value >>= 7U) {
        out.push_back(static_cast<char>(value | 0x80U));
    }
    out.push_back(static_cast<char>(value));
}

inline void put_string(std::string& out, std::string_view text) {
    put_varint(out, text.size());
    out.append(text);
}

template <typename Unsigned>
void put_fixed(std::string& out, Unsigned value) {
    for (std::size_t byte = 0; byte < sizeof(Unsigned); ++byte) {
        out.push_back(static_cast<char>(value >> (8 * byte)));
    }
}

/// Takes values off the front of a buffer that outlives it. Throws Malformed rather than read
/// past the end.
class ByteReader {
public:
    explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

    std::uint64_t varint() {
        if (!rest_.empty() && static_cast<unsigned char>(rest_[0]) < 0x80) {
            return static_cast<unsigned char>(take(1)[0]);
        }
        std::uint64_t value = 0;
        for (unsigned shift = 0;; shift += 7) {
            const auto byte = fixed<std::uint8_t>();
            if (shift == 63 && byte > 1) {
                throw Malformed("a number has more than 64 bits");
            }
            value |= std::uint64_t{byte & 0x7FU} << shift;
            if (byte < 0x80) {
                return value;
            }
        }
    }

    /// Fills a column, whose varints are the zigzagged differences between its values.
    void differences(std::span<std::uint64_t> values);

    std::uint32_t varint_up_to(std::uint32_t limit, const char* what) {
        const auto value = varint();
        if (value > limit) {
            throw Malformed(std::string(what) + " is out of range");
        }
        return static_cast<std::uint32_t>(value);
    }

    /// The length of a list whose items take a byte or more each, so safe to allocate for.
    std::uint32_t length(std::uint32_t limit, const char* what) {
        const auto value = varint_up_to(limit, what);
        require(value);
        return value;
    }

    std::string_view text() { return take(varint()); }
    std::string string() { return std::string(text()); }

    template <typename Unsigned>
    Unsigned fixed() {
        std::uint64_t value = 0;
        unsigned shift = 0;
        for (const char byte : take(sizeof(Unsigned))) {
            value |= std::uint64_t{static_cast<unsigned char>(byte)} << shift;
            shift += 8;
        }
        return static_cast<Unsigned>(value);
    }

private:
    void require(std::uint64_t size) const {
        if (size > rest_.size()) {
            throw Malformed("the contents end early");
        }
    }

    std::string_view take(std::uint64_t size) {
        require(size);
        const auto taken = rest_.substr(0, size);
        rest_.remove_prefix(size);
        return taken;
    }

    std::string_view rest_;
};

}  // namespace foamscope::format
