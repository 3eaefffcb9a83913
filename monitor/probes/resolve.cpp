#include "monitor/probes/resolve.h"

#include <filesystem>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

#include "monitor/probes/components.h"
#include "monitor/probes/function_names.h"
#include "monitor/probes/object_file.h"

namespace foamscope::monitor {
namespace {

namespace fs = std::filesystem;

std::string real_path(const CodeObject& object) {
    const fs::path path = object.path;
    std::error_code error;
    const auto real = object.kind == CodeObject::Kind::program
                          ? fs::read_symlink(path, error)
                          : fs::canonical(path.parent_path(), error) / path.filename();
    return error ? path : real;
}

// An object that a sample has touched.
struct Library {
    Library(const CodeObject& object, std::string_view openfoam_folder) : file(object) {
        const auto path = real_path(object);
        name = fs::path(path).filename();
        maker = object.kind == CodeObject::Kind::program ? Maker::program
                                                         : maker_of(path, openfoam_folder);
    }

    const Claim& claim(const std::string& symbol, bool is_leaf) {
        const auto [known, is_new] = claims.try_emplace({symbol, is_leaf});
        if (is_new) {
            known->second = claim_of(maker, name, shortened(full_name(symbol), 0), is_leaf);
        }
        return known->second;
    }

    const std::string& full_name(const std::string& symbol) {
        const auto [known, is_new] = full_names.try_emplace(symbol);
        if (is_new) {
            known->second = demangled(symbol);
        }
        return known->second;
    }

    ObjectFile file;
    std::string name;
    Maker maker;
    std::map<std::uintptr_t, std::string> symbols;
    std::map<std::string_view, std::string> full_names;
    std::map<std::pair<std::string_view, bool>, Claim> claims;
};

struct Frame {
    Library* library;
    const std::string* symbol;  ///< Empty until Unwinder::name_functions().
};

class Unwinder {
public:
    explicit Unwinder(std::span<const CodeObject> objects) : objects_(objects) {
        for (const auto& object : objects) {
            if (object.path.ends_with("/libOpenFOAM.so")) {
                openfoam_folder_ = fs::path(real_path(object)).parent_path();
            }
        }
    }

    /// The leaf first. It ends early where the unwind tables or the kept words do.
    std::vector<Frame> frames_of(const StackSample& sample) {
        std::vector<Frame> frames;
        Registers at = sample.registers;
        while (Library* library = library_at(at.pc, sample.record)) {
            frames.push_back({library, &library->symbols[at.pc]});
            const auto rule = library->file.frame_rule(at.pc);
            if (!step_out(sample, rule.value_or(stub_rule), rule || frames.size() == 1, at)) {
                break;
            }
        }
        return frames;
    }

    void name_functions() {
        for (auto& [object, library] : libraries_) {
            library.file.name_functions(library.symbols);
        }
    }

private:
    // A leaf without a plain rule is most likely a stub of the linker's, which has no frame.
    static constexpr FrameRule stub_rule{false, sizeof(void*), 0 - sizeof(void*), {}};

    static bool step_out(const StackSample& sample, const FrameRule& rule, bool holds,
                         Registers& at) {
        const auto sp = (rule.from_frame_pointer ? at.fp : at.sp) + rule.to_caller;
        const auto pc =
            rule.return_address ? sample.word_at(sp + *rule.return_address).value_or(0) : at.link;
        if (!holds || pc == 0 || sp < at.sp || (sp == at.sp && rule.return_address)) {
            return false;
        }
        // In an epilogue, a register that is still listed as saved has been restored.
        const bool is_saved = rule.frame_pointer && sp + *rule.frame_pointer >= at.sp;
        const auto fp = is_saved ? sample.word_at(sp + *rule.frame_pointer).value_or(0) : at.fp;
        // The address before the return address is in the call, and so in the caller.
        at = {pc - 1, sp, fp, 0};
        return true;
    }

    // Null also if two libraries were at the address during the record.
    Library* library_at(std::uintptr_t address, std::uint64_t record) {
        const auto [known, is_new] = objects_at_.try_emplace(address);
        for (const auto& object : is_new ? objects_ : objects_.first(0)) {
            if (object.code.contains(address)) {
                known->second.push_back(&object);
            }
        }
        const CodeObject* found = nullptr;
        for (const auto* object : known->second) {
            if (record >= object->first_record && record <= object->last_record &&
                std::exchange(found, object) != nullptr) {
                return nullptr;
            }
        }
        return found == nullptr
                   ? nullptr
                   : &libraries_.try_emplace(found, *found, openfoam_folder_).first->second;
    }

    std::span<const CodeObject> objects_;
    std::string openfoam_folder_;
    std::unordered_map<std::uintptr_t, std::vector<const CodeObject*>> objects_at_;
    std::map<const CodeObject*, Library> libraries_;
};

std::string component_of(const std::vector<Frame>& frames) {
    const Claim nobody;
    const Claim* strongest = &nobody;
    for (const auto& frame : frames) {
        const auto& claim = frame.library->claim(*frame.symbol, &frame == frames.data());
        strongest = claim.strength > strongest->strength ? &claim : strongest;
    }
    return frames.empty() ? "unknown" : strongest->component;
}

template <typename T>
std::uint32_t index_in(std::vector<T>& table, std::map<T, std::uint32_t>& indices, const T& value) {
    const auto [known, is_new] =
        indices.try_emplace(value, static_cast<std::uint32_t>(table.size()));
    if (is_new) {
        table.push_back(value);
    }
    return known->second;
}

}  // namespace

format::Samples resolve(const SampleBatch& batch) {
    const auto& samples = batch.samples;
    constexpr std::size_t max_arguments = 32;
    Unwinder unwinder(batch.objects);
    std::vector<std::vector<Frame>> stacks;
    stacks.reserve(samples.size());
    for (const auto& sample : samples) {
        stacks.push_back(unwinder.frames_of(sample));
    }
    unwinder.name_functions();

    format::Samples result;
    result.unit_ns = batch.unit_ns;
    std::map<std::string, std::uint32_t> names;
    std::map<format::Site, std::uint32_t> sites;
    const auto name = [&](const std::string& text) {
        return index_in(result.names, names, text.substr(0, format::max_sample_name_size));
    };
    for (std::size_t index = 0; index < samples.size(); ++index) {
        std::string library = "(unknown)";
        std::string function;
        if (!stacks[index].empty()) {
            const auto [leaf, symbol] = stacks[index].front();
            library = leaf->name;
            function = shortened(leaf->full_name(*symbol), max_arguments);
        }
        const format::Site site{name(library), name(function), name(component_of(stacks[index]))};
        result.samples.push_back(
            {samples[index].record, index_in(result.sites, sites, site), samples[index].weight});
    }
    return result;
}

}  // namespace foamscope::monitor
