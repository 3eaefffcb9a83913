// Redirects calls between loaded objects by rewriting the addresses that the dynamic linker
// filled in. Unlike symbol interposition, this works from a library that is loaded late.
#pragma once

#include <bitset>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "comm/intercept/loaded_objects.h"

namespace foamscope::intercept {

struct Hook {
    std::string symbol;
    void* replacement = nullptr;
    /// Receives the old target before the first slot changes, and is never cleared: a thread
    /// may still be in the replacement after the slots are restored.
    void** previous = nullptr;
    /// Also rebind pointers in data, as a virtual function needs.
    bool is_virtual = false;
};

class Rebinder {
public:
    /// Offered each symbol that has no hook, so it must be quick.
    using HookFactory = std::optional<Hook> (*)(const char* symbol);
    using ObjectFilter = std::function<bool(std::string_view path)>;

    /// Rebinds the hooks in each loaded object that passes `filter`, except the one that holds
    /// this code. A slot that leads elsewhere than the first one seen is left alone.
    explicit Rebinder(std::vector<Hook> hooks, ObjectFilter filter = {},
                      HookFactory factory = nullptr);

    /// Restores each slot that nobody else has changed since.
    ~Rebinder();

    Rebinder(const Rebinder&) = delete;
    Rebinder& operator=(const Rebinder&) = delete;

    /// Takes in the objects loaded since the last call; cheap when there are none. No other
    /// thread may unload an object meanwhile.
    void refresh();

    /// Whether any slot of `symbol` leads to its replacement.
    [[nodiscard]] bool has_bound(std::string_view symbol) const;

private:
    struct Entry {
        Hook hook;
        void* target = nullptr;
        void* program_stub = nullptr;
        bool bound = false;
    };
    struct Binding {
        void** slot;
        const Entry* entry;
    };
    using ObjectKey = std::pair<std::uintptr_t, std::string>;

    void add(Hook hook);
    Entry* find(const char* symbol);
    void for_each_hooked_import(const LoadedObject& object,
                                const std::function<void(const Import&, Entry&)>& visit);
    std::vector<Binding> bind(const LoadedObject& object);
    static bool bind(SlotWriter& writer, const Import& import, Entry& entry);

    std::map<std::string, Entry, std::less<>> entries_;
    /// Hashes of the hooks' first bytes, which turn down nearly all of OpenFOAM's many imports.
    std::bitset<std::size_t{1} << 16U> prefixes_;
    ObjectFilter filter_;
    HookFactory factory_;
    std::map<ObjectKey, std::vector<Binding>> bindings_;
    std::uint64_t generation_ = 0;
};

}  // namespace foamscope::intercept
