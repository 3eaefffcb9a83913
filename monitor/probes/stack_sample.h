// What the signal handler keeps of an interrupted thread: enough to find its callers later.
#pragma once

#include <ucontext.h>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "monitor/probes/code_map.h"

namespace foamscope::monitor {

struct Registers {
    std::uintptr_t pc;
    std::uintptr_t sp;
    std::uintptr_t fp;
    std::uintptr_t link;  ///< Where the processor has such a register.

#if defined(__x86_64__)
    static constexpr unsigned dwarf_fp = 6;
    static constexpr unsigned dwarf_sp = 7;

    static Registers of(const mcontext_t& machine) noexcept {
        const auto value = [&](int name) {
            return static_cast<std::uintptr_t>(machine.gregs[name]);
        };
        return {value(REG_RIP), value(REG_RSP), value(REG_RBP), 0};
    }
#elif defined(__aarch64__)
    static constexpr unsigned dwarf_fp = 29;
    static constexpr unsigned dwarf_sp = 31;

    static Registers of(const mcontext_t& machine) noexcept {
        return {machine.pc, machine.sp, machine.regs[29], machine.regs[30]};
    }
#endif
};

/// Has no initialisers, so that an array of them takes memory only as it is used.
struct StackSample {
    static constexpr std::size_t max_words = 160;
    static constexpr std::size_t max_depth = UINT16_MAX;  ///< In words.

    std::uint64_t record;
    std::uint32_t weight;
    std::uint32_t word_count;
    Registers registers;
    /// The words that may be return addresses or saved frame pointers, and their distances in
    /// words from `registers.sp`. Many are stale: only unwinding tells which are real.
    std::array<std::uint16_t, max_words> depths;
    std::array<std::uintptr_t, max_words> words;

    /// Reads only from `registers.sp` upwards, and only if that lies in `stack`. `code` is in
    /// rising order. Safe in a signal handler.
    void keep_words(AddressRange stack, std::span<const AddressRange> code) noexcept;

    [[nodiscard]] std::optional<std::uintptr_t> word_at(std::uintptr_t address) const;
};

/// Samples, and all that it takes to name them.
struct SampleBatch {
    std::uint32_t unit_ns = 0;  ///< Of the weights.
    std::vector<StackSample> samples;
    std::vector<CodeObject> objects;
};

}  // namespace foamscope::monitor
