#include "monitor/symbols/dictionary.h"

#include <regex.h>

#include <algorithm>

#include "mapping/read/error.h"
#include "mapping/read/foam/foam_file.h"

namespace foamscope::symbols {
namespace {

namespace fs = std::filesystem;
using mapping::FoamFile;

bool matches(const std::string& pattern, const std::string& name) {
    regex_t compiled;
    if (pattern.find('{') != std::string::npos ||
        regcomp(&compiled, ("^(" + pattern + ")$").c_str(), REG_EXTENDED | REG_NOSUB) != 0) {
        return false;
    }
    const bool is_match = regexec(&compiled, name.c_str(), 0, nullptr, 0) == 0;
    regfree(&compiled);
    return is_match;
}

// A later entry replaces an earlier one, and dictionaries merge.
void merge(Setting& dictionary, Setting entry) {
    const auto old = std::ranges::find(dictionary.entries, entry.key, &Setting::key);
    if (old == dictionary.entries.end()) {
        dictionary.entries.push_back(std::move(entry));
    } else if (old->is_dictionary && entry.is_dictionary) {
        old->is_known &= entry.is_known;
        for (auto& inner : entry.entries) {
            merge(*old, std::move(inner));
        }
    } else {
        *old = std::move(entry);
    }
}

class DictionaryReader {
public:
    void read_file(const fs::path& path, Setting& dictionary) {
        FoamFile file(path);
        read_entries(file, path.parent_path(), dictionary, false);
    }

private:
    static constexpr std::size_t deepest = 32;

    void spend(std::size_t words) {
        if (words > words_left_ || open_.size() > deepest) {
            throw mapping::ReadError("the dictionary is too large");
        }
        words_left_ -= words;
    }

    Setting copy_of(const Setting& setting, std::size_t depth = 0) {
        spend(depth > deepest ? SIZE_MAX : 1 + setting.value.size());
        Setting copy{setting.key,           setting.value,      {},
                     setting.is_dictionary, setting.is_pattern, setting.is_known};
        for (const auto& entry : setting.entries) {
            copy.entries.push_back(copy_of(entry, depth + 1));
        }
        return copy;
    }

    // From the innermost dictionary outwards: by name, and then by the last pattern that fits.
    const Setting* look_up(const std::string& name) {
        for (auto depth = open_.size(); depth-- > 0;) {
            const auto& entries = open_[depth]->entries;
            if (const auto* found = open_[depth]->find(name)) {
                return found;
            }
            const auto found =
                std::find_if(entries.rbegin(), entries.rend(), [&](const auto& entry) {
                    spend(1);
                    return entry.is_pattern && matches(entry.key, name);
                });
            if (found != entries.rend()) {
                return &*found;
            }
        }
        return nullptr;
    }

    void read_entries(FoamFile& file, const fs::path& folder, Setting& dictionary, bool is_braced) {
        open_.push_back(&dictionary);
        while (is_braced ? !file.take('}') : file.peek() >= 0) {
            // Each entry is compared with those before it.
            spend(1 + dictionary.entries.size() / 64);
            const int first = file.peek();
            Setting entry{
                .key = file.word(), .value = {}, .entries = {}, .is_pattern = first == '"'};
            if (first == '#') {
                follow_directive(file, folder, entry.key, dictionary);
            } else if (first == '$') {
                follow_macro(file, entry.key.substr(1), dictionary);
            } else if (first != ';') {
                entry.is_dictionary = file.take('{');
                entry.is_dictionary ? read_entries(file, folder, entry, true)
                                    : read_value(file, entry);
                merge(dictionary, std::move(entry));
            }
        }
        open_.pop_back();
    }

    void read_value(FoamFile& file, Setting& entry) {
        for (int depth = 0; depth > 0 || !file.take(';');) {
            spend(1);
            const int first = file.peek();
            std::string word = file.word();
            depth += (first == '{' ? 1 : 0) - (first == '}' ? 1 : 0);
            if (depth < 0) {
                file.fail("expected ';'");
            }
            const auto* source = first == '$' ? look_up(word.substr(1)) : nullptr;
            if (source != nullptr && source->is_known && !source->is_dictionary) {
                word = copy_of(*source).value;
            } else if (first == '$' || first == '#') {
                entry.is_known = false;
            }
            entry.value += (entry.value.empty() ? "" : " ") + word;
        }
    }

    void follow_macro(FoamFile& file, const std::string& name, Setting& dictionary) {
        Setting rest;
        if (file.peek() != '}') {
            read_value(file, rest);
        }
        const auto* source = rest.value.empty() ? look_up(name) : nullptr;
        if (source == nullptr || !source->is_dictionary) {
            dictionary.is_known = false;
            return;
        }
        auto copy = copy_of(*source);
        dictionary.is_known &= copy.is_known;
        for (auto& entry : copy.entries) {
            merge(dictionary, std::move(entry));
        }
    }

    // The others, such as #if, have no form by which their end could be found.
    void follow_directive(FoamFile& file, const fs::path& folder, const std::string& name,
                          Setting& dictionary) {
        if (!name.starts_with("#include") && name != "#sinclude" && name != "#remove") {
            file.fail("a directive is not understood");
        }
        const std::string argument = file.peek() == '(' ? "" : file.word();
        if (name == "#include" && argument.find_first_of("$<~") == std::string::npos) {
            read_file(folder / argument, dictionary);
            return;
        }
        dictionary.is_known = false;
        for (int depth = 0; depth > 0 || file.peek() == '('; file.word()) {
            spend(1);
            depth += (file.peek() == '(' ? 1 : 0) - (file.peek() == ')' ? 1 : 0);
        }
    }

    std::vector<const Setting*> open_;
    std::size_t words_left_ = 100'000;
};

}  // namespace

const Setting* Setting::find(std::string_view name) const {
    const auto found = std::ranges::find(entries, name, &Setting::key);
    return found == entries.end() ? nullptr : &*found;
}

Setting read_dictionary(const fs::path& file) {
    Setting dictionary;
    try {
        DictionaryReader().read_file(file, dictionary);
    } catch (const mapping::ReadError&) {
        dictionary.entries.clear();
        dictionary.is_known = false;
    }
    return dictionary;
}

}  // namespace foamscope::symbols
