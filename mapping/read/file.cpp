#include "mapping/read/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "mapping/read/error.h"

namespace foamscope::mapping {
namespace {

struct StreamCloser {
    void operator()(std::FILE* stream) const { std::fclose(stream); }
};
using Stream = std::unique_ptr<std::FILE, StreamCloser>;

[[noreturn]] void fail_with_errno(const std::filesystem::path& file) {
    throw ReadError(file.string() + ": " + std::generic_category().message(errno));
}

// Opening a pipe would wait for a writer for ever. Reading one that has a writer should wait.
Stream open_without_waiting(const std::filesystem::path& file) {
    const int descriptor = open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0) {
        fail_with_errno(file);
    }
    fcntl(descriptor, F_SETFL, 0);
    Stream stream(fdopen(descriptor, "rb"));
    if (!stream) {
        close(descriptor);
        fail_with_errno(file);
    }
    return stream;
}

// Only comments can hold more than ASCII, so the rest need not survive.
std::string narrowed(std::string_view utf16) {
    const std::size_t low = utf16[0] == '\xFF' ? 0 : 1;
    std::string text;
    for (std::size_t unit = 2; unit + 1 < utf16.size(); unit += 2) {
        text += utf16[unit + 1 - low] == 0 ? utf16[unit + low] : '?';
    }
    return text;
}

}  // namespace

std::string read_bytes(const std::filesystem::path& file, std::size_t limit) {
    const auto stream = open_without_waiting(file);
    struct stat status {};
    if (fstat(fileno(stream.get()), &status) != 0) {
        fail_with_errno(file);
    }
    if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode)) {
        throw ReadError(file.string() + ": it is a " +
                        (S_ISDIR(status.st_mode) ? "directory" : "device") + ", not a file");
    }
    const auto size = static_cast<std::size_t>(status.st_size);
    if (size > limit) {
        fail_for_size(file.string(), limit);
    }
    constexpr std::size_t chunk = 65536;
    std::string bytes;
    bytes.reserve(size + chunk);
    for (auto got = chunk; got == chunk;) {
        const auto before = bytes.size();
        bytes.resize(before + chunk);
        got = std::fread(bytes.data() + before, 1, chunk, stream.get());
        bytes.resize(before + got);
        if (bytes.size() > limit) {
            fail_for_size(file.string(), limit);
        }
    }
    if (std::ferror(stream.get()) != 0) {
        fail_with_errno(file);
    }
    return bytes;
}

std::string text_of(std::string bytes, const std::string& origin) {
    if (bytes.starts_with("\xEF\xBB\xBF")) {
        bytes.erase(0, 3);
    } else if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
        bytes = narrowed(bytes);
    }
    if (bytes.find('\0') != std::string::npos) {
        throw ReadError(origin + ": it is not text; unpack it, or save it as UTF-8");
    }
    if (bytes.find('\n') == std::string::npos) {
        std::ranges::replace(bytes, '\r', '\n');
    }
    return bytes;
}

void fail_for_size(const std::string& origin, std::size_t limit) {
    throw ReadError(origin + ": it is larger than " + std::to_string(limit >> 20U) + " MiB");
}

}  // namespace foamscope::mapping
