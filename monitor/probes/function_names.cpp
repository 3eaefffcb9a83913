#include "monitor/probes/function_names.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace foamscope::monitor {
namespace {

// The length of the bracketed group at the start of `text`. Within (), < and > may be operators.
std::size_t group_size(std::string_view text) {
    int angles = 0;
    int others = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        others += static_cast<int>(letter == '(' || letter == '[' || letter == '{');
        others -= static_cast<int>(letter == ')' || letter == ']' || letter == '}');
        angles += static_cast<int>(others == 0 && letter == '<');
        angles -= static_cast<int>(others == 0 && letter == '>');
        if (angles == 0 && others == 0) {
            return at + 1;
        }
    }
    return text.size();
}

// The length of what follows the word "operator": its sign, or "new" or a type.
std::size_t operator_size(std::string_view text) {
    if (text.starts_with("()") || text.starts_with("[]")) {
        return 2;
    }
    const auto end = text.starts_with(' ')   ? text.find_first_of("(<")
                     : text.starts_with('<') ? text.find_first_not_of("<=>")
                                             : text.find_first_not_of("+-*/%^&|~!=>,");
    return std::min(end, text.size());
}

}  // namespace

std::string demangled(const std::string& symbol) {
    const auto unversioned = symbol.substr(0, symbol.find('@'));
    const std::unique_ptr<char, decltype(&std::free)> name(
        symbol.starts_with("_Z")
            ? abi::__cxa_demangle(unversioned.c_str(), nullptr, nullptr, nullptr)
            : nullptr,
        std::free);
    return name ? name.get() : unversioned;
}

std::string shortened(std::string_view name, std::size_t max_arguments) {
    constexpr std::string_view anonymous = "(anonymous namespace)::";
    std::string result;
    bool after_parameters = false;
    while (!name.empty()) {
        std::size_t size = 1;
        if (name.starts_with(anonymous)) {
            size = anonymous.size();
        } else if (name.starts_with("operator")) {
            size = 8 + operator_size(name.substr(8));
            result += name.substr(0, size);
        } else if (name[0] == '<') {
            size = group_size(name);
            result += size <= max_arguments + 2 ? name.substr(0, size) : "<...>";
        } else if (name[0] == '(' || name[0] == '[') {
            size = group_size(name);
            after_parameters =
                name[0] == '(' ? result != "decltype" && !result.empty() : after_parameters;
        } else if (name[0] == '{') {
            size = group_size(name);
            result += "{lambda}";
        } else if (name[0] == ' ' && after_parameters) {
            size = std::min(name.find(':'), name.size());  // Qualifiers, and the marks of clones.
        } else if (name[0] == ' ' && !name.starts_with(" <")) {
            result.clear();  // That was the return type.
        } else {
            result += name[0];
        }
        name.remove_prefix(size);
    }
    return result;
}

}  // namespace foamscope::monitor
