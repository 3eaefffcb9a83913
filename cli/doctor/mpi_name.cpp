#include "cli/doctor/mpi_name.h"

#include <array>
#include <utility>

namespace foamscope::doctor {

std::optional<MpiName> mpi_named_in(std::string_view text) {
    constexpr std::array<std::pair<std::string_view, const char*>, 7> marks{
        {{"Open MPI", "Open MPI"},
         {"OpenRTE", "Open MPI"},
         {"Intel(R) MPI", "Intel MPI"},
         {"MVAPICH", "MVAPICH"},
         {"CRAY MPICH", "Cray MPICH"},
         {"HYDRA", "MPICH"},
         {"MPICH", "MPICH"}}};
    // Further down, a list of build options may name any of them.
    text = text.substr(0, 120);
    for (const auto& [mark, product] : marks) {
        if (const auto at = text.find(mark); at != std::string_view::npos) {
            return MpiName{product, version_in(text.substr(at))};
        }
    }
    return std::nullopt;
}

std::string version_in(std::string_view text) {
    for (auto at = text.find_first_of("0123456789"); at != std::string_view::npos;) {
        const auto end = text.find_first_not_of("0123456789.", at);
        if (const auto number = text.substr(at, end - at); number.find('.') < number.size() - 1) {
            return std::string(number);
        }
        at = text.find_first_of("0123456789", end);
    }
    return {};
}

}  // namespace foamscope::doctor
