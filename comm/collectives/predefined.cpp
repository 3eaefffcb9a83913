#include "comm/collectives/predefined.h"

namespace foamscope::collectives {

void Predefined::load() {
    const auto add = [this](unsigned family, std::initializer_list<MPI_Datatype> handles) {
        for (const auto& handle : handles) {
            int size = 0;
            MPI_Aint lower = 0;
            MPI_Aint extent = 0;
            // An MPI that was built without Fortran has null handles for its types.
            if (handle != MPI_DATATYPE_NULL && PMPI_Type_size(handle, &size) == MPI_SUCCESS &&
                PMPI_Type_get_extent(handle, &lower, &extent) == MPI_SUCCESS) {
                types_[find(handle)] = {handle, static_cast<std::uint16_t>(size),
                                        static_cast<std::uint16_t>(extent), family};
            }
        }
    };
    // The commonest come first, and so are found at once.
    add(family::real, {MPI_DOUBLE, MPI_FLOAT, MPI_LONG_DOUBLE, MPI_REAL, MPI_DOUBLE_PRECISION});
    add(family::byte, {MPI_BYTE});
    add(0, {MPI_CHAR, MPI_WCHAR, MPI_PACKED});
    add(family::c_integer,
        {MPI_INT, MPI_INT32_T, MPI_INT64_T, MPI_LONG, MPI_LONG_LONG, MPI_SHORT, MPI_SIGNED_CHAR,
         MPI_INT8_T, MPI_INT16_T, MPI_UNSIGNED, MPI_UINT32_T, MPI_UINT64_T, MPI_UNSIGNED_LONG,
         MPI_UNSIGNED_LONG_LONG, MPI_UNSIGNED_SHORT, MPI_UNSIGNED_CHAR, MPI_UINT8_T, MPI_UINT16_T});
    add(family::fortran_integer, {MPI_INTEGER, MPI_AINT, MPI_OFFSET, MPI_COUNT});
    add(family::logical, {MPI_C_BOOL, MPI_CXX_BOOL, MPI_LOGICAL});
    add(family::complex, {MPI_C_FLOAT_COMPLEX, MPI_C_DOUBLE_COMPLEX});
    add(family::integer_pair, {MPI_2INT, MPI_SHORT_INT, MPI_LONG_INT});
    add(family::real_pair, {MPI_DOUBLE_INT, MPI_FLOAT_INT, MPI_LONG_DOUBLE_INT});
}

}  // namespace foamscope::collectives
