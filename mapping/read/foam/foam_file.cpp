#include "mapping/read/foam/foam_file.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <string_view>
#include <utility>

#include "mapping/read/lines.h"

namespace foamscope::mapping {
namespace {

constexpr std::size_t buffer_bytes = 65536;
constexpr std::int64_t largest_skip = std::int64_t{1} << 40;

bool is_mark(char letter) {
    return letter == '(' || letter == ')' || letter == '{' || letter == '}' || letter == ';' ||
           letter == '/' || letter == '"';
}

}  // namespace

void FoamFile::Closer::operator()(gzFile_s* file) const { gzclose(file); }

FoamFile::FoamFile(const std::filesystem::path& path) : path_(path) {
    open();
    if (fill(3) && std::string_view(buffer_.data(), 3) == "\xEF\xBB\xBF") {
        at_ = 3;
    }
    read_header();
}

FoamFile::FoamFile(const std::filesystem::path& path, const Share& share)
    : path_(path), format_(share.format), limit_(share.offset + share.size) {
    open();
    seek(share.offset);
    read_header();
}

void FoamFile::open() {
    std::error_code ignored;
    if (std::filesystem::is_other(path_, ignored)) {  // Opening a pipe would block.
        throw ReadError(path_.string() + ": not a regular file");
    }
    file_.reset(gzopen(path_.c_str(), "rb"));
    if (!file_) {
        throw ReadError(path_.string() + ": " + std::strerror(errno));
    }
    buffer_.resize(buffer_bytes);
}

void FoamFile::read_header() {
    constexpr std::string_view mark = "FoamFile";
    if (peek() != 'F' || !fill(mark.size()) ||
        std::string_view(buffer_.data() + at_, mark.size()) != mark) {
        return;
    }
    if (word() != mark) {
        fail("expected FoamFile, found " + shown(word_));
    }
    Format format;
    dictionary([&](const std::string& key) {
        if (key == "format") {
            if (word() != "ascii" && word_ != "binary") {
                fail("the format is " + shown(word_) + ", not ascii or binary");
            }
            format.is_binary = word_ == "binary";
        } else if (key == "note") {
            note_ = word();
        } else if (key == "arch") {
            format.label_bytes = word().find("label=64") == std::string::npos ? 4 : 8;
            format.scalar_bytes = word_.find("scalar=32") == std::string::npos ? 8 : 4;
            if (format.is_binary && word_.starts_with("MSB")) {
                fail("it is big-endian");
            }
        }
    });
    format_ = format;
}

// As a rule only the first share has a header, and that tells the format of all.
std::vector<FoamFile::Share> FoamFile::shares(std::size_t count) {
    std::vector<Share> found;
    format_.is_binary = true;
    while (found.size() < count) {
        if (peek() < 0) {
            fail(fmt::format("it holds {} processors, not {}", found.size(), count));
        }
        const auto size = integer();
        if (size < 0 || size > largest_skip) {
            fail(fmt::format("a processor's share cannot have {} bytes", size));
        }
        Share share{position(), static_cast<std::uint64_t>(size), {}};
        if (size > 0 || peek() == '(') {
            expect('(');
            share.offset = position();
            seek(share.offset + share.size);
            expect(')');
        }
        share.format = found.empty() ? FoamFile(path_, share).format() : found.front().format;
        found.push_back(share);
    }
    return found;
}

bool FoamFile::fill(std::size_t bytes) {
    if (end_ - at_ >= bytes) {
        return true;
    }
    std::memmove(buffer_.data(), buffer_.data() + at_, end_ - at_);
    end_ -= std::exchange(at_, 0);
    const auto wanted = std::min<std::uint64_t>(buffer_.size() - end_, limit_ - read_);
    const int got = gzread(file_.get(), buffer_.data() + end_, static_cast<unsigned>(wanted));
    if (got < 0) {
        int code = 0;
        gzerror(file_.get(), &code);
        fail(code == Z_ERRNO ? std::strerror(errno) : "its compressed data is damaged");
    }
    end_ += static_cast<std::size_t>(got);
    read_ += static_cast<std::size_t>(got);
    return end_ >= bytes;
}

void FoamFile::seek(std::uint64_t offset) {
    if (offset <= read_ && offset >= position()) {
        at_ = end_ - (read_ - offset);
        return;
    }
    gzdirect(file_.get());  // Until it has looked at the file, zlib seeks by reading.
    if (offset > limit_ || gzseek(file_.get(), static_cast<z_off_t>(offset), SEEK_SET) < 0) {
        fail("it ends too early");
    }
    at_ = end_ = 0;
    read_ = offset;
}

void FoamFile::skip_comment() {
    const bool is_one_line = buffer_[at_ + 1] == '/';
    at_ += 2;
    for (char before = 0; fill(1);) {
        const char letter = buffer_[at_++];
        line_ += letter == '\n' ? 1U : 0U;
        if (is_one_line ? letter == '\n' || letter == '\r' : before == '*' && letter == '/') {
            return;
        }
        before = letter;
    }
}

int FoamFile::peek() {
    while (at_ < end_ || fill(1)) {
        const char letter = buffer_[at_];
        if (is_blank(letter)) {
            line_ += letter == '\n' ? 1U : 0U;
            ++at_;
        } else if (letter == '/' && fill(2) &&
                   (buffer_[at_ + 1] == '/' || buffer_[at_ + 1] == '*')) {
            skip_comment();
        } else {
            return static_cast<unsigned char>(letter);
        }
    }
    return -1;
}

bool FoamFile::take(char mark) {
    const bool is_next = peek() == mark;
    at_ += is_next ? 1 : 0;
    return is_next;
}

void FoamFile::expect(char mark) {
    if (!take(mark)) {
        fail(fmt::format("expected '{}', found {}", mark, shown(word())));
    }
}

void FoamFile::read_quoted() {
    word_.clear();
    for (char letter = raw<char>(); letter != '"'; letter = raw<char>()) {
        word_ += letter == '\\' ? raw<char>() : letter;
        if (word_.size() > longest_word) {
            fail(fmt::format("a string is longer than {} bytes", longest_word));
        }
    }
}

const std::string& FoamFile::word() {
    if (peek() < 0) {
        fail("it ends too early");
    }
    word_.assign(1, buffer_[at_++]);
    if (word_[0] == '"') {
        read_quoted();
    } else if (!is_mark(word_[0])) {
        while ((at_ < end_ || fill(1)) && !is_blank(buffer_[at_]) && !is_mark(buffer_[at_])) {
            word_ += buffer_[at_++];
            if (word_.size() > longest_word) {
                fail(fmt::format("a word is longer than {} bytes", longest_word));
            }
        }
    }
    return word_;
}

std::string FoamFile::name() {
    std::string joined = word();
    while (peek() != '{' && joined.size() <= longest_word) {
        joined += word();
    }
    return joined;
}

template <class Number>
Number FoamFile::parsed(const char* kind) {
    word();
    const char* const last = word_.data() + word_.size();
    Number number{};
    const auto [end, error] =
        std::from_chars(word_.data() + (word_.starts_with('+') ? 1 : 0), last, number);
    if (error != std::errc() || end != last) {
        fail(fmt::format("expected {}, found {}", kind, shown(word_)));
    }
    return number;
}

std::int64_t FoamFile::integer() { return parsed<std::int64_t>("a whole number"); }

double FoamFile::real() { return parsed<double>("a number"); }

template <class Number>
Number FoamFile::raw() {
    Number number{};
    if (!fill(sizeof number)) {
        fail("it ends too early");
    }
    std::memcpy(&number, &buffer_[at_], sizeof number);
    at_ += sizeof number;
    return number;
}

std::int64_t FoamFile::binary_label() {
    return format_.label_bytes == 4 ? raw<std::int32_t>() : raw<std::int64_t>();
}

double FoamFile::binary_scalar() {
    return format_.scalar_bytes == 4 ? double{raw<float>()} : raw<double>();
}

// Mapped patches keep such lists, whose bytes could be taken for marks.
void FoamFile::skip_binary_list(const std::string& type) {
    const std::size_t item_bytes = type == "List<label>"    ? format_.label_bytes
                                   : type == "List<scalar>" ? format_.scalar_bytes
                                   : type == "List<vector>" ? 3 * format_.scalar_bytes
                                                            : 0;
    if (item_bytes > 0) {
        const auto count = std::clamp<std::int64_t>(integer(), 0, largest_skip);
        if (take('(')) {
            seek(position() + (static_cast<std::uint64_t>(count) * item_bytes));
            expect(')');
        }
    }
}

void FoamFile::skip_value() {
    const bool is_dictionary = peek() == '{';
    for (std::int64_t depth = 0;;) {
        const int next = peek();
        word();
        depth += (next == '{' ? 1 : 0) - (next == '}' ? 1 : 0);
        if (depth < 0) {
            fail("expected ';', found '}'");
        }
        if (depth == 0 && (is_dictionary || next == ';')) {
            return;
        }
        if (format_.is_binary && next == 'L') {
            skip_binary_list(word_);
        }
    }
}

void FoamFile::dictionary(const std::function<void(const std::string& key)>& read) {
    expect('{');
    while (!take('}')) {
        if (!take(';')) {
            read(std::string(word()));
            skip_value();
        }
    }
}

void FoamFile::fail(const std::string& cause) const {
    const bool has_lines = !format_.is_binary && limit_ == UINT64_MAX;
    throw ReadError(fmt::format("{}, {} {}: {}", path_.string(), has_lines ? "line" : "byte",
                                has_lines ? line_ : position(), cause));
}

}  // namespace foamscope::mapping
