#include "tune/dictionary.h"

#include <algorithm>
#include <span>

namespace foamscope::tune {
namespace {

constexpr auto nowhere = std::string_view::npos;

// Offsets into the text. A dictionary's value is what stands between its braces.
struct Entry {
    std::string keyword;
    std::size_t begin = 0;
    std::size_t value_begin = 0;
    std::size_t value_end = 0;
    std::size_t end = 0;
    bool is_dictionary = false;
    bool is_directive = false;  // Or a macro: either may bring in any entries.
    std::vector<Entry> entries = {};
};

bool is_space(char letter) { return static_cast<unsigned char>(letter) <= ' '; }

class Outliner {
public:
    explicit Outliner(std::string_view text)
        : text_(text), at_(text.starts_with("\xEF\xBB\xBF") ? 3 : 0) {}

    std::vector<Entry> entries(int depth) {
        std::vector<Entry> found;
        for (skip_blanks(); at_ < text_.size() && (depth == 0 || !is_at("}")); skip_blanks()) {
            if (is_at(";") || is_at("}")) {
                ++at_;
            } else {
                found.push_back(entry(depth));
            }
        }
        return found;
    }

private:
    [[nodiscard]] bool is_at(std::string_view mark) const {
        return text_.substr(at_).starts_with(mark);
    }

    void skip_past(std::string_view mark) {
        const auto found = text_.find(mark, at_);
        at_ = found == nowhere ? text_.size() : found + mark.size();
    }

    void skip_blanks() {
        while (at_ < text_.size()) {
            if (is_at("//") || is_at("/*")) {
                const auto* end = is_at("//") ? "\n" : "*/";
                at_ += 2;
                skip_past(end);
            } else if (is_space(text_[at_])) {
                ++at_;
            } else {
                return;
            }
        }
    }

    // A string, a block of code, or one character. Returns how it changes the depth of brackets.
    int skip_piece() {
        if (is_at("#{")) {
            skip_past("#}");
            return 0;
        }
        const char letter = text_[at_++];
        if (letter == '"') {
            while (at_ < text_.size() && text_[at_] != '"') {
                at_ += text_[at_] == '\\' ? 2U : 1U;
            }
            at_ = std::min(at_ + 1, text_.size());
        }
        return letter == '(' || letter == '{' ? 1 : (letter == ')' || letter == '}' ? -1 : 0);
    }

    void skip_keyword() {
        const bool is_whole = is_at("\"") || is_at("{");
        int depth = is_at("{") ? 0 : skip_piece();
        while (!is_whole && at_ < text_.size() && !is_space(text_[at_]) && !is_at(";") &&
               !is_at("\"") && !is_at("//") && !is_at("/*") &&
               (depth > 0 || !(is_at("}") || (is_at("{") && text_[at_ - 1] != '$')))) {
            depth += skip_piece();
        }
    }

    // Up to the ';' or, for a directive, the end of its line. Returns the end of the last token.
    std::size_t skip_value(bool is_directive) {
        auto end = at_;
        for (int depth = 0;; end = at_) {
            skip_blanks();
            const bool is_new_line = text_.substr(end, at_ - end).find('\n') != nowhere;
            if (at_ == text_.size() ||
                (depth <= 0 && (is_at(";") || is_at("}") || (is_directive && is_new_line)))) {
                return end;
            }
            depth += skip_piece();
        }
    }

    Entry entry(int depth) {
        Entry entry;
        entry.begin = at_;
        skip_keyword();
        entry.keyword = text_.substr(entry.begin, at_ - entry.begin);
        if (entry.keyword.starts_with('#')) {
            entry.is_directive = true;
            entry.end = skip_value(true);
            return entry;
        }
        skip_blanks();
        entry.is_dictionary = is_at("{") && depth < deepest_dictionary;
        entry.value_begin = at_ += entry.is_dictionary ? 1U : 0U;
        if (entry.is_dictionary) {
            entry.entries = entries(depth + 1);
        }
        entry.value_end = entry.is_dictionary ? at_ : skip_value(false);
        entry.end = at_ += is_at(entry.is_dictionary ? "}" : ";") ? 1U : 0U;
        entry.is_directive = entry.keyword.starts_with('$');
        return entry;
    }

    std::string_view text_;
    std::size_t at_;
};

void collect(std::string_view text, const std::vector<Entry>& entries, Path& path, Values& values) {
    for (const auto& entry : entries) {
        path.push_back(entry.keyword);
        if (entry.is_dictionary) {
            collect(text, entry.entries, path, values);
        } else if (!entry.is_directive) {
            auto& value = values[path] = "";
            for (const char letter :
                 text.substr(entry.value_begin, entry.value_end - entry.value_begin)) {
                if (!is_space(letter) || !value.ends_with(' ')) {
                    value += is_space(letter) ? ' ' : letter;
                }
            }
        }
        path.pop_back();
    }
}

class Editor {
public:
    Editor(std::string text, const std::optional<std::string>& value)
        : text_(std::move(text)),
          value_(value),
          line_end_(text_.find("\r\n") == nowhere ? "\n" : "\r\n") {}

