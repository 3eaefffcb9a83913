#include "monitor/openfoam/versions.H"

#include <utility>

#include "PstreamReduceOps.H"

namespace Foam::foamScopeMonitor::version {

void barrier() {
#if OPENFOAM >= 2306
    if (UPstream::parRun()) {
        UPstream::barrier(UPstream::worldComm);
    }
#else
    scalar nothing = 0;
    reduce(nothing, sumOp<scalar>());
#endif
}

void broadcast(char* bytes, int size) {
    if (!UPstream::parRun()) {
        return;
    }
#if OPENFOAM >= 2206
    UPstream::broadcast(bytes, size, UPstream::worldComm);
#else
    UList<char> message(bytes, size);
    Pstream::scatter(message);
#endif
}

void gather(const char* mine, char* all, int size) {
    if (!UPstream::parRun()) {
        return;
    }
#if OPENFOAM >= 2306
    UPstream::mpiGather(mine, all, size);
#elif OPENFOAM >= 2112
    UPstream::mpiGather(mine, size, all, size);
#else
    List<int> offsets(UPstream::nProcs() + 1);
    forAll(offsets, rank) { offsets[rank] = static_cast<int>(rank) * size; }
    UPstream::gather(mine, size, all, List<int>(UPstream::nProcs(), size), offsets);
#endif
}

bool setParRun(bool on) {
#if OPENFOAM >= 2012
    return UPstream::parRun(on);
#else
    return std::exchange(UPstream::parRun(), on);
#endif
}

}  // namespace Foam::foamScopeMonitor::version
