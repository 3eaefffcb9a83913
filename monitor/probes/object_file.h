// The symbols and unwind tables of a program or library, read with elfutils from its file.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "monitor/probes/code_map.h"

struct Elf;
struct Dwarf_CFI_s;

namespace foamscope::monitor {

/// How to get from a function's frame to its caller's.
struct FrameRule {
    bool from_frame_pointer = false;  ///< Otherwise from the stack pointer.
    std::uintptr_t to_caller = 0;     ///< Added to that, it gives the caller's stack pointer.
    /// Offsets from the caller's stack pointer; empty for what is still in its register.
    std::optional<std::uintptr_t> return_address;
    std::optional<std::uintptr_t> frame_pointer;
};

/// Knows nothing if the file is gone, or is no longer the one that was loaded.
class ObjectFile {
public:
    explicit ObjectFile(const CodeObject& object);

    std::optional<FrameRule> frame_rule(std::uintptr_t address);

    /// For each address that lies in a function, fills in its name as the linker knows it.
    void name_functions(std::map<std::uintptr_t, std::string>& names) const;

private:
    struct Close {
        void operator()(Elf* elf) const;
        void operator()(Dwarf_CFI_s* tables) const;
    };

    [[nodiscard]] std::optional<FrameRule> read_frame_rule(std::uintptr_t address) const;

    std::uintptr_t base_;
    std::string vdso_;
    std::unique_ptr<Elf, Close> elf_;
    std::unique_ptr<Dwarf_CFI_s, Close> tables_;
    std::map<std::uintptr_t, std::optional<FrameRule>> rules_;
};

}  // namespace foamscope::monitor
