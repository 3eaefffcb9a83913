#include "comm/particles/tests/samples.h"

union Either {
    double real;
    int whole;
};

template <>
struct foamscope::particles::Description<Either> : Members<&Either::real, &Either::whole> {};

namespace {

using foamscope::particles::Datatype;

// Lower bound, extent and size.
template <typename T>
std::array<MPI_Count, 3> measures_of() {
    const Datatype<T> type;
    std::array<MPI_Count, 3> found{};
    MPI_Type_get_extent_x(type.get(), found.data(), &found[1]);
    MPI_Type_size_x(type.get(), &found[2]);
    return found;
}

TEST(Datatype, SpansTheStructAndHoldsOnlyWhatIsDescribed) {
    using testing::ElementsAre;
    EXPECT_THAT(measures_of<Mote>(), ElementsAre(0, 16, 12));
    EXPECT_THAT(measures_of<Vertex>(), ElementsAre(0, 32, 21));
    EXPECT_THAT(measures_of<Grain>(), ElementsAre(0, 128, 2 + 8 + 1 + 2 * 21 + 12 + 1 + 8));
    EXPECT_THAT(measures_of<Noted>(), ElementsAre(0, sizeof(Noted), 8));
    EXPECT_THAT((measures_of<std::array<Vertex, 3>>()), ElementsAre(0, 96, 63));
    EXPECT_THAT(measures_of<long double>(), ElementsAre(0, sizeof(0.0L), sizeof(0.0L)));
}

TEST(Datatype, ServesPlainMpiCallsAndTouchesNothingElse) {
    const Datatype<Grain> type;
    const std::array out{sample<Grain>(1), sample<Grain>(2), sample<Grain>(3)};
    std::array<Grain, 4> in{};
    MPI_Sendrecv(out.data(), 3, type.get(), 0, 0, in.data(), 4, type.get(), 0, 0, MPI_COMM_SELF,
                 MPI_STATUS_IGNORE);
    EXPECT_EQ(in, (std::array{sample<Grain>(1, true), sample<Grain>(2, true),
                              sample<Grain>(3, true), Grain{}}));
}

// The predefined types that MPI says a type is made of.
void collect_leaves(MPI_Datatype type, std::vector<MPI_Datatype>& leaves, bool is_copy = false) {
    std::array<int, 4> counts{};
    auto& [integers, addresses, types, combiner] = counts;
    MPI_Type_get_envelope(type, &integers, &addresses, &types, &combiner);
    if (combiner == MPI_COMBINER_NAMED) {
        leaves.push_back(type);
        return;
    }
    std::array<int, 16> lengths{};
    std::array<MPI_Aint, 16> offsets{};
    std::vector<MPI_Datatype> parts(static_cast<std::size_t>(types));
    MPI_Type_get_contents(type, integers, addresses, types, lengths.data(), offsets.data(),
                          parts.data());
    for (MPI_Datatype part : parts) {
        collect_leaves(part, leaves, true);
    }
    if (is_copy) {
        MPI_Type_free(&type);
    }
}

TEST(Datatype, KnowsEachMembersType) {
    std::vector<MPI_Datatype> leaves;
    collect_leaves(Datatype<Grain>().get(), leaves);
    EXPECT_EQ(leaves,
              (std::vector<MPI_Datatype>{MPI_BYTE, MPI_LONG, MPI_UNSIGNED_CHAR, MPI_FLOAT,
                                         MPI_DOUBLE, MPI_CHAR, MPI_SHORT, MPI_C_BOOL, MPI_FLOAT}));
}

TEST(Datatype, IsFreedOnceByItsLastOwner) {
    static int frees = 0;
    const auto count = [](MPI_Datatype, int, void*, void*) { return ++frees, MPI_SUCCESS; };
    int key = 0;
    MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, count, &key, nullptr);
    {
        auto first = std::make_unique<Datatype<Mote>>();
        Datatype<Mote> second;
        MPI_Type_set_attr(first->get(), key, nullptr);
        MPI_Type_set_attr(second.get(), key, nullptr);
        second = std::move(*first);
        EXPECT_THAT([&] { return first->get(); }, throws_error("moved from"));
        first.reset();
        EXPECT_EQ(frees, 1);
    }
    EXPECT_EQ(frees, 2);
    MPI_Type_free_keyval(&key);
}

TEST(Datatype, RefusesMembersThatOverlap) {
    EXPECT_THAT([] { Datatype<Either>(); }, throws_error("two described members share byte 0"));
}

}  // namespace
