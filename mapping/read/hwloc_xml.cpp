// hwloc's XML, versions 1 to 3. hwloc's own importer reads only two versions, recurses without a
// limit, and asserts on what it is given; a capture may hold anything.
#include <expat.h>

#include <charconv>
#include <exception>
#include <memory>
#include <set>

#include "mapping/read/file.h"
#include "mapping/read/lines.h"
#include "mapping/read/read.h"

namespace foamscope::mapping {
namespace {

constexpr std::size_t max_xml_depth = 64;
constexpr std::uint32_t max_cpus = 1U << 16U;
constexpr std::size_t max_xml_objects = std::size_t{1} << 20U;

// As "0x00000001,,0xffff0000", highest word first. "0xf...f" stands for ones without end.
class CpuSet {
public:
    CpuSet() = default;

    CpuSet(std::string_view text, const Place& place) : is_endless_(text.starts_with("0xf...f")) {
        const auto whole = text;
        if (is_endless_) {
            take_until(text, ',');
        }
        while (!text.empty()) {
            auto word = take_until(text, ',');
            word.remove_prefix(word.starts_with("0x") ? 2 : 0);
            const auto [end, error] =
                std::from_chars(word.data(), word.data() + word.size(), words_.emplace_back(), 16);
            if ((!word.empty() && (error != std::errc() || end != word.data() + word.size())) ||
                words_.size() > max_cpus) {
                place.fail_to_find("a set of CPUs", whole);
            }
        }
    }

    [[nodiscard]] bool has(std::uint32_t cpu) const {
        return cpu / 32 < words_.size() ? (words_.rbegin()[cpu / 32] >> cpu % 32 & 1U) != 0
                                        : is_endless_;
    }

private:
    bool is_endless_ = true;
    std::vector<std::uint32_t> words_;
};

enum class ObjectKind : std::uint8_t { other, socket, cache, memory_cache, numa_node, core, pu };

struct HwlocObject {
    ObjectKind kind = ObjectKind::other;
    std::uint32_t parent = 0;
    std::uint32_t cpu = 0;
    bool has_memory = false;
};

const char* attribute(const char** attributes, std::string_view name, const char* otherwise = "") {
    for (; *attributes != nullptr; attributes += 2) {
        if (*attributes == name) {
            return attributes[1];
        }
    }
    return otherwise;
}

ObjectKind kind_of(const char** attributes) {
    const auto type = lower_case(attribute(attributes, "type"));
    if (type == "memcache") {
        return ObjectKind::memory_cache;
    }
    if (type.ends_with("cache")) {
        const bool holds_code =
            type.ends_with("icache") || attribute(attributes, "cache_type") == std::string("2");
        return holds_code ? ObjectKind::other : ObjectKind::cache;
    }
    return type == "package" || type == "socket" ? ObjectKind::socket
           : type == "numanode"                  ? ObjectKind::numa_node
           : type == "core"                      ? ObjectKind::core
           : type == "pu"                        ? ObjectKind::pu
                                                 : ObjectKind::other;
}

// The objects in the file's order, which is hwloc's logical one. Object 0 is above them all.
class HwlocTree {
public:
    std::vector<HwlocObject> objects{1};
    CpuSet allowed;
    CpuSet online;

    HwlocTree(std::string_view xml, const std::string& origin) : origin_(origin) {
        if (!parser_) {
            throw std::bad_alloc();
        }
        const auto start = xml.substr(0, xml.find('<'));
        if (trimmed(start).empty()) {
            lines_before_ = static_cast<std::size_t>(std::ranges::count(start, '\n'));
            xml.remove_prefix(start.size());
        }
        set_handlers();
        const auto status = XML_Parse(parser_.get(), xml.data(), static_cast<int>(xml.size()), 1);
        if (failure_) {
            std::rethrow_exception(failure_);
        }
        if (status != XML_STATUS_OK) {
            place().fail(std::string("not the XML that `lstopo --of xml` writes: ") +
                         XML_ErrorString(XML_GetErrorCode(parser_.get())));
        }
    }

private:
    [[nodiscard]] Place place() const {
        return {origin_, lines_before_ + XML_GetCurrentLineNumber(parser_.get())};
    }

    // No exception may pass through Expat.
    template <class Work>
    static void handle(void* data, Work work) {
        auto& tree = *static_cast<HwlocTree*>(data);
        try {
            if (!tree.failure_) {
                work(tree);
            }
        } catch (...) {
            tree.failure_ = std::current_exception();
            XML_StopParser(tree.parser_.get(), XML_FALSE);
        }
    }

    void set_handlers() {
        XML_SetUserData(parser_.get(), this);
        XML_SetElementHandler(
            parser_.get(),
            [](void* data, const char* name, const char** attributes) {
                handle(data, [&](HwlocTree& tree) { tree.enter(name, attributes); });
            },
            [](void* data, const char* /*name*/) {
                handle(data, [](HwlocTree& tree) { tree.open_.pop_back(); });
            });
        // Without declarations of its own, a document has no entities to expand.
        XML_SetStartDoctypeDeclHandler(
            parser_.get(), [](void* data, const char* /*name*/, const char* /*system*/,
                              const char* /*public*/, int has_declarations) {
                handle(data, [&](const HwlocTree& tree) {
                    if (has_declarations != 0) {
                        tree.place().fail("hwloc's XML declares no entities or elements");
                    }
                });
            });
    }

