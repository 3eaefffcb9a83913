// The settings in an OpenFOAM dictionary, as far as its text shows them. Nothing is evaluated.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace foamscope::symbols {

struct Setting {
    std::string key;
    std::string value;  ///< Its words, joined by spaces.
    std::vector<Setting> entries;
    bool is_dictionary = false;
    bool is_pattern = false;
    /// False if a directive or a macro that was not followed may have changed it.
    bool is_known = true;

    /// By the key as it is written; null if there is none.
    [[nodiscard]] const Setting* find(std::string_view name) const;
};

/// Follows `$name` and `#include "file"`. A file that cannot be read, is nested over 32 deep or
/// expands to over 100,000 words gives an empty dictionary that is not known.
Setting read_dictionary(const std::filesystem::path& file);

}  // namespace foamscope::symbols
