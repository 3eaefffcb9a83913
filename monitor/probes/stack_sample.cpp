#include "monitor/probes/stack_sample.h"

#include <algorithm>

namespace foamscope::monitor {
namespace {

constexpr auto word_size = sizeof(std::uintptr_t);

// A binary search without branches, which the words of a stack would mispredict.
bool is_in(std::span<const AddressRange> ranges, std::uintptr_t address) {
    const auto* range = ranges.data();
    for (auto size = ranges.size(); size > 1; size -= size / 2) {
        range += range[size / 2].begin <= address ? size / 2 : 0;
    }
    return range->contains(address);
}

// Between a frame's variables lie the zones that AddressSanitizer guards.
[[gnu::no_sanitize_address]] std::uintptr_t word_of_stack(const std::uintptr_t* place) {
    return *place;
}

}  // namespace

void StackSample::keep_words(AddressRange stack, std::span<const AddressRange> code) noexcept {
    word_count = 0;
    if (!stack.contains(registers.sp) || registers.sp % word_size != 0 || code.empty()) {
        return;
    }
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a register is an integer.
    const auto* top = reinterpret_cast<const std::uintptr_t*>(registers.sp);
    const auto size = std::min((stack.end - registers.sp) / word_size, max_depth);
    // A frame pointer points up the stack, to just below a return address.
    const auto is_frame_pointer = [&](std::uintptr_t word, std::size_t depth) {
        const auto target = (word - registers.sp) / word_size;
        return target > depth && target + 1 < size && is_in(code, word_of_stack(top + target + 1));
    };
    // The program comes first, and the heap between it and the libraries. Most words fail here.
    const AddressRange first = code.front();
    const AddressRange others{code[code.size() > 1 ? 1 : 0].begin, code.back().end};
    for (std::size_t depth = 0; depth < size && word_count < max_words; ++depth) {
        const auto word = word_of_stack(top + depth);
        if (stack.contains(word)
                ? is_frame_pointer(word, depth)
                : (first.contains(word) || others.contains(word)) && is_in(code, word)) {
            depths[word_count] = static_cast<std::uint16_t>(depth);
            words[word_count++] = word;
        }
    }
}

std::optional<std::uintptr_t> StackSample::word_at(std::uintptr_t address) const {
    const auto depth = (address - registers.sp) / word_size;
    const auto* end = depths.begin() + word_count;
    const auto* found = std::lower_bound(depths.begin(), end, depth);
    if (found == end || *found != depth) {
        return std::nullopt;
    }
    return words[static_cast<std::size_t>(found - depths.begin())];
}

}  // namespace foamscope::monitor