    void enter(std::string_view name, const char** attributes) {
        if (open_.empty() && name != "topology" && name != "root") {
            place().fail_to_find("hwloc's <topology>", name);
        }
        if (open_.size() == max_xml_depth) {
            place().fail("elements are nested more than 64 deep");
        }
        const auto parent = open_.empty() ? 0 : open_.back();
        open_.push_back(name == "object" ? add(parent, attributes) : parent);
    }

    std::uint32_t add(std::uint32_t parent, const char** attributes) {
        if (objects.size() > max_xml_objects) {
            place().fail("there are more than " + std::to_string(max_xml_objects) + " objects");
        }
        if (objects.size() == 1) {
            allowed = {attribute(attributes, "allowed_cpuset", "0xf...f"), place()};
            online = {attribute(attributes, "online_cpuset", "0xf...f"), place()};
        }
        HwlocObject object{kind_of(attributes), parent};
        if (object.kind == ObjectKind::pu) {
            const auto here = place();
            object.cpu = static_cast<std::uint32_t>(
                here.whole(attribute(attributes, "os_index"), "a PU's os_index", 0, max_cpus - 1));
            if (!cpus_.insert(object.cpu).second) {
                here.fail("PU " + std::to_string(object.cpu) + " comes twice");
            }
        } else if (object.kind == ObjectKind::numa_node) {
            // Version 1 has the cores inside it. Later ones have them beside it.
            object.has_memory = true;
            while (objects[parent].kind == ObjectKind::memory_cache) {
                parent = objects[parent].parent;
            }
            objects[parent].has_memory = true;
        }
        objects.push_back(object);
        return static_cast<std::uint32_t>(objects.size() - 1);
    }

    // The encoding makes any byte valid: names and descriptions are not used.
    std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_{XML_ParserCreate("ISO-8859-1"),
                                                                    XML_ParserFree};
    std::string_view origin_;
    std::size_t lines_before_ = 0;
    std::exception_ptr failure_;
    std::vector<std::uint32_t> open_;  ///< For each open element, its object or the one around it.
    std::set<std::uint32_t> cpus_;
};

// The core, with its parts named by their objects.
Core core_at(const std::vector<HwlocObject>& objects, std::uint32_t index) {
    Core core;
    for (; index != 0; index = objects[index].parent) {
        const auto& object = objects[index];
        core.socket = object.kind == ObjectKind::socket ? index : core.socket;
        core.cache = object.kind == ObjectKind::cache ? index : core.cache;
        core.memory = object.has_memory && core.memory == 0 ? index : core.memory;
    }
    return core;
}

// By object. A core without an allowed PU has no `cpus`.
std::map<std::uint32_t, Core> cores_of(const HwlocTree& tree, Disallowed disallowed) {
    const auto& objects = tree.objects;
    const auto unit = std::ranges::count(objects, ObjectKind::core, &HwlocObject::kind) > 0
                          ? ObjectKind::core
                          : ObjectKind::pu;
    std::map<std::uint32_t, Core> cores;
    for (std::uint32_t index = 1; index < objects.size(); ++index) {
        const auto& object = objects[index];
        if (object.kind == unit) {
            cores.emplace(index, core_at(objects, index));
        }
        if (object.kind != ObjectKind::pu || !tree.online.has(object.cpu) ||
            (disallowed == Disallowed::drop && !tree.allowed.has(object.cpu))) {
            continue;
        }
        auto holder = index;
        while (holder != 0 && objects[holder].kind != unit) {
            holder = objects[holder].parent;
        }
        if (holder != 0) {
            cores.at(holder).cpus.push_back(object.cpu);
        }
    }
    return cores;
}

void number_from_zero(std::vector<Core>& cores, std::uint32_t Core::*part) {
    std::map<std::uint32_t, std::uint32_t> numbers;
    for (auto& core : cores) {
        const auto next = static_cast<std::uint32_t>(numbers.size());
        core.*part = numbers.try_emplace(core.*part, next).first->second;
    }
}

}  // namespace

std::vector<Core> parse_hwloc_xml(std::string_view xml, const std::string& origin,
                                  Disallowed disallowed) {
    if (xml.size() > max_text_bytes) {
        fail_for_size(origin, max_text_bytes);
    }
    if (xml.ends_with('\0')) {  // hwloc counts it in the length of what it exports.
        xml.remove_suffix(1);
    }
    const HwlocTree tree(xml, origin);
    std::vector<Core> cores;
    std::uint32_t index = 0;
    for (auto& [object, core] : cores_of(tree, disallowed)) {
        core.index = index;
        // hwloc keeps an empty object, and so its number, if memory hangs on it.
        index += !core.cpus.empty() || tree.objects[object].has_memory ? 1U : 0U;
        if (!core.cpus.empty()) {
            cores.push_back(std::move(core));
        }
    }
    if (cores.empty()) {
        Place{origin}.fail("the topology has no PU that may be used");
    }
    for (const auto part : {&Core::socket, &Core::memory, &Core::cache}) {
        number_from_zero(cores, part);
    }
    return cores;
}

std::vector<Core> read_hwloc_xml(const std::filesystem::path& file) {
    return parse_hwloc_xml(read_text(file), file.string());
}

}  // namespace foamscope::mapping
