#include "monitor/symbols/layout.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "comm/untrapped.h"

namespace foamscope::symbols {
namespace {

constexpr std::size_t longest_name = 1024;
constexpr std::int64_t most_iterations = 1'000'000'000;

// A counted string is one pointer, with the size, the capacity and the count before the text.
constexpr std::ptrdiff_t counted_header = 24;
// The other is a pointer, the size, and room for a short text.
constexpr std::size_t cxx11_size_at = 8;
constexpr std::size_t cxx11_room_at = 16;

constexpr std::size_t bytes_of(StringAbi abi) { return abi == StringAbi::cxx11 ? 32 : 8; }

template <typename T>
T load(const void* base, std::size_t offset = 0) {
    T value;
    std::memcpy(&value, static_cast<const char*>(base) + offset, sizeof value);
    return value;
}

// Through a pipe, since the kernel answers a bad address with an error and not with a signal.
bool copy_if_readable(void* to, const void* from, std::size_t bytes) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) {
        return false;
    }
    const auto all = static_cast<ssize_t>(bytes);
    const bool copied = write(ends[1], from, bytes) == all && read(ends[0], to, bytes) == all;
    close(ends[0]);
    close(ends[1]);
    return copied;
}

std::int64_t label_at(const void* address, std::size_t bytes) {
    return bytes == 4 ? load<std::int32_t>(address) : load<std::int64_t>(address);
}

// Time::typeName is a word whose text is known, and the symbol table has its size.
std::optional<StringAbi> find_string_abi() {
    const void* name = dlsym(RTLD_DEFAULT, "_ZN4Foam4Time8typeNameE");
    Dl_info info{};
    void* entry = nullptr;
    if (name == nullptr || dladdr1(name, &info, &entry, RTLD_DL_SYMENT) == 0 || entry == nullptr) {
        return std::nullopt;
    }
    for (const auto abi : {StringAbi::cxx11, StringAbi::counted}) {
        if (static_cast<const ElfW(Sym)*>(entry)->st_size == bytes_of(abi) &&
            checked_text_of(name, {abi}) == "time") {
            return abi;
        }
    }
    return std::nullopt;
}

}  // namespace

std::optional<Layout> find_layout() {
    const auto strings = find_string_abi();
    // The name of Time::setTime(scalar, label) spells both types.
    for (const std::string_view types : {"di", "dl", "fi", "fl"}) {
        const auto set_time = "_ZN4Foam4Time7setTimeE" + std::string(types);
        if (strings && dlsym(RTLD_DEFAULT, set_time.c_str()) != nullptr) {
            return Layout{*strings, types[0] == 'd' ? 8U : 4U, types[1] == 'l' ? 8U : 4U};
        }
    }
    return std::nullopt;
}

std::string_view text_of(const void* string, const Layout& layout) {
    const auto* text = load<const char*>(string);
    return {text, layout.strings == StringAbi::cxx11 ? load<std::size_t>(string, cxx11_size_at)
                                                     : load<std::size_t>(text - counted_header)};
}

std::optional<std::string> checked_text_of(const void* word, const Layout& layout) {
    const auto* source = load<const char*>(word);
    std::size_t size = 0;
    bool is_inside = false;
    if (layout.strings == StringAbi::cxx11) {
        size = load<std::size_t>(word, cxx11_size_at);
        is_inside = source == static_cast<const char*>(word) + cxx11_room_at &&
                    size < bytes_of(layout.strings) - cxx11_room_at;
    } else if (source == nullptr ||
               !copy_if_readable(&size, source - counted_header, sizeof size)) {
        return std::nullopt;
    }
    if (size > longest_name) {
        return std::nullopt;
    }
    std::string text(size + 1, '\0');
    if (is_inside) {
        std::memcpy(text.data(), source, text.size());
    } else if (!copy_if_readable(text.data(), source, text.size())) {
        return std::nullopt;
    }
    const auto is_blank = [](char letter) { return static_cast<unsigned char>(letter) <= ' '; };
    if (text.back() != '\0' || std::any_of(text.begin(), text.end() - 1, is_blank)) {
        return std::nullopt;
    }
    text.pop_back();
    return text;
}

double scalar_at(const void* address, std::size_t bytes) {
    if (bytes == sizeof(double)) {
        return load<double>(address);
    }
    const Untrapped untrapped;
    const volatile auto narrow = load<float>(address);
    const volatile double wide = narrow;
    return wide;
}

// The members: the solver's name, the field's, the initial and the final residuals, the numbers of
// iterations, whether it converged, and whether each component is singular.
std::vector<Outcome> outcomes_of(const void* performance, std::string_view field,
                                 std::size_t components, const Layout& layout) {
    const auto* start = static_cast<const char*>(performance);
    const auto* initial = start + 2 * bytes_of(layout.strings);
    const auto* last = initial + components * layout.scalar_bytes;
    const auto* iterations = last + components * layout.scalar_bytes;
    const auto* flags = iterations + components * layout.label_bytes;

    const auto solver = checked_text_of(start, layout);
    if (!solver || solver->empty() ||
        checked_text_of(start + bytes_of(layout.strings), layout) != field) {
        return {};
    }
    std::vector<Outcome> outcomes;
    for (std::size_t index = 0; index < components; ++index) {
        const auto count = label_at(iterations + index * layout.label_bytes, layout.label_bytes);
        const auto converged = load<std::uint8_t>(flags);
        const auto singular = load<std::uint8_t>(flags, 1 + index);
        if (count < 0 || count > most_iterations || converged > 1 || singular > 1) {
            return {};
        }
        outcomes.push_back({*solver,
                            scalar_at(initial + index * layout.scalar_bytes, layout.scalar_bytes),
                            scalar_at(last + index * layout.scalar_bytes, layout.scalar_bytes),
                            static_cast<std::uint64_t>(count), converged + singular == 0});
    }
    return outcomes;
}

}  // namespace foamscope::symbols
