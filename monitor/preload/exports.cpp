// The MPI functions that LD_PRELOAD puts in front of the library's own.
#include <dlfcn.h>
#include <mpi.h>

#include "comm/intercept/wrapper.h"
#include "monitor/preload/loading.h"
#include "monitor/preload/session.h"
#include "monitor/preload/transport.h"

namespace {

template <typename Function, typename... Arguments>
int start_mpi(const char* name, Arguments... arguments) {
    foamscope::preload::link_wrappers();
    int result = MPI_SUCCESS;
    {
        const foamscope::preload::TransportSettings settings;
        result = reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name))(arguments...);
    }
    if (result == MPI_SUCCESS) {
        foamscope::preload::begin_session();
    }
    return result;
}

}  // namespace

// LIST_n(F, x) is F(x, 0), ..., F(x, n - 1).
#define LIST_1(F, x) F(x, 0)
#define LIST_2(F, x) LIST_1(F, x), F(x, 1)
#define LIST_3(F, x) LIST_2(F, x), F(x, 2)
#define LIST_4(F, x) LIST_3(F, x), F(x, 3)
#define LIST_5(F, x) LIST_4(F, x), F(x, 4)
#define LIST_6(F, x) LIST_5(F, x), F(x, 5)
#define LIST_7(F, x) LIST_6(F, x), F(x, 6)
#define LIST_8(F, x) LIST_7(F, x), F(x, 7)
#define LIST_9(F, x) LIST_8(F, x), F(x, 8)
#define LIST_10(F, x) LIST_9(F, x), F(x, 9)
#define LIST_11(F, x) LIST_10(F, x), F(x, 10)
#define LIST_12(F, x) LIST_11(F, x), F(x, 11)

#define PARAMETER(name, index) Wrapper##name::Parameter<index> a##index
#define ARGUMENT(name, index) a##index
#define EXPORT(name, parameters, meter)                                \
    using Wrapper##name = FOAMSCOPE_WRAPPER(name, meter);              \
    int MPI_##name(LIST_##parameters(PARAMETER, name)) {               \
        return Wrapper##name::call(LIST_##parameters(ARGUMENT, name)); \
    }

#pragma GCC visibility push(default)
extern "C" {

FOAMSCOPE_MPI_CALLS(EXPORT)

int MPI_Init(int* argc, char*** argv) {
    return start_mpi<decltype(PMPI_Init)>("MPI_Init", argc, argv);
}

int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
    return start_mpi<decltype(PMPI_Init_thread)>("MPI_Init_thread", argc, argv, required, provided);
}

int MPI_Finalize() {
    foamscope::preload::end_session();
    return reinterpret_cast<decltype(&PMPI_Finalize)>(dlsym(RTLD_NEXT, "MPI_Finalize"))();
}

int MPI_Abort(MPI_Comm comm, int errorcode) {
    return foamscope::intercept::wrap_abort(comm, errorcode);
}
}
#pragma GCC visibility pop
