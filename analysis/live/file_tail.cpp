#include "analysis/live/file_tail.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "format/location.h"

namespace foamscope::analysis::live {
namespace {

// Both ends of the first `size` bytes. An inode would not do: that of a deleted file is reused.
std::string fingerprint_of(std::istream& in, std::uint64_t size) {
    const auto length = std::min<std::uint64_t>(size, format::header_size);
    std::string both;
    for (const auto offset : {std::uint64_t{0}, size - length}) {
        std::string bytes(length, '\0');
        in.clear();
        in.seekg(static_cast<std::streamoff>(offset));
        in.read(bytes.data(), static_cast<std::streamsize>(length));
        both += bytes;
    }
    return both;
}

}  // namespace

FileTail::Change FileTail::read(const Reader& reader) {
    // Opening, unlike stat alone, makes NFS ask its server for the size.
    std::ifstream in;
    in.rdbuf()->pubsetbuf(nullptr, 0);
    in.open(file_, std::ios::binary);
    struct stat about {};
    error_ = in && stat(file_.c_str(), &about) == 0 ? 0 : errno;
    if (error_ != 0) {
        return error_ == ENOENT || error_ == ENOTDIR ? Change::lost : Change::none;
    }
    const auto size = static_cast<std::uint64_t>(about.st_size);
    const double written_s = static_cast<double>(about.st_mtim.tv_sec) +
                             1e-9 * static_cast<double>(about.st_mtim.tv_nsec);
    if (size == size_ && written_s == written_s_) {
        return Change::none;
    }
    if (size < size_ || fingerprint_of(in, offset_) != fingerprint_) {
        return Change::lost;
    }
    written_s_ = written_s;
    if (size == size_) {
        return Change::none;
    }
    reader.on_growth(size - size_);
    size_ = size;
    try {
        damaged_bytes_ +=
            format::scan_new_blocks(in, offset_, reader.on_block, reader.on_trace).damage.bytes;
    } catch (const format::NewerFormat& error) {
        throw format::CaptureError(file_, error.what());
    }
    fingerprint_ = fingerprint_of(in, offset_);
    return Change::grew;
}

std::optional<std::string> FileTail::problem(bool is_final) const {
    const auto name = file_.filename().string();
    if (error_ != 0) {
        return name + ": " + std::generic_category().message(error_);
    }
    const auto bytes = damaged_bytes_ + (is_final && size_ > offset_ ? size_ - offset_ : 0);
    return bytes == 0 ? std::nullopt
                      : std::optional(fmt::format("{}: skipped {} damaged bytes", name, bytes));
}

}  // namespace foamscope::analysis::live
