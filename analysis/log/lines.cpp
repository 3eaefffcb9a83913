#include "analysis/log/lines.h"

#include <fmt/core.h>
#include <zlib.h>

#include <utility>
#include <vector>

namespace foamscope::analysis::logs {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{1} << 16;
constexpr std::size_t longest_read_line = std::size_t{1} << 16;
constexpr std::uint64_t longest_line_mib = 64;
// Real logs shrink some 5 to 20 times, and deflate can do no better than 1,032.
constexpr std::uint64_t most_expansion = 500;
constexpr std::uint64_t free_expansion_bytes = std::uint64_t{64} << 20;

void refuse_other_packing(std::string_view head) {
    for (const auto& [magic, tool] : {std::pair<std::string_view, const char*>{"\3757zXZ", "xzcat"},
                                      {"\x28\xB5\x2F\xFD", "zstdcat"},
                                      {"BZh9", "bzcat"},
                                      {"PK\3\4", "unzip -p"}}) {
        if (head.starts_with(magic)) {
            throw Refused(fmt::format(
                "compressed, but not by gzip. If it is a log: {} FILE | foamscope report -", tool));
        }
    }
}

}  // namespace

// zlib's gzread cannot say how much it has taken from a pipe, which the limit on expansion needs.
class Lines::Unpacker {
public:
    explicit Unpacker(Source source) : source_(std::move(source)) {
        read_stored();
        refuse_other_packing(waiting_);
        is_gzip_ = waiting_.starts_with("\x1F\x8B");
        if (is_gzip_ && inflateInit2(&stream_, MAX_WBITS + 16) != Z_OK) {
            throw std::bad_alloc();
        }
    }
    ~Unpacker() { inflateEnd(&stream_); }
    Unpacker(const Unpacker&) = delete;
    Unpacker& operator=(const Unpacker&) = delete;

    // Whole chunks but for the last, so that no unit of UTF-16 is split.
    std::string_view next() {
        if (is_gzip_) {
            return inflated();
        }
        if (waiting_.empty()) {
            read_stored();
        }
        return std::exchange(waiting_, {});
    }

    std::uint64_t stored_bytes = 0;
    std::string damage;

private:
    void read_stored() {
        std::size_t size = 0;
        while (size < stored_.size() && !has_ended_) {
            const auto got = source_(std::span(stored_).subspan(size));
            has_ended_ = got == 0;
            size += got;
        }
        stored_bytes += size;
        waiting_ = {stored_.data(), size};
    }

    std::string_view inflated() {
        stream_.next_out = reinterpret_cast<Bytef*>(plain_.data());
        stream_.avail_out = chunk_bytes;
        while (stream_.avail_out > 0 && damage.empty()) {
            if (waiting_.empty()) {
                read_stored();
            }
            if (waiting_.empty() && stream_.total_in == 0) {
                break;
            }
            stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(waiting_.data()));
            stream_.avail_in = static_cast<uInt>(waiting_.size());
            const int status = inflate(&stream_, Z_NO_FLUSH);
            waiting_.remove_prefix(waiting_.size() - stream_.avail_in);
            if (status == Z_STREAM_END) {
                inflateReset(&stream_);  // Another member may follow.
            } else if (status != Z_OK) {
                damage = status == Z_BUF_ERROR ? "the gzip data are cut short"
                                               : "the gzip data are damaged";
            }
        }
        const auto size = chunk_bytes - stream_.avail_out;
        plain_bytes_ += size;
        if (plain_bytes_ > free_expansion_bytes && plain_bytes_ / most_expansion > stored_bytes) {
            throw Refused(fmt::format(
                "it unpacks to over {} times its size, which is the limit. If it is a log: "
                "zcat FILE | foamscope report -",
                most_expansion));
        }
        return {plain_.data(), size};
    }

    Source source_;
    std::vector<char> stored_ = std::vector<char>(chunk_bytes);
    std::vector<char> plain_ = std::vector<char>(chunk_bytes);
    std::string_view waiting_;
    z_stream stream_{};
    std::uint64_t plain_bytes_ = 0;
    bool is_gzip_ = false;
    bool has_ended_ = false;
};

Lines::Lines(Source source) : bytes_(std::make_unique<Unpacker>(std::move(source))) {
    auto head = bytes_->next();
    if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF")) {
        low_byte_ = head[0] == '\xFF' ? 0 : 1;
        head.remove_prefix(2);
    } else if (head.starts_with("\xEF\xBB\xBF")) {
        head.remove_prefix(3);
    }
    append(head);
    if (text_.find('\n') == std::string::npos && text_.find('\r') != std::string::npos) {
        line_end_ = '\r';
    }
}

Lines::~Lines() = default;

std::uint64_t Lines::stored_bytes() const { return bytes_->stored_bytes; }

const std::string& Lines::damage() const { return bytes_->damage; }

void Lines::append(std::string_view bytes) {
    text_bytes_ += bytes.size();
    if (!low_byte_) {
        text_ += bytes;
        return;
    }
    // All that is read of a log is ASCII, but for the name of the case.
    for (; bytes.size() >= 2; bytes.remove_prefix(2)) {
        const char low = bytes[*low_byte_];
        text_ += bytes[1 - *low_byte_] == 0 && static_cast<unsigned char>(low) < 0x80 ? low : '?';
    }
}

bool Lines::refill() {
    text_.erase(0, std::exchange(begin_, 0));
    const auto bytes = bytes_->next();
    append(bytes);
    return !bytes.empty();
}

std::optional<std::string_view> Lines::next() {
    std::uint64_t skipped = 0;
    auto end = text_.find(line_end_, begin_);
    while (end == std::string::npos) {
        if (text_.size() - begin_ > longest_read_line) {
            skipped += text_.size() - std::exchange(begin_, text_.size());
        }
        if (skipped >> 20 >= longest_line_mib) {
            throw Refused(
                fmt::format("a line is over {} MiB, which is the limit", longest_line_mib));
        }
        if (refill()) {
            end = text_.find(line_end_);
        } else if (text_.empty()) {
            return std::nullopt;
        } else {
            was_cut_ = true;
            end = text_.size();
        }
    }
    const auto line = std::string_view(text_).substr(begin_, end - begin_);
    begin_ = std::min(end + 1, text_.size());
    return skipped > 0 || line.size() > longest_read_line ? std::string_view() : line;
}

}  // namespace foamscope::analysis::logs
