#include "comm/intercept/rebinder.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace foamscope::intercept {
namespace {

const char in_this_object = 0;

// A 16-bit hash of enough bytes to get past the "_ZN4Foam" that most symbols share.
std::size_t prefix_of(const char* symbol) {
    std::array<std::uint64_t, 2> words{};
    if (const auto length = strnlen(symbol, sizeof words); length == sizeof words) {
        std::memcpy(words.data(), symbol, sizeof words);
    } else {
        std::memcpy(words.data(), symbol, length);
    }
    return (words[0] * 31 + words[1]) * 0x9E3779B97F4A7C15U >> 48U;
}

void* target_of(const LoadedObject& object, const Import& import) {
    void* target = *import.slot;
    const bool unresolved = import.kind == Import::Kind::lazy_got && object.contains(target) &&
                            !(import.is_defined && target == import.own_address);
    return unresolved ? dlsym(RTLD_DEFAULT, import.symbol) : target;
}

}  // namespace

Rebinder::Rebinder(std::vector<Hook> hooks, ObjectFilter filter, HookFactory factory)
    : filter_(std::move(filter)), factory_(factory) {
    for (auto& hook : hooks) {
        add(std::move(hook));
    }
    // A stub in the program jumps through the program's own slot. As the old target it would
    // lead straight back to the replacement.
    for_each_hooked_import(loaded_objects().front(), [](const Import& import, Entry& entry) {
        entry.program_stub = import.is_defined ? nullptr : import.own_address;
    });
    refresh();
}

Rebinder::~Rebinder() {
    for (const auto& object : loaded_objects()) {
        SlotWriter writer(object);
        for (const auto& [slot, entry] : bindings_[{object.base, object.path}]) {
            // A slot that cannot be restored is safe: the replacement passes its calls on.
            if (object.contains(slot) && *slot == entry->hook.replacement) {
                std::ignore = writer.store(slot, entry->target);
            }
        }
    }
}

void Rebinder::add(Hook hook) {
    prefixes_.set(prefix_of(hook.symbol.c_str()));
    auto& entry = entries_[hook.symbol];
    entry.hook = std::move(hook);
}

Rebinder::Entry* Rebinder::find(const char* symbol) {
    if (prefixes_[prefix_of(symbol)]) {
        if (const auto found = entries_.find(std::string_view(symbol)); found != entries_.end()) {
            return &found->second;
        }
    }
    if (auto hook = factory_ == nullptr ? std::nullopt : factory_(symbol)) {
        add(std::move(*hook));
        return &entries_.at(symbol);
    }
    return nullptr;
}

void Rebinder::for_each_hooked_import(const LoadedObject& object,
                                      const std::function<void(const Import&, Entry&)>& visit) {
    Entry* entry = nullptr;
    object.for_each_import([&](const char* symbol) { return (entry = find(symbol)) != nullptr; },
                           [&](const Import& import) { visit(import, *entry); });
}

bool Rebinder::bind(SlotWriter& writer, const Import& import, Entry& entry) {
    if (import.kind == Import::Kind::data && !entry.hook.is_virtual) {
        return false;
    }
    void* target = target_of(writer.object(), import);
    if (target == entry.hook.replacement) {
        return entry.target != nullptr;
    }
    if (target == nullptr || target == entry.program_stub) {
        return false;
    }
    if (entry.target == nullptr) {
        *entry.hook.previous = entry.target = target;
    }
    return target == entry.target && writer.store(import.slot, entry.hook.replacement);
}

std::vector<Rebinder::Binding> Rebinder::bind(const LoadedObject& object) {
    std::vector<Binding> bindings;
    SlotWriter writer(object);
    for_each_hooked_import(object, [&](const Import& import, Entry& entry) {
        if (bind(writer, import, entry)) {
            entry.bound = true;
            bindings.push_back({import.slot, &entry});
        }
    });
    return bindings;
}

void Rebinder::refresh() {
    const auto generation = loader_generation();
    if (generation == generation_) {
        return;
    }
    generation_ = generation;
    decltype(bindings_) current;
    for (const auto& object : loaded_objects()) {
        if (object.contains(&in_this_object) || (filter_ && !filter_(object.path))) {
            continue;
        }
        ObjectKey key(object.base, object.path);
        const auto known = bindings_.find(key);
        // A library that was unloaded and loaded again has its old address but fresh slots.
        const auto holds = [&](const Binding& binding) {
            return object.contains(binding.slot) &&
                   *binding.slot == binding.entry->hook.replacement;
        };
        const bool intact = known != bindings_.end() &&
                            std::all_of(known->second.begin(), known->second.end(), holds);
        current[std::move(key)] = intact ? known->second : bind(object);
    }
    bindings_ = std::move(current);
}

bool Rebinder::has_bound(std::string_view symbol) const {
    const auto found = entries_.find(symbol);
    return found != entries_.end() && found->second.bound;
}

}  // namespace foamscope::intercept
