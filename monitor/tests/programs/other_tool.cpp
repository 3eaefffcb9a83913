// A PMPI tool that shares no code with foamscope. Each rank writes other_tool.RANK.
#include <mpi.h>

#include <fstream>
#include <string>

namespace {

struct Count {
    long calls = 0;
    long bytes = 0;

    void add(int count, MPI_Datatype type) {
        int size = 0;
        PMPI_Type_size(type, &size);
        ++calls;
        bytes += long{count} * size;
    }
};

Count allreduce;
Count isend;

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int MPI_Allreduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm) {
    allreduce.add(count, datatype);
    return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}

int MPI_Isend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request* request) {
    isend.add(count, datatype);
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

int MPI_Finalize() {
    int rank = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    std::ofstream("other_tool." + std::to_string(rank))
        << "call MPI_Allreduce " << allreduce.calls << ' ' << allreduce.bytes << '\n'
        << "call MPI_Isend " << isend.calls << ' ' << isend.bytes << '\n';
    return PMPI_Finalize();
}
}
#pragma GCC visibility pop
