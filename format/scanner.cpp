#include "format/scanner.h"

#include <algorithm>

#include "format/bytes.h"

namespace foamscope::format {
namespace {

// A stream as it was when this was made, read at any offset.
class Source {
public:
    explicit Source(std::istream& in) : in_(in) {
        in.clear();
        in.seekg(0, std::ios::end);
        size_ = static_cast<std::uint64_t>(std::max<std::streamoff>(in.tellg(), 0));
    }

    [[nodiscard]] std::uint64_t size() const { return size_; }

    /// Fewer bytes at the end of the stream. They are valid until the next call.
    std::string_view read(std::uint64_t offset, std::uint64_t size) {
        offset = std::min(offset, size_);
        size = std::min(size, size_ - offset);
        if (offset < held_offset_ || offset + size > held_offset_ + held_.size()) {
            // With the next header and its label in hand, a block takes one read.
            const auto wanted = std::min(size + header_size + max_label_size, size_ - offset);
            buffer_.resize(std::max<std::size_t>(buffer_.size(), wanted));
            in_.clear();
            in_.seekg(static_cast<std::streamoff>(offset));
            in_.read(buffer_.data(), static_cast<std::streamsize>(wanted));
            held_ = {buffer_.data(), static_cast<std::size_t>(in_.gcount())};
            held_offset_ = offset;
        }
        return held_.substr(offset - held_offset_, size);
    }

private:
    std::istream& in_;
    std::uint64_t size_ = 0;
    std::string buffer_;
    std::string_view held_;
    std::uint64_t held_offset_ = 0;
};

struct Found {
    std::uint64_t offset;
    BlockHeader header;
};

std::optional<Found> find_header(Source& in, std::uint64_t from, std::uint64_t end) {
    // The header is nearly always right here, so the window starts small.
    for (std::uint64_t stride = 1; from + header_size <= end;
         from += stride, stride = std::min<std::uint64_t>(stride * 4, 1U << 16U)) {
        const auto window = in.read(from, std::min(stride + header_size - 1, end - from));
        for (auto at = window.find(magic); at != std::string::npos;
             at = window.find(magic, at + 1)) {
            if (const auto header = decode_header(window.substr(at))) {
                return Found{from + at, *header};
            }
        }
    }
    return std::nullopt;
}

Block read_block(Source& in, const Found& found) {
    const auto& header = found.header;
    if (header.version > current_version) {
        throw NewerFormat("it has format version " + std::to_string(header.version) +
                          ", and this foamscope reads up to version " +
                          std::to_string(current_version) + "; use a newer foamscope");
    }
    if (header.version == 0 || header.stored_size > max_stored_size) {
        throw Malformed("a block's header is out of range");
    }
    if (found.offset + header_size + header.stored_size > in.size()) {
        throw Malformed("a block is cut short");
    }
    return decode_block(header, in.read(found.offset + header_size, header.stored_size));
}

// A block that the next one follows at the right place is not torn, so it hides no other.
Skimmed skim_block(Source& in, const Found& found) {
    const auto& header = found.header;
    const auto end = found.offset + header_size + header.stored_size;
    const auto start = in.read(found.offset + header_size,
                               std::min<std::uint64_t>(max_label_size, header.stored_size));
    std::string label(label_of(start));
    if (header.version != current_version || header.origin.rank >= header.origin.ranks ||
        !decode_header(in.read(end, header_size))) {
        return {found.offset, header.origin, read_block(in, found).label};
    }
    return {found.offset, header.origin, std::move(label)};
}

// Whatever lies between the intact blocks is damage.
class Ledger {
public:
    explicit Ledger(std::uint64_t from) : intact_end_(from) {}

    void add_intact(Extent block) {
        note_damage_before(block.begin);
        ++result_.blocks;
        intact_end_ = block.end;
    }

    void add_failure(std::uint64_t offset, const char* cause) {
        if (cause_.empty() && offset == intact_end_) {
            cause_ = cause;
        }
    }

    [[nodiscard]] std::uint64_t intact_end() const { return intact_end_; }

    ScanResult close(std::uint64_t size) {
        note_damage_before(size);
        return result_;
    }

private:
    void note_damage_before(std::uint64_t offset) {
        if (offset > intact_end_) {
            if (result_.damage.places++ == 0) {
                result_.damage.first_offset = intact_end_;
                result_.damage.first_cause = cause_.empty() ? "no block header is there" : cause_;
            }
            result_.damage.bytes += offset - intact_end_;
        }
        cause_.clear();
    }

    ScanResult result_;
    std::uint64_t intact_end_ = 0;
    std::string cause_;
};

Ledger scan_from(Source& in, std::uint64_t from, const std::function<void(Block&&)>& visit,
                 const std::function<void(const Skimmed&)>& skim,
                 const std::function<void(Extent)>& reached) {
    const auto size = in.size();
    Ledger ledger(from);

    // A torn block may have good ones inside the length that it claims, so the search resumes
    // right behind its header. The budget keeps a file full of false headers from taking
    // quadratic time.
    auto retry_budget = 4 * size + max_stored_size;
    while (const auto found = find_header(in, from, size)) {
        const auto end = found->offset + header_size + found->header.stored_size;
        if (reached) {
            reached({found->offset, end});
        }
        try {
            if (skim && found->header.kind == BlockKind::events) {
                skim(skim_block(in, *found));
            } else {
                visit(read_block(in, *found));
            }
            ledger.add_intact({found->offset, end});
            from = end;
        } catch (const Malformed& error) {
            ledger.add_failure(found->offset, error.what());
            const std::uint64_t spent = end <= size ? found->header.stored_size : 0;
            from = spent <= retry_budget ? found->offset + 1 : end;
            retry_budget -= std::min(spent, retry_budget);
        }
    }
    return ledger;
}

}  // namespace

Block read_block_at(std::istream& stream, std::uint64_t offset) {
    Source in(stream);
    const auto header = decode_header(in.read(offset, header_size));
    if (!header) {
        throw Malformed("no block header is there");
    }
    return read_block(in, {offset, *header});
}

ScanResult scan_blocks(std::istream& stream, const std::function<void(Block&&)>& visit,
                       const std::function<void(const Skimmed&)>& skim,
                       const std::function<void(Extent)>& reached) {
    Source in(stream);
    return scan_from(in, 0, visit, skim, reached).close(in.size());
}

ScanResult scan_new_blocks(std::istream& stream, std::uint64_t& offset,
                           const std::function<void(Block&&)>& visit,
                           const std::function<void(const Skimmed&)>& skim) {
    Source in(stream);
    auto ledger = scan_from(in, offset, visit, skim, {});
    // No block that is still being written can begin further back.
    const auto longest = std::min<std::uint64_t>(in.size(), header_size + max_stored_size);
    offset = std::max(ledger.intact_end(), in.size() - longest);
    return ledger.close(offset);
}

std::optional<BlockHeader> first_header(std::istream& stream) {
    Source in(stream);
    const auto found =
        find_header(in, 0, std::min<std::uint64_t>(in.size(), max_stored_size + 2 * header_size));
    return found ? std::optional(found->header) : std::nullopt;
}

}  // namespace foamscope::format
