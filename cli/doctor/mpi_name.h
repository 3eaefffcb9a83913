// Tells an MPI by what its library or its launcher says of itself.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace foamscope::doctor {

struct MpiName {
    std::string product;  ///< "Open MPI", "MPICH", "Intel MPI"…
    std::string version;  ///< May be empty.

    [[nodiscard]] std::string text() const {
        return product + (version.empty() ? "" : " ") + version;
    }

    /// The others are all derived from MPICH, and share its handles and its way of starting.
    [[nodiscard]] bool is_kin_of(const MpiName& other) const {
        return (product == "Open MPI") == (other.product == "Open MPI");
    }
};

/// From MPI_Get_library_version, or `mpirun --version`.
std::optional<MpiName> mpi_named_in(std::string_view text);

/// The first number with a dot in it; or empty.
std::string version_in(std::string_view text);

}  // namespace foamscope::doctor
