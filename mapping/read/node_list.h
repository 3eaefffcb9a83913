// Slurm's host lists, as the files that hold them need them. All throw ReadError.
#pragma once

#include <string>
#include <vector>

#include "mapping/read/lines.h"

namespace foamscope::mapping {

/// Takes one item, such as "n[1,3]", and the comma or space after it off a list. It may be empty.
std::string_view take_list_item(std::string_view& list);

/// Expands the lists of one file, and limits what they make together.
class NameLists {
public:
    static constexpr std::size_t longest_name = 255;
    static constexpr std::size_t max_names = std::size_t{1} << 21U;
    static constexpr std::size_t max_bytes = std::size_t{32} << 20U;

    /// At most max_hosts of them.
    std::vector<std::string> names(std::string_view list, const Place& place);
    /// The same, where each must be able to name a host.
    std::vector<std::string> hosts(std::string_view list, const Place& place);

private:
    void expand(std::string_view item, const Place& place, std::vector<std::string>& names);

    std::size_t names_ = 0;
    std::size_t bytes_ = 0;
};

}  // namespace foamscope::mapping
