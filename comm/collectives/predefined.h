// What we know of MPI's own datatypes and operators, without asking MPI in each call.
#pragma once

#include <mpi.h>

#include <array>
#include <cstdint>
#include <functional>

namespace foamscope::collectives {

/// A place in a table of 256 for an MPI handle, which is a pointer or an integer.
template <typename Handle>
std::uint8_t place_of(Handle handle) {
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    return static_cast<std::uint8_t>((std::hash<Handle>{}(handle)*golden_ratio) >> 56U);
}

/// The sets by which the standard says which operator takes which type; a bit each.
namespace family {
inline constexpr unsigned c_integer = 1;
inline constexpr unsigned fortran_integer = 2;
inline constexpr unsigned real = 4;
inline constexpr unsigned complex = 8;
inline constexpr unsigned logical = 16;
inline constexpr unsigned byte = 32;
inline constexpr unsigned integer_pair = 64;
inline constexpr unsigned real_pair = 128;
inline constexpr unsigned floating = real | complex | real_pair;
}  // namespace family

struct KnownType {
    MPI_Datatype handle{};
    std::uint16_t size = 0;  ///< 0 for a type that is not known.
    std::uint16_t extent = 0;
    unsigned family = 0;
};

class Predefined {
public:
    void load();

    [[nodiscard]] const KnownType& type(MPI_Datatype handle) const { return types_[find(handle)]; }

    /// The families that `op` takes; `user_defined` if it is not MPI's.
    static unsigned families_of(MPI_Op op) {
        using namespace family;
        if (op == MPI_SUM || op == MPI_PROD) {
            return c_integer | fortran_integer | real | complex;
        }
        if (op == MPI_MAX || op == MPI_MIN) {
            return c_integer | fortran_integer | real;
        }
        if (op == MPI_LAND || op == MPI_LOR || op == MPI_LXOR) {
            return c_integer | logical;
        }
        if (op == MPI_BAND || op == MPI_BOR || op == MPI_BXOR) {
            return c_integer | fortran_integer | byte;
        }
        if (op == MPI_MINLOC || op == MPI_MAXLOC) {
            return integer_pair | real_pair;
        }
        return op == MPI_OP_NULL || op == MPI_REPLACE || op == MPI_NO_OP ? 0 : user_defined;
    }
    static constexpr unsigned user_defined = 256;

private:
    // The place that has the handle, or the free one where it would go.
    [[nodiscard]] std::uint8_t find(MPI_Datatype handle) const {
        auto place = place_of(handle);
        while (types_[place].handle != handle && types_[place].size != 0) {
            ++place;
        }
        return place;
    }

    std::array<KnownType, 256> types_{};
};

/// Loaded by start().
inline Predefined predefined;

}  // namespace foamscope::collectives
