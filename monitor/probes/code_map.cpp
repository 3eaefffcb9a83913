#include "monitor/probes/code_map.h"

#include <sys/auxv.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "comm/intercept/loaded_objects.h"

namespace foamscope::monitor {
namespace {

CodeObject describe(const intercept::LoadedObject& loaded) {
    CodeObject object;
    object.path = loaded.path;
    object.base = loaded.base;
    object.code.begin = UINTPTR_MAX;
    object.fingerprint.assign(reinterpret_cast<const char*>(loaded.segments.data()),
                              loaded.segments.size_bytes());
    for (const auto& segment : loaded.segments) {
        const auto begin = loaded.base + segment.p_vaddr;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers.
        const auto* bytes = reinterpret_cast<const char*>(begin);
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0) {
            object.code = {std::min(object.code.begin, begin), begin + segment.p_memsz};
        } else if (segment.p_type == PT_NOTE && loaded.contains(bytes)) {
            object.fingerprint.append(bytes, segment.p_filesz);
        }
    }
    if (object.path.empty()) {
        object.kind = CodeObject::Kind::program;
        object.path = "/proc/self/exe";
    } else if (object.code.contains(getauxval(AT_SYSINFO_EHDR))) {
        object.kind = CodeObject::Kind::vdso;
    }
    return object;
}

}  // namespace

bool CodeMap::refresh(std::uint64_t record) {
    const auto generation = intercept::loader_generation();
    if (std::exchange(generation_, generation) == generation) {
        return false;
    }
    // A program that loads and unloads without end must not make the list grow.
    constexpr std::size_t max_objects = 4096;
    if (objects_.size() > max_objects) {
        take();
    }
    for (auto& known : objects_) {
        known.last_record = std::min(known.last_record, record);
    }
    for (const auto& loaded : intercept::loaded_objects()) {
        auto object = describe(loaded);
        const auto known = std::find_if(objects_.begin(), objects_.end(), [&](const auto& other) {
            return other.last_record == record && other.code == object.code &&
                   other.fingerprint == object.fingerprint;
        });
        if (known != objects_.end()) {
            known->last_record = CodeObject::still_loaded;
        } else if (object.code.end > 0) {
            if (object.kind == CodeObject::Kind::library) {
                std::error_code keep_going;
                object.path = std::filesystem::absolute(object.path, keep_going);
            }
            object.first_record = record;
            objects_.push_back(std::move(object));
        }
    }
    return true;
}

std::vector<AddressRange> CodeMap::ranges() const {
    std::vector<AddressRange> ranges;
    for (const auto& object : objects_) {
        if (object.last_record == CodeObject::still_loaded) {
            ranges.push_back(object.code);
        }
    }
    std::sort(ranges.begin(), ranges.end());
    return ranges;
}

std::vector<CodeObject> CodeMap::take() {
    auto all = objects_;
    std::erase_if(objects_, [](const CodeObject& object) {
        return object.last_record != CodeObject::still_loaded;
    });
    return all;
}

}  // namespace foamscope::monitor
