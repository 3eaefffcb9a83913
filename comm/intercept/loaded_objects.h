// The program and its shared libraries, and the places where they keep addresses of functions.
#pragma once

#include <link.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace foamscope::intercept {

/// A word that the dynamic linker fills with the address of a symbol.
struct Import {
    enum class Kind {
        got,       ///< Filled on loading.
        lazy_got,  ///< May still point to the object's own resolver stub.
        data,      ///< A pointer in data, such as a virtual table.
    };

    const char* symbol;
    void** slot;
    Kind kind;
    /// The object's own idea of the symbol's address, or null: its definition if `is_defined`,
    /// and otherwise the stub by which a non-PIE program gives an imported function an address.
    void* own_address;
    bool is_defined;
};

/// Valid while the object stays loaded.
struct LoadedObject {
    std::string path;  ///< Empty for the program.
    std::uintptr_t base = 0;
    std::span<const ElfW(Phdr)> segments;

    [[nodiscard]] bool contains(const void* address) const;

    /// Visits the imports whose symbol `wants`, which is asked once for a run of equal symbols.
    void for_each_import(const std::function<bool(const char*)>& wants,
                         const std::function<void(const Import&)>& visit) const;
};

/// Stores into an object's slots. Write protection is lifted at the first store that needs it and
/// put back on destruction: OpenFOAM has thousands of slots, too many for two system calls each.
class SlotWriter {
public:
    explicit SlotWriter(const LoadedObject& object) : object_(object) {}
    ~SlotWriter();
    SlotWriter(const SlotWriter&) = delete;
    SlotWriter& operator=(const SlotWriter&) = delete;

    [[nodiscard]] const LoadedObject& object() const { return object_; }
    [[nodiscard]] bool store(void** slot, void* value);

private:
    const LoadedObject& object_;
    std::span<std::byte> unprotected_;
};

inline std::string_view file_name_of(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

/// The program comes first.
std::vector<LoadedObject> loaded_objects();

/// Changes whenever an object is loaded or unloaded.
std::uint64_t loader_generation();

}  // namespace foamscope::intercept
