// Every rank runs every test.
#include "comm/particles/tests/samples.h"

int main(int argc, char** argv) try {
    using namespace foamscope::particles;
    testing::InitGoogleTest(&argc, argv);
    EXPECT_THAT([] { Datatype<Mote>(); }, throws_error("MPI_Init has not been called"));
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world_size);

    const Datatype<Grain> outliving_type;
    Exchange<Mote> outliving_exchange(MPI_COMM_WORLD);
    const int status = RUN_ALL_TESTS();
    MPI_Finalize();

    std::vector<Mote> motes;
    EXPECT_THAT([&] { return outliving_type.get(); }, throws_error("MPI_Finalize has been"));
    EXPECT_THAT([&] { outliving_exchange.broadcast(motes, 0); }, throws_error("MPI_Finalize has"));
    EXPECT_THAT([] { Exchange<Mote>{MPI_COMM_WORLD}; }, throws_error("MPI_Finalize has been"));
    return status != 0 || testing::UnitTest::GetInstance()->Failed() ? 1 : 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