    std::string edit(std::span<const std::string> path, Place place) && {
        const Entry file{.keyword = "", .entries = Outliner(text_).entries(0)};
        const Entry* parent = &file;
        const Entry* found = nullptr;
        while (place != Place::end_of_file) {
            found = last_named(*parent, path.front());
            if (found == nullptr || !found->is_dictionary || path.size() == 1) {
                break;
            }
            parent = found;
            path = path.subspan(1);
        }
        if (found != nullptr && place == Place::at_entry && (value_ || path.size() == 1)) {
            replace(*found, path);
        } else if (parent == &file) {
            append_to_file(file, path);
        } else {
            append_to(*parent, path);
        }
        return std::move(text_);
    }

private:
    static const Entry* last_named(const Entry& parent, const std::string& keyword) {
        const auto found = std::find_if(parent.entries.rbegin(), parent.entries.rend(),
                                        [&](const Entry& each) { return each.keyword == keyword; });
        return found == parent.entries.rend() ? nullptr : &*found;
    }

    [[nodiscard]] std::size_t line_begin(std::size_t at) const {
        return at == 0 ? 0 : text_.rfind('\n', at - 1) + 1;
    }

    // Nothing unless only blanks stand before `at` in its line.
    [[nodiscard]] std::optional<std::string> indent_of(std::size_t at) const {
        const auto lead = text_.substr(line_begin(at), at - line_begin(at));
        return std::ranges::all_of(lead, is_space) ? std::optional(lead) : std::nullopt;
    }

    // Without an indentation, it is all one line.
    [[nodiscard]] std::string written(std::span<const std::string> path,
                                      const std::optional<std::string>& indent,
                                      std::size_t column) const {
        const auto& keyword = path.front();
        if (path.size() > 1) {
            const auto outer = indent ? line_end_ + *indent : " ";
            const auto inner = indent ? std::optional(*indent + "    ") : std::nullopt;
            return keyword + outer + "{" + (inner ? line_end_ + *inner : " ") +
                   written(path.subspan(1), inner, column) + outer + "}";
        }
        if (!value_) {
            return "#remove " + keyword + (indent ? "" : line_end_);
        }
        const auto gap = indent && column > keyword.size() ? column - keyword.size() : 1;
        return keyword + std::string(gap, ' ') + *value_ + ";";
    }

    [[nodiscard]] static std::size_t column_in(const Entry& parent) {
        for (const auto& entry : parent.entries) {
            if (!entry.is_dictionary && !entry.is_directive) {
                const auto column = entry.value_begin - entry.begin;
                return column > entry.keyword.size() + 1 && column < 40 ? column : 0;
            }
        }
        return 16;
    }

    void replace(const Entry& entry, std::span<const std::string> path) {
        const auto indent = indent_of(entry.begin);
        if (!value_) {
            const bool is_alone = indent && text_.substr(entry.end).starts_with(line_end_);
            const auto begin = is_alone ? line_begin(entry.begin) : entry.begin;
            text_.erase(begin, entry.end + (is_alone ? line_end_.size() : 0) - begin);
        } else if (path.size() == 1 && !entry.is_dictionary &&
                   entry.value_end > entry.value_begin) {
            text_.replace(entry.value_begin, entry.value_end - entry.value_begin, *value_);
        } else {
            text_.replace(entry.begin, entry.end - entry.begin, written(path, indent, 16));
        }
    }

    void append_to(const Entry& parent, std::span<const std::string> path) {
        const auto brace = indent_of(parent.value_end);
        if (!brace) {
            const bool has_gap = is_space(text_[parent.value_end - 1]);
            text_.insert(parent.value_end, (has_gap ? "" : " ") + written(path, {}, 0) + " ");
            return;
        }
        const auto own = parent.entries.empty() ? std::nullopt : indent_of(parent.entries[0].begin);
        const auto indent = own.value_or(*brace + "    ");
        text_.insert(line_begin(parent.value_end),
                     indent + written(path, indent, column_in(parent)) + line_end_);
    }

    // Before the row of stars with which OpenFOAM's files end.
    void append_to_file(const Entry& file, std::span<const std::string> path) {
        const auto last = file.entries.empty() ? 0 : file.entries.back().end;
        const auto stars = text_.rfind("\n// ****");
        const auto entry = written(path, "", column_in(file)) + line_end_;
        if (stars != nowhere && stars >= last && text_.find("*/", stars) == nowhere) {
            text_.insert(stars + 1, entry + line_end_);
        } else {
            text_ += (text_.ends_with('\n') ? "" : line_end_) + line_end_ + entry;
        }
    }

    std::string text_;
    const std::optional<std::string>& value_;
    std::string line_end_;
};

}  // namespace

Values values_of(std::string_view text) {
    Values values;
    Path path;
    collect(text, Outliner(text).entries(0), path, values);
    return values;
}

std::string edited(std::string text, const Path& path, const std::optional<std::string>& value,
                   Place place) {
    return Editor(std::move(text), value).edit(path, place);
}

std::string name_of(const Path& path) {
    std::string name;
    for (const auto& keyword : path) {
        name += (name.empty() ? "" : "/") + keyword;
    }
    return name;
}

std::string unquoted(std::string_view keyword) {
    const bool is_quoted = keyword.size() > 1 && keyword.front() == '"' && keyword.back() == '"';
    return std::string(is_quoted ? keyword.substr(1, keyword.size() - 2) : keyword);
}

}  // namespace foamscope::tune
