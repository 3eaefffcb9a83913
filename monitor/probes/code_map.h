// Which file's code was at which addresses, and during which records.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace foamscope::monitor {

struct AddressRange {
    std::uintptr_t begin = 0;
    std::uintptr_t end = 0;

    [[nodiscard]] bool contains(std::uintptr_t address) const {
        return address - begin < end - begin;
    }
    auto operator<=>(const AddressRange&) const = default;
};

/// A program or library. It stays valid after the library is unloaded.
struct CodeObject {
    static constexpr auto still_loaded = std::numeric_limits<std::uint64_t>::max();

    enum class Kind { library, program, vdso };

    Kind kind = Kind::library;
    std::string path;
    std::uintptr_t base = 0;
    AddressRange code;
    /// The segment headers and notes in memory, which tell whether the file is still the same.
    std::string fingerprint;
    std::uint64_t first_record = 0;
    std::uint64_t last_record = still_loaded;
};

class CodeMap {
public:
    /// Takes note of what was loaded and unloaded during `record`. Returns whether anything was.
    bool refresh(std::uint64_t record);

    /// The code that is loaded now, in rising order.
    [[nodiscard]] std::vector<AddressRange> ranges() const;

    /// All objects since the last call. Those that are gone are then forgotten.
    std::vector<CodeObject> take();

private:
    std::uint64_t generation_ = 0;
    std::vector<CodeObject> objects_;
};

}  // namespace foamscope::monitor
