// Traffic that is known by arithmetic, for the monitor to count. Needs 2 ranks.
#include <foamscope/particles.h>

#include <chrono>
#include <string_view>
#include <thread>

/// 24 bytes, of which 13 travel.
struct Padded {
    char kind;
    char left_out;
    double mass;
    int charge;
};

template <>
struct foamscope::particles::Description<Padded>
    : Members<&Padded::kind, &Padded::mass, &Padded::charge> {};

namespace {

using namespace foamscope::particles;

// Rank 1 packs and unpacks 200,000 particles, one by one, while rank 0 waits.
void pack_in_a_loop(int rank) {
    const Datatype<Padded> type;
    Padded particle{};
    std::array<char, 13> buffer{};
    for (int round = 0; rank == 1 && round < 200'000; ++round) {
        int used = 0;
        MPI_Pack(&particle, 1, type.get(), buffer.data(), buffer.size(), &used, MPI_COMM_WORLD);
        used = 0;
        MPI_Unpack(buffer.data(), buffer.size(), &used, &particle, 1, type.get(), MPI_COMM_WORLD);
    }
    if (rank == 1) {
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
        MPI_Send(buffer.data(), buffer.size(), MPI_PACKED, 0, 0, MPI_COMM_WORLD);
    } else {
        MPI_Recv(&particle, 1, type.get(), 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

// By each method, rank 0 passes 1,000 particles to rank 1, and gets none.
void migrate_by_each_method(int rank) {
    for (const auto method : {Method::datatype, Method::pack, Method::bytes}) {
        std::vector<Padded> particles(rank == 0 ? 1000 : 0);
        Exchange<Padded>(MPI_COMM_WORLD, {1}, method).migrate(particles, [](auto&) { return 1; });
    }
}

}  // namespace

int main(int argc, char** argv) try {
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    (argc > 1 && std::string_view(argv[1]) == "loop" ? pack_in_a_loop
                                                     : migrate_by_each_method)(rank);
    MPI_Finalize();
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
