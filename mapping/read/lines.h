// The lines, words and numbers of a text. Every failure is a ReadError that names the line.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "mapping/read/error.h"

namespace foamscope::mapping {

inline bool is_blank(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

std::string_view trimmed(std::string_view text);

/// Takes what comes before the first `mark`, and the mark, off the text. All, if there is none.
std::string_view take_until(std::string_view& text, char mark);

/// Where something stands, for messages.
struct Place {
    std::string_view origin;
    std::size_t line = 0;  ///< From 1, or 0 for none in particular.

    [[noreturn]] void fail(const std::string& cause) const;
    /// `what` is what was expected, as "a number of slots". An empty word is the line's end.
    [[noreturn]] void fail_to_find(std::string_view what, std::string_view word) const;

    [[nodiscard]] std::uint64_t whole(std::string_view word, std::string_view what,
                                      std::uint64_t lowest, std::uint64_t highest) const;
    /// From -max_weight to max_weight.
    [[nodiscard]] double real(std::string_view word, std::string_view what) const;
    /// From 0 to max_weight.
    [[nodiscard]] double weight(std::string_view word, std::string_view what) const;
};

/// A position in a text, which must outlive it, as must the origin. Copy it to look ahead.
class Lines : public Place {
public:
    /// Before the first line. Any of `comment_marks` starts a comment, to the end of its line.
    Lines(std::string_view text, std::string_view name, std::string_view comment_marks = {})
        : Place{name}, unread_(text), comment_marks_(comment_marks) {}

    /// Moves to the next line that is not just a comment; false if there is none.
    bool next();
    /// The same, past empty lines.
    bool next_filled();

    /// What is left of this line, without its comment and the spaces around it.
    [[nodiscard]] std::string_view rest() const { return rest_; }
    [[nodiscard]] bool is_indented() const { return is_indented_; }
    /// Takes this line's next word. Empty at its end.
    std::string_view word();
    /// Takes the next word, of this line or a later one. Fails at the end of the text.
    std::string_view any_word(std::string_view what);
    /// Fails if this line has more words.
    void finish();

private:
    std::string_view unread_;
    std::string_view comment_marks_;
    std::string_view rest_;
    bool is_indented_ = false;
};

struct Setting {
    std::string key;  ///< In lower case.
    std::string_view value;
};

/// Takes `key=value` off the text. There may be spaces around the sign, and quotes around the
/// value.
Setting take_setting(std::string_view& text, const Place& place);

}  // namespace foamscope::mapping
