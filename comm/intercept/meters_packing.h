// Meters of MPI_Pack and MPI_Unpack. Their bytes are in no message yet, and so have no histogram.
#pragma once

#include <mpi.h>

#include "comm/intercept/sink.h"

namespace foamscope::intercept::meter {

int book_advance(auto sink, const int* position, auto call) {
    const int before = position == nullptr ? 0 : *position;
    const int result = call();
    if (result == MPI_SUCCESS && position != nullptr) {
        sink.add(sink.traffic().calls[index_of(sink.call)].bytes,
                 static_cast<std::uint64_t>(*position - before));
    }
    return result;
}

struct Pack {
    static int around(auto sink, auto call, const void* items, int count, MPI_Datatype type,
                      void* buffer, int size, int* position, MPI_Comm comm) {
        return book_advance(sink, position,
                            [&] { return call(items, count, type, buffer, size, position, comm); });
    }
};

struct Unpack {
    static int around(auto sink, auto call, const void* buffer, int size, int* position,
                      void* items, int count, MPI_Datatype type, MPI_Comm comm) {
        return book_advance(sink, position,
                            [&] { return call(buffer, size, position, items, count, type, comm); });
    }
};

}  // namespace foamscope::intercept::meter
