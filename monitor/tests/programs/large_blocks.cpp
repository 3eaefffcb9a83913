// large_blocks PATTERN BYTES ROUNDS, on two ranks. In each round, each rank works on a block and
// receives one block of BYTES, by `turns`, in an `exchange`, or in `broadcasts`.
#include <mpi.h>

#include <cstdio>
#include <map>
#include <string>
#include <vector>

namespace {

using Block = std::vector<unsigned char>;

int size_of(const Block& block) { return static_cast<int>(block.size()); }

// It writes to each cache line, so that the next copy finds the data where a real program leaves
// it.
void work_on(Block& block) {
    for (std::size_t at = 0; at < block.size(); at += 64) {
        ++block[at];
    }
}

void take_turns(int rank, Block& mine, Block& theirs) {
    for (int sender = 0; sender < 2; ++sender) {
        if (rank == sender) {
            MPI_Send(mine.data(), size_of(mine), MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD);
        } else {
            MPI_Recv(theirs.data(), size_of(theirs), MPI_BYTE, sender, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        }
    }
}

void exchange_at_once(int rank, Block& mine, Block& theirs) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(theirs.data(), size_of(theirs), MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, &request);
    MPI_Send(mine.data(), size_of(mine), MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void broadcast_each(int rank, Block& mine, Block& theirs) {
    for (int root = 0; root < 2; ++root) {
        MPI_Bcast((rank == root ? mine : theirs).data(), size_of(mine), MPI_BYTE, root,
                  MPI_COMM_WORLD);
    }
}

}  // namespace

int main(int argc, char** argv) {
    const std::map<std::string, void (*)(int, Block&, Block&)> patterns{
        {"turns", take_turns}, {"exchange", exchange_at_once}, {"broadcasts", broadcast_each}};
    const auto pattern = patterns.find(argc == 4 ? argv[1] : "");
    if (pattern == patterns.end()) {
        std::fputs("usage: large_blocks turns|exchange|broadcasts BYTES ROUNDS\n", stderr);
        return 2;
    }
    Block mine(std::stoul(argv[2]));
    auto theirs = mine;
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (auto rounds = std::stoul(argv[3]); rounds > 0; --rounds) {
        work_on(mine);
        pattern->second(rank, mine, theirs);
    }
    MPI_Finalize();
    return mine == theirs ? 0 : 1;
}
