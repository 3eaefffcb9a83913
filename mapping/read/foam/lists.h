// The lists of OpenFOAM's files. All throw ReadError.
#pragma once

#include <algorithm>
#include <map>
#include <optional>

#include "mapping/read/foam/foam_file.h"

namespace foamscope::mapping {

using Labels = std::vector<std::int32_t>;

inline constexpr std::int64_t longest_list = INT32_MAX;
/// `N{item}` takes no room in a file, so its length must not be trusted far.
inline constexpr std::int64_t longest_uniform_list = 1 << 20;

struct Patch {
    std::int64_t first_face = 0;
    std::int64_t faces = 0;
    std::optional<std::int32_t> neighbour = {};  ///< The rank beyond a processor patch.
};

/// No label is negative.
std::int32_t read_label(FoamFile& file, bool is_binary);
Labels read_labels(FoamFile& file, std::int64_t longest = longest_list);
std::map<std::string, Patch> read_patches(FoamFile& boundary);

/// A list is `N(items)`, `(items)`, `N{item}` or, if binary and empty, `0`. Only the first form
/// has binary items.
template <class Read, class Use>
void for_each_item(FoamFile& file, std::int64_t longest, Read read, Use use) {
    if (file.take('(')) {
        for (std::int64_t count = 0; !file.take(')'); ++count) {
            if (count == longest) {
                file.fail("a list has more than " + std::to_string(longest) + " entries");
            }
            use(read(false));
        }
        return;
    }
    const auto count = file.integer();
    const bool is_uniform = file.take('{');
    longest = is_uniform ? std::min(longest, longest_uniform_list) : longest;
    if (count < 0 || count > longest) {
        file.fail("a list has " + std::to_string(count) + " entries, where 0 to " +
                  std::to_string(longest) + " can be");
    }
    if (is_uniform) {
        const auto item = read(false);
        for (std::int64_t i = 0; i < count; ++i) {
            use(item);
        }
        file.expect('}');
    } else if (count > 0 || file.peek() == '(') {
        file.expect('(');
        for (std::int64_t i = 0; i < count; ++i) {
            use(read(file.format().is_binary));
        }
        file.expect(')');
    }
}

/// A list of named dictionaries, of which `read(key, value)` takes what it needs.
template <class Value, class Read>
std::map<std::string, Value> read_named(FoamFile& file, Read read) {
    std::map<std::string, Value> named;
    for_each_item(
        file, longest_uniform_list,
        [&](bool /*is_binary*/) {
            const auto [entry, is_new] = named.try_emplace(file.name());
            if (!is_new) {
                file.fail("a name comes twice");
            }
            Value& value = entry->second;
            file.dictionary([&](const std::string& key) { read(key, value); });
            return true;
        },
        [](bool /*item*/) {});
    return named;
}

}  // namespace foamscope::mapping
