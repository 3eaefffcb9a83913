// The words and bytes of an OpenFOAM file: ASCII or binary, plain, gzipped or collated.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

struct gzFile_s;

namespace foamscope::mapping {

/// Reads as it goes, in fixed memory. Every failure is a ReadError that names the file.
class FoamFile {
public:
    static constexpr std::size_t longest_word = 65536;

    struct Format {
        bool is_binary = false;
        std::size_t label_bytes = 4;
        std::size_t scalar_bytes = 8;
    };

    /// One rank's share of a collated file.
    struct Share {
        std::uint64_t offset = 0;
        std::uint64_t size = 0;
        Format format;
    };

    /// Both leave the file after its header.
    explicit FoamFile(const std::filesystem::path& path);
    FoamFile(const std::filesystem::path& path, const Share& share);

    [[nodiscard]] const Format& format() const { return format_; }
    /// The header's, if it has one.
    [[nodiscard]] const std::string& note() const { return note_; }

    /// Indexes a collated file that has just been opened, and must have this many shares.
    std::vector<Share> shares(std::size_t count);

    /// The next character after spaces and comments, or -1 at the end.
    int peek();
    bool take(char mark);
    void expect(char mark);
    /// A word, a quoted string or one mark. The next call overwrites it.
    const std::string& word();
    /// What comes before a dictionary, where a word may hold parentheses.
    std::string name();
    std::int64_t integer();
    double real();
    std::int64_t binary_label();
    double binary_scalar();

    /// Goes through `{ key value; ... }`. Whatever `read` leaves of a value is skipped.
    void dictionary(const std::function<void(const std::string& key)>& read);

    [[noreturn]] void fail(const std::string& cause) const;

private:
    struct Closer {
        void operator()(gzFile_s* file) const;
    };

    void open();
    void read_header();
    bool fill(std::size_t bytes);
    [[nodiscard]] std::uint64_t position() const { return read_ - (end_ - at_); }
    void seek(std::uint64_t offset);
    void skip_comment();
    void skip_value();
    void skip_binary_list(const std::string& type);
    void read_quoted();
    template <class Number>
    Number parsed(const char* kind);
    template <class Number>
    Number raw();

    std::filesystem::path path_;
    std::unique_ptr<gzFile_s, Closer> file_;
    Format format_;
    std::string note_;
    std::vector<char> buffer_;
    std::size_t at_ = 0;
    std::size_t end_ = 0;
    std::uint64_t read_ = 0;  ///< The offset in the file of the buffer's end.
    std::uint64_t limit_ = UINT64_MAX;
    std::uint64_t line_ = 1;
    std::string word_;
};

}  // namespace foamscope::mapping
