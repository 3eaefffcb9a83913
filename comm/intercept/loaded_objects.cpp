#include "comm/intercept/loaded_objects.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <optional>

namespace foamscope::intercept {
namespace {

template <typename T>
T* at(std::uintptr_t address) {
    return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr): ELF is addresses
}

std::optional<Import::Kind> kind_of(const Elf64_Rela& relocation) {
#if defined(__x86_64__)
    constexpr unsigned got = R_X86_64_GLOB_DAT;
    constexpr unsigned lazy_got = R_X86_64_JUMP_SLOT;
    constexpr unsigned data = R_X86_64_64;
#elif defined(__aarch64__)
    constexpr unsigned got = R_AARCH64_GLOB_DAT;
    constexpr unsigned lazy_got = R_AARCH64_JUMP_SLOT;
    constexpr unsigned data = R_AARCH64_ABS64;
#else
#error "The monitor knows the relocations of x86-64 and AArch64 only"
#endif
    switch (ELF64_R_TYPE(relocation.r_info)) {
    case got:
        return Import::Kind::got;
    case lazy_got:
        return Import::Kind::lazy_got;
    case data:
        return relocation.r_addend == 0 ? std::optional(Import::Kind::data) : std::nullopt;
    default:
        return std::nullopt;
    }
}

const Elf64_Phdr* find_segment(const LoadedObject& object, Elf64_Word type,
                               std::uintptr_t address) {
    for (const auto& segment : object.segments) {
        if (segment.p_type == type && address - (object.base + segment.p_vaddr) < segment.p_memsz) {
            return &segment;
        }
    }
    return nullptr;
}

class DynamicSection {
public:
    explicit DynamicSection(const LoadedObject& object) : object_(object) {
        for (const auto& segment : object.segments) {
            if (segment.p_type == PT_DYNAMIC) {
                entries_ = at<const Elf64_Dyn>(object.base + segment.p_vaddr);
            }
        }
    }

    [[nodiscard]] std::uint64_t value(Elf64_Sxword tag) const {
        for (const auto* entry = entries_; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
            if (entry->d_tag == tag) {
                return entry->d_un.d_val;
            }
        }
        return 0;
    }

    // glibc makes these addresses absolute in most objects, but not in all.
    template <typename T>
    [[nodiscard]] const T* table(Elf64_Sxword tag) const {
        const auto address = value(tag);
        return at<const T>(object_.contains(at<void>(address)) ? address : object_.base + address);
    }

    [[nodiscard]] std::span<const Elf64_Rela> relocations(Elf64_Sxword tag,
                                                          Elf64_Sxword size_tag) const {
        return {table<Elf64_Rela>(tag), value(size_tag) / sizeof(Elf64_Rela)};
    }

private:
    const LoadedObject& object_;
    const Elf64_Dyn* entries_ = nullptr;
};

}  // namespace

bool LoadedObject::contains(const void* address) const {
    return find_segment(*this, PT_LOAD, reinterpret_cast<std::uintptr_t>(address)) != nullptr;
}

void LoadedObject::for_each_import(const std::function<bool(const char*)>& wants,
                                   const std::function<void(const Import&)>& visit) const {
    const DynamicSection dynamic(*this);
    const auto* symbols = dynamic.table<Elf64_Sym>(DT_SYMTAB);
    const auto* names = dynamic.table<char>(DT_STRTAB);
    const auto general = dynamic.relocations(DT_RELA, DT_RELASZ);
    const auto without_symbol = std::min<std::size_t>(dynamic.value(DT_RELACOUNT), general.size());
    std::uint64_t last_index = 0;
    bool wanted = false;
    for (const auto& relocations :
         {general.subspan(without_symbol), dynamic.relocations(DT_JMPREL, DT_PLTRELSZ)}) {
        for (const auto& relocation : relocations) {
            // Nearly all the time here would go to waiting for symbols and their names.
            if (constexpr std::ptrdiff_t ahead = 16;
                relocations.data() + relocations.size() - &relocation > 2 * ahead) {
                __builtin_prefetch(&symbols[ELF64_R_SYM((&relocation + ahead + ahead)->r_info)]);
                __builtin_prefetch(names +
                                   symbols[ELF64_R_SYM((&relocation + ahead)->r_info)].st_name);
            }
            const auto kind = kind_of(relocation);
            const std::uint64_t index = ELF64_R_SYM(relocation.r_info);
            if (!kind || index == 0) {
                continue;
            }
            const auto& symbol = symbols[index];
            if (index != last_index) {
                wanted =
                    ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT && wants(names + symbol.st_name);
                last_index = index;
            }
            if (wanted) {
                visit({names + symbol.st_name, at<void*>(base + relocation.r_offset), *kind,
                       symbol.st_value == 0 ? nullptr : at<void>(base + symbol.st_value),
                       symbol.st_shndx != SHN_UNDEF});
            }
        }
    }
}

SlotWriter::~SlotWriter() {
    if (!unprotected_.empty()) {
        mprotect(unprotected_.data(), unprotected_.size(), PROT_READ);
    }
}

bool SlotWriter::store(void** slot, void* value) {
    const auto address = reinterpret_cast<std::uintptr_t>(slot);
    const auto* segment = find_segment(object_, PT_LOAD, address);
    if (segment == nullptr || (segment->p_flags & PF_W) == 0 || address % alignof(void*) != 0) {
        return false;
    }
    const auto* relro = find_segment(object_, PT_GNU_RELRO, address);
    if (relro != nullptr && unprotected_.empty()) {
        // The loader rounds both ends of RELRO down, so its last part page stays writable.
        const auto page_mask = ~(static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE)) - 1);
        const auto begin = (object_.base + relro->p_vaddr) & page_mask;
        const auto end = (object_.base + relro->p_vaddr + relro->p_memsz) & page_mask;
        if (mprotect(at<void>(begin), end - begin, PROT_READ | PROT_WRITE) != 0) {
            return false;
        }
        unprotected_ = {at<std::byte>(begin), end - begin};
    }
    std::atomic_ref(*slot).store(value, std::memory_order_release);
    return true;
}

std::vector<LoadedObject> loaded_objects() {
    std::vector<LoadedObject> objects;
    dl_iterate_phdr(
        [](dl_phdr_info* info, std::size_t /*size*/, void* list) {
            static_cast<std::vector<LoadedObject>*>(list)->push_back(
                {info->dlpi_name, info->dlpi_addr, {info->dlpi_phdr, info->dlpi_phnum}});
            return 0;
        },
        &objects);
    return objects;
}

std::uint64_t loader_generation() {
    std::uint64_t generation = 0;
    dl_iterate_phdr(
        [](dl_phdr_info* info, std::size_t /*size*/, void* result) {
            *static_cast<std::uint64_t*>(result) = info->dlpi_adds + info->dlpi_subs;
            return 1;
        },
        &generation);
    return generation;
}

}  // namespace foamscope::intercept
