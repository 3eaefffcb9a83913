#include "mapping/read/lines.h"

#include <charconv>
#include <cmath>

#include "mapping/hosts.h"

namespace foamscope::mapping {
namespace {

template <class Number>
bool parse_number(std::string_view word, Number& number) {
    if (word.starts_with('+')) {
        word.remove_prefix(1);
    }
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    return error == std::errc() && end == word.data() + word.size();
}

std::string_view take_word(std::string_view& text) {
    std::size_t end = 0;
    while (end < text.size() && !is_blank(text[end])) {
        ++end;
    }
    const auto word = text.substr(0, end);
    text = trimmed(text.substr(end));
    return word;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
    while (!text.empty() && is_blank(text.front())) {
        text.remove_prefix(1);
    }
    while (!text.empty() && is_blank(text.back())) {
        text.remove_suffix(1);
    }
    return text;
}

std::string_view take_until(std::string_view& text, char mark) {
    const auto before = text.substr(0, text.find(mark));
    text.remove_prefix(std::min(before.size() + 1, text.size()));
    return before;
}

void Place::fail(const std::string& cause) const {
    throw ReadError(std::string(origin) + (line > 0 ? ", line " + std::to_string(line) : "") +
                    ": " + cause);
}

void Place::fail_to_find(std::string_view what, std::string_view word) const {
    fail("expected " + std::string(what) + ", found " + (word.empty() ? "nothing" : shown(word)));
}

std::uint64_t Place::whole(std::string_view word, std::string_view what, std::uint64_t lowest,
                           std::uint64_t highest) const {
    std::uint64_t number = 0;
    if (!parse_number(word, number) || number < lowest || number > highest) {
        fail_to_find(std::string(what) + " from " + std::to_string(lowest) + " to " +
                         std::to_string(highest),
                     word);
    }
    return number;
}

double Place::real(std::string_view word, std::string_view what) const {
    double number = 0;
    if (!parse_number(word, number) || !(std::abs(number) <= max_weight)) {
        fail_to_find(std::string(what) + " from -1e30 to 1e30", word);
    }
    return number;
}

double Place::weight(std::string_view word, std::string_view what) const {
    double number = 0;
    if (!parse_number(word, number) || !(number >= 0 && number <= max_weight)) {
        fail_to_find(std::string(what) + " from 0 to 1e30", word);
    }
    return number;
}

bool Lines::next() {
    while (!unread_.empty()) {
        ++line;
        const auto all = take_until(unread_, '\n');
        auto code = all;
        for (const char mark : comment_marks_) {
            code = code.substr(0, code.find(mark));
        }
        rest_ = trimmed(code);
        is_indented_ = !code.empty() && is_blank(code[0]);
        if (!rest_.empty() || code.size() == all.size()) {
            return true;
        }
    }
    rest_ = {};
    return false;
}

bool Lines::next_filled() {
    while (next()) {
        if (!rest_.empty()) {
            return true;
        }
    }
    return false;
}

std::string_view Lines::word() { return take_word(rest_); }

std::string_view Lines::any_word(std::string_view what) {
    if (rest_.empty() && !next_filled()) {
        fail("expected " + std::string(what) + ", but the file ends");
    }
    return word();
}

void Lines::finish() {
    if (!rest_.empty()) {
        fail_to_find("the end of the line", word());
    }
}

Setting take_setting(std::string_view& text, const Place& place) {
    const auto sign = text.find('=');
    const auto key = trimmed(text.substr(0, sign));
    if (sign == std::string_view::npos || key.empty() || std::ranges::any_of(key, is_blank)) {
        place.fail_to_find("KEY=VALUE", take_word(text));
    }
    text = trimmed(text.substr(sign + 1));
    if (!text.starts_with('"')) {
        return {lower_case(key), take_word(text)};
    }
    text.remove_prefix(1);
    if (text.find('"') == std::string_view::npos) {
        place.fail("a quote is not closed");
    }
    const auto value = take_until(text, '"');
    text = trimmed(text);
    return {lower_case(key), value};
}

}  // namespace foamscope::mapping
