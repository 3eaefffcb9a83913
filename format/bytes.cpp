#include "format/bytes.h"

#include <bit>
#include <cstring>

namespace foamscope::format {
namespace {

constexpr std::uint64_t top_bits = 0x8080808080808080U;
constexpr std::size_t word_size = sizeof(std::uint64_t);

// Closes the gaps that the top bits of eight bytes leave.
constexpr std::uint64_t without_top_bits(std::uint64_t word) {
    word = (word & 0x007F007F007F007FU) | (word & 0x7F007F007F007F00U) >> 1U;
    word = (word & 0x00003FFF00003FFFU) | (word & 0x3FFF00003FFF0000U) >> 2U;
    return (word & 0x000000000FFFFFFFU) | (word & 0x0FFFFFFF00000000U) >> 4U;
}

}  // namespace

// Most of reading a capture is spent here. A branch for each byte is often mispredicted, so this
// looks at eight: counts come as eight varints of one byte, and times as two of up to four.
void ByteReader::differences(std::span<std::uint64_t> values) {
    std::uint64_t value = 0;
    auto* out = values.data();
    const auto* const end = out + values.size();
    const auto put = [&](std::uint64_t folded) { *out++ = value += unzigzag(folded); };
    auto rest = rest_;  // A copy stays in registers.
    while (out != end) {
        std::uint64_t word = top_bits;
        if (std::endian::native == std::endian::little && rest.size() >= word_size) {
            std::memcpy(&word, rest.data(), word_size);
        }
        const auto ends = ~word & top_bits;
        const auto later_ends = ends & (ends - 1);
        if (ends == top_bits && end - out >= 8) {
            for (unsigned byte = 0; byte < word_size; ++byte) {
                put(word >> (8 * byte) & 0xFFU);
            }
            rest.remove_prefix(word_size);
        } else if (later_ends != 0 && end - out >= 2) {
            const auto first_bits = 7 * (static_cast<unsigned>(std::countr_zero(ends)) / 8 + 1);
            const auto both = without_top_bits(word & (later_ends ^ (later_ends - 1)));
            put(both & ((std::uint64_t{1} << first_bits) - 1));
            put(both >> first_bits);
            rest.remove_prefix(static_cast<unsigned>(std::countr_zero(later_ends)) / 8 + 1);
        } else {
            rest_ = rest;
            put(varint());
            rest = rest_;
        }
    }
    rest_ = rest;
}

}  // namespace foamscope::format
