#include "comm/intercept/rebinder.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>

namespace foamscope::intercept {
namespace {

const char in_this_object = 0;

// Long enough to get past the "_ZN4Foam" that most symbols share.
std::uint64_t prefix_of(const char* symbol) {
    std::uint64_t prefix = 0;
    for (int i = 0; i < 16 && symbol[i] != '\0'; ++i) {
        prefix = prefix * 31 + static_cast<unsigned char>(symbol[i]);
    }
    return prefix;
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
        for (const auto& [slot, entry] : bindings_[{object.base, object.path}]) {
            // A slot that cannot be restored is safe: the replacement passes its calls on.
            if (object.contains(slot) && *slot == entry->hook.replacement) {
                std::ignore = object.store(slot, entry->target);
            }
        }
    }
}

void Rebinder::add(Hook hook) {
    const auto prefix = prefix_of(hook.symbol.c_str());
    auto& entry = entries_[hook.symbol];
    entry.hook = std::move(hook);
    const std::pair item(prefix, &entry);
    prefixes_.insert(std::upper_bound(prefixes_.begin(), prefixes_.end(), item), item);
}

Rebinder::Entry* Rebinder::find(const char* symbol) {
    const auto prefix = prefix_of(symbol);
    const auto before = [](const auto& item, std::uint64_t value) { return item.first < value; };
    for (auto at = std::lower_bound(prefixes_.begin(), prefixes_.end(), prefix, before);
         at != prefixes_.end() && at->first == prefix; ++at) {
        if (std::strcmp(at->second->hook.symbol.c_str(), symbol) == 0) {
            return at->second;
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

bool Rebinder::bind(const LoadedObject& object, const Import& import, Entry& entry) {
    if (import.kind == Import::Kind::data && !entry.hook.is_virtual) {
        return false;
    }
    void* target = target_of(object, import);
    if (target == entry.hook.replacement) {
        return entry.target != nullptr;
    }
    if (target == nullptr || target == entry.program_stub) {
        return false;
    }
    if (entry.target == nullptr) {
        *entry.hook.previous = entry.target = target;
    }
    return target == entry.target && object.store(import.slot, entry.hook.replacement);
}

std::vector<Rebinder::Binding> Rebinder::bind(const LoadedObject& object) {
    std::vector<Binding> bindings;
    for_each_hooked_import(object, [&](const Import& import, Entry& entry) {
        if (bind(object, import, entry)) {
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
