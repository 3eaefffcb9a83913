#include "monitor/probes/object_file.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <array>
#include <bitset>
#include <cstdlib>
#include <span>
#include <string_view>

#include "monitor/probes/stack_sample.h"

namespace foamscope::monitor {
namespace {

// It has no file. The kernel maps all of it, and the section headers come last.
std::string copy_of_vdso(std::uintptr_t address) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as an integer.
    const auto* header = reinterpret_cast<const ElfW(Ehdr)*>(address);
    return {reinterpret_cast<const char*>(header),
            header->e_shoff + std::size_t{header->e_shnum} * header->e_shentsize};
}

Elf* map_file(const std::string& path) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        return nullptr;
    }
    Elf* elf = elf_begin(descriptor, ELF_C_READ_MMAP, nullptr);
    elf_cntl(elf, ELF_C_FDDONE);
    close(descriptor);
    return elf;
}

std::string fingerprint_of(Elf* elf) {
    std::size_t size = 0;
    std::size_t count = 0;
    const char* bytes = elf_rawfile(elf, &size);
    const auto* segments = elf64_getphdr(elf);
    if (bytes == nullptr || segments == nullptr || elf_getphdrnum(elf, &count) != 0) {
        return {};
    }
    std::string fingerprint(reinterpret_cast<const char*>(segments), count * sizeof *segments);
    for (const auto& segment : std::span(segments, count)) {
        if (segment.p_type == PT_NOTE && segment.p_offset <= size) {
            fingerprint += std::string_view(bytes, size).substr(segment.p_offset, segment.p_filesz);
        }
    }
    return fingerprint;
}

// Where the register was saved, relative to the caller's stack pointer.
std::optional<std::uintptr_t> saved_at(Dwarf_Frame* frame, int number) {
    std::array<Dwarf_Op, 3> room{};
    Dwarf_Op* ops = nullptr;
    std::size_t count = 0;
    if (dwarf_frame_register(frame, number, room.data(), &ops, &count) == 0 && count == 2 &&
        ops[0].atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_plus_uconst) {
        return ops[1].number;
    }
    return std::nullopt;
}

// The full table if the file has not been stripped of it, or else that of its exports.
Elf_Scn* symbol_table(Elf* elf) {
    Elf_Scn* exports = nullptr;
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
        const auto* header = elf64_getshdr(section);
        if (header != nullptr && header->sh_type == SHT_SYMTAB) {
            return section;
        }
        exports = header != nullptr && header->sh_type == SHT_DYNSYM ? section : exports;
    }
    return exports;
}

}  // namespace

void ObjectFile::Close::operator()(Elf* elf) const { elf_end(elf); }
void ObjectFile::Close::operator()(Dwarf_CFI* tables) const { dwarf_cfi_end(tables); }

ObjectFile::ObjectFile(const CodeObject& object) : base_(object.base) {
    elf_version(EV_CURRENT);
    if (object.kind == CodeObject::Kind::vdso) {
        vdso_ = copy_of_vdso(object.code.begin);
        elf_.reset(elf_memory(vdso_.data(), vdso_.size()));
    } else {
        elf_.reset(map_file(object.path));
    }
    if (elf_ && fingerprint_of(elf_.get()) == object.fingerprint) {
        tables_.reset(dwarf_getcfi_elf(elf_.get()));
    } else {
        elf_.reset();
    }
}

std::optional<FrameRule> ObjectFile::frame_rule(std::uintptr_t address) {
    const auto [known, is_new] = rules_.try_emplace(address);
    if (is_new) {
        known->second = read_frame_rule(address);
    }
    return known->second;
}

std::optional<FrameRule> ObjectFile::read_frame_rule(std::uintptr_t address) const {
    Dwarf_Frame* frame = nullptr;
    if (!tables_ || dwarf_cfi_addrframe(tables_.get(), address - base_, &frame) != 0) {
        return std::nullopt;
    }
    const std::unique_ptr<Dwarf_Frame, decltype(&std::free)> owner(frame, std::free);
    Dwarf_Op* ops = nullptr;
    std::size_t count = 0;
    if (dwarf_frame_cfa(frame, &ops, &count) != 0 || count != 1 || ops->atom != DW_OP_bregx ||
        (ops->number != Registers::dwarf_sp && ops->number != Registers::dwarf_fp)) {
        return std::nullopt;
    }
    return FrameRule{ops->number == Registers::dwarf_fp, ops->number2,
                     saved_at(frame, dwarf_frame_info(frame, nullptr, nullptr, nullptr)),
                     saved_at(frame, Registers::dwarf_fp)};
}

// One pass over the table, unsorted as it is: it has a hundred symbols for each address.
void ObjectFile::name_functions(std::map<std::uintptr_t, std::string>& names) const {
    Elf_Scn* table = elf_ ? symbol_table(elf_.get()) : nullptr;
    const Elf_Data* data = table == nullptr ? nullptr : elf_getdata(table, nullptr);
    if (data == nullptr || data->d_buf == nullptr) {
        return;
    }
    // Most symbols lie on pages that hold none of the addresses. A quick look at those pays.
    constexpr unsigned page_bits = 10;
    std::bitset<(1U << 16U)> wanted_pages;
    for (const auto& entry : names) {
        wanted_pages.set((entry.first >> page_bits) % wanted_pages.size());
    }
    const auto may_be_wanted = [&](std::uintptr_t begin, std::uint64_t size) {
        return size >> page_bits != 0 || wanted_pages[(begin >> page_bits) % wanted_pages.size()] ||
               wanted_pages[((begin + size) >> page_bits) % wanted_pages.size()];
    };
    const auto strings = elf64_getshdr(table)->sh_link;
    for (const auto& symbol :
         std::span(static_cast<const Elf64_Sym*>(data->d_buf), data->d_size / sizeof(Elf64_Sym))) {
        const auto begin = base_ + symbol.st_value;
        if (!may_be_wanted(begin, symbol.st_size) || ELF64_ST_TYPE(symbol.st_info) != STT_FUNC ||
            symbol.st_shndx == SHN_UNDEF) {
            continue;
        }
        for (auto at = names.lower_bound(begin);
             at != names.end() && at->first - begin < symbol.st_size; ++at) {
            const char* name = elf_strptr(elf_.get(), strings, symbol.st_name);
            // Of aliases, the shortest is the one that people know: malloc, not __libc_malloc.
            if (name != nullptr &&
                (at->second.empty() || std::string_view(name).size() < at->second.size())) {
                at->second = name;
            }
        }
    }
}

}  // namespace foamscope::monitor
