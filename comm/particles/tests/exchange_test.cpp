#include <sys/mman.h>

#include <climits>
#include <random>

#include "comm/particles/tests/samples.h"

/// Mote's members, in other places.
struct Mirrored {
    int charge;
    std::int64_t id;
};

template <>
struct foamscope::particles::Description<Mirrored> : Members<&Mirrored::id, &Mirrored::charge> {};

namespace {

using foamscope::particles::Exchange;
using foamscope::particles::Method;
using foamscope::particles::Options;

int rank_after(int steps) { return (own_rank + world_size + steps) % world_size; }

std::vector<int> ring() { return {rank_after(-1), rank_after(1)}; }

template <typename T>
std::vector<T> samples_of(int rank, std::size_t count, bool have_travelled = false) {
    std::vector<T> particles;
    particles.reserve(count);
    for (std::size_t index = 0; index < count; ++index) {
        particles.push_back(
            sample<T>(rank * 1'000'000LL + static_cast<long long>(index), have_travelled));
    }
    return particles;
}

template <typename T>
std::vector<Method> methods_for() {
    return {Method::datatype, Method::pack,
            std::is_trivially_copyable_v<T> ? Method::bytes : Method::automatic};
}

// All ranks' particles, as one process would move them. Every rank keeps the same copy.
class Model {
public:
    struct Entry {
        std::int64_t id;
        bool has_travelled;
    };

    explicit Model(std::mt19937& random) : held_(static_cast<std::size_t>(world_size)) {
        std::int64_t id = 0;
        for (auto& entries : held_) {
            entries.resize(random() % 3 == 0 ? 0 : random() % 40);
            for (auto& entry : entries) {
                entry = {id++, false};
            }
            // With repeats, itself and one-way links.
            auto& named = neighbours_.emplace_back(random() % 5);
            for (auto& rank : named) {
                rank = static_cast<int>(random() % held_.size());
            }
        }
    }

    [[nodiscard]] std::vector<int> own_neighbours() const {
        auto named = neighbours_[static_cast<std::size_t>(own_rank)];
        named.push_back(MPI_PROC_NULL);
        return named;
    }

    [[nodiscard]] int destination(int rank, std::int64_t id, unsigned salt) const {
        const auto& named = neighbours_[static_cast<std::size_t>(rank)];
        const auto pick = (static_cast<std::size_t>(id) * salt >> 8U) % (named.size() + 1);
        return pick < named.size() ? named[pick] : rank;
    }

    /// Returns how many came to this rank.
    std::size_t migrate(unsigned salt) {
        decltype(held_) staying(held_.size());
        decltype(held_) arriving(held_.size());
        for (int rank = 0; rank < world_size; ++rank) {
            for (const auto& entry : held_[static_cast<std::size_t>(rank)]) {
                const int to = destination(rank, entry.id, salt);
                (to == rank ? staying : arriving)[static_cast<std::size_t>(to)].push_back(
                    {entry.id, entry.has_travelled || to != rank});
            }
        }
        held_ = staying;
        for (std::size_t rank = 0; rank < held_.size(); ++rank) {
            held_[rank].insert(held_[rank].end(), arriving[rank].begin(), arriving[rank].end());
        }
        return arriving[static_cast<std::size_t>(own_rank)].size();
    }

    template <typename T>
    [[nodiscard]] std::vector<T> own_particles() const {
        std::vector<T> particles;
        for (const auto& [id, has_travelled] : held_[static_cast<std::size_t>(own_rank)]) {
            particles.push_back(sample<T>(id, has_travelled));
        }
        return particles;
    }

private:
    std::vector<std::vector<Entry>> held_;
    std::vector<std::vector<int>> neighbours_;
};

template <typename T>
class EveryStruct : public testing::Test {};
using Structs = testing::Types<Grain, Mote, Speck, Noted>;
TYPED_TEST_SUITE(EveryStruct, Structs, );

TYPED_TEST(EveryStruct, MigratesAsTheModelDoes) {
    for (unsigned seed = 0; seed < 18; ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        Model model(random);
        const Options options(methods_for<TypeParam>()[seed % 3],
                              random() % 2 == 0 ? random() % 400 : Options::largest_message);
        Exchange<TypeParam> exchange(MPI_COMM_WORLD, model.own_neighbours(), options);
        auto particles = model.own_particles<TypeParam>();
        for (int round = 0; round < 4; ++round) {
            const auto salt = static_cast<unsigned>(random());
            const auto before = particles.size();
            std::size_t asked = 0;
            const auto moved = exchange.migrate(particles, [&](const TypeParam& particle) {
                ++asked;
                return model.destination(own_rank, particle.id, salt);
            });
            EXPECT_EQ(moved.received, model.migrate(salt));
            EXPECT_EQ(particles, model.own_particles<TypeParam>());
            EXPECT_EQ(before - moved.sent + moved.received, particles.size());
            EXPECT_EQ(asked, before);
        }
    }
}

TYPED_TEST(EveryStruct, IsSentAndBroadcastInMessagesOfAnySize) {
    for (const auto method : methods_for<TypeParam>()) {
        // Rank 0's limit, of 3 particles, holds for all.
        Exchange<TypeParam> exchange(MPI_COMM_WORLD, {},
                                     {method, sizeof(TypeParam) * (own_rank == 0 ? 3 : 5)});
        for (const std::size_t count : {0U, 1U, 3U, 4U, 6U, 11U}) {
            const int root = static_cast<int>(count) % world_size;
            auto particles = samples_of<TypeParam>(own_rank, own_rank == root ? count : 5);
            exchange.broadcast(particles, root);
            EXPECT_EQ(particles, samples_of<TypeParam>(root, count, own_rank != root));

            particles = samples_of<TypeParam>(own_rank, count);
            exchange.send_receive(particles, rank_after(1), particles, rank_after(-1));
            EXPECT_EQ(particles, samples_of<TypeParam>(rank_after(-1), count, true));
        }
    }
}

TEST(Exchange, KeepsSetsFromAnySourceWhole) {
    for (const auto method : methods_for<Mote>()) {
        Exchange<Mote> exchange(MPI_COMM_WORLD, {}, {method, 2 * sizeof(Mote)});
        auto motes = samples_of<Mote>(own_rank, 9);
        if (own_rank > 0) {
            exchange.send(motes, 0, Exchange<Mote>::max_tag);
        }
        for (int left = own_rank == 0 ? world_size - 1 : 0; left > 0; --left) {
            const int from = exchange.receive(motes, MPI_ANY_SOURCE, Exchange<Mote>::max_tag);
            EXPECT_EQ(motes, samples_of<Mote>(from, 9));
        }
        exchange.send(motes, MPI_PROC_NULL);
        exchange.receive(motes, MPI_PROC_NULL);
        EXPECT_TRUE(motes.empty());
    }
}

TEST(Exchange, DoesNotDeadlockFarAboveTheEagerLimit) {
    constexpr std::size_t count = 60'000;
    const auto expected = samples_of<Mote>(rank_after(-1), count);
    for (const auto method : methods_for<Mote>()) {
        Exchange<Mote> exchange(MPI_COMM_WORLD, ring(), {method, 400'000});
        auto motes = samples_of<Mote>(own_rank, count);
        exchange.migrate(motes, [](const Mote&) { return rank_after(1); });
        EXPECT_TRUE(motes == expected);
    }
}

TEST(Exchange, LeavesTheUsersMessagesAlone) {
    Exchange<Mote> exchange(MPI_COMM_WORLD, ring());
    int word = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(&word, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    auto motes = samples_of<Mote>(own_rank, 4);
    exchange.migrate(motes, [](const Mote&) { return rank_after(1); });
    exchange.send_receive(motes, rank_after(-1), motes, rank_after(1));
    EXPECT_EQ(motes, samples_of<Mote>(own_rank, 4));
    const int greeting = 42;
    MPI_Send(&greeting, 1, MPI_INT, own_rank, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT_EQ(word, greeting);
}

TEST(Exchange, KeepsParticlesThatAreBoundForNoNeighbour) {
    for (const int nowhere : {world_size, MPI_PROC_NULL, world_size > 2 ? rank_after(2) : -9}) {
        Exchange<Noted> exchange(MPI_COMM_WORLD, {rank_after(1)});
        auto notes = samples_of<Noted>(own_rank, 3);
        auto expected = notes;
        if (world_size > 1) {
            expected = {notes[0], notes[2], samples_of<Noted>(rank_after(-1), 2, true)[1]};
        }
        const auto to = [&](const Noted& one) { return one.id % 2 == 0 ? nowhere : rank_after(1); };
        EXPECT_THAT([&] { exchange.migrate(notes, to); },
                    throws_error("keeps 2 of its particles, whose destinations are not its "
                                 "neighbours; the first is bound for rank " +
                                 std::to_string(nowhere)));
        EXPECT_EQ(notes, expected);
    }
}

TEST(Exchange, LosesNothingIfOneRanksDestinationThrows) {
    Exchange<Mote> exchange(MPI_COMM_WORLD, ring());
    auto motes = samples_of<Mote>(own_rank, 6);
    const auto to = [](const Mote& mote) { return mote.id == 4 ? throw 4 : rank_after(1); };
    auto expected = samples_of<Mote>(rank_after(-1), own_rank == 1 ? 4 : 6);
    if (own_rank == 0) {
        if (world_size > 1) {
            expected.insert(expected.begin(), motes.begin() + 4, motes.end());
        }
        EXPECT_THROW(exchange.migrate(motes, to), int);
    } else {
        exchange.migrate(motes, to);
    }
    EXPECT_EQ(motes, expected);
    EXPECT_EQ(exchange.migrate(motes, [](const Mote&) { return own_rank; }).received, 0);
}

TEST(Exchange, RefusesBadRanksTagsAndCommunicators) {
    EXPECT_THAT([] { Exchange<Mote>(MPI_COMM_WORLD, {own_rank == 0 ? world_size : 0}); },
                throws_error("rank 0 names a neighbour"));
    EXPECT_THAT([] { Exchange<Mote>{MPI_COMM_NULL}; }, throws_error("communicator is null"));
    Exchange<Mote> exchange(MPI_COMM_WORLD);
    auto motes = samples_of<Mote>(own_rank, 2);
    EXPECT_THAT([&] { exchange.send(motes, own_rank); }, throws_error("use send_receive"));
    EXPECT_THAT([&] { exchange.send(motes, world_size); }, throws_error("there is no rank"));
    EXPECT_THAT([&] { exchange.broadcast(motes, -5); }, throws_error("there is no rank -5"));
    EXPECT_THAT([&] { exchange.receive(motes, 0, MPI_ANY_TAG); }, throws_error("the tag"));
    EXPECT_EQ(motes, samples_of<Mote>(own_rank, 2));
}

TEST(Exchange, SendsRawBytesOnlyOfTriviallyCopyableStructs) {
    EXPECT_EQ(Exchange<Mote>(MPI_COMM_WORLD).method(), Method::bytes);
    EXPECT_NE(Exchange<Noted>(MPI_COMM_WORLD).method(), Method::bytes);
    EXPECT_THAT([] { Exchange<Noted>(MPI_COMM_WORLD, {}, Method::bytes); },
                throws_error("not trivially copyable"));
}

template <typename T>
void meet_a_rank_with_another_layout() {
    EXPECT_THAT([] { Exchange<T>(MPI_COMM_WORLD, {}, Method::bytes); },
                throws_error("lay the struct out differently"));
    Exchange<T> exchange(MPI_COMM_WORLD);
    auto particles = samples_of<T>(own_rank, 2);
    exchange.broadcast(particles, 0);
    EXPECT_EQ(particles.at(1).id, 1);
    EXPECT_EQ(particles.at(1).charge, -1);
}

TEST(SeveralRanks, ConvertBetweenLayouts) {
    own_rank == 1 ? meet_a_rank_with_another_layout<Mirrored>()
                  : meet_a_rank_with_another_layout<Mote>();
}

TEST(SeveralRanks, AllRefuseToDifferInMembersOrMethod) {
    const auto differ_in_members = [] {
        own_rank == 1 ? void(Exchange<Noted>(MPI_COMM_WORLD))
                      : void(Exchange<Mote>(MPI_COMM_WORLD));
    };
    EXPECT_THAT(differ_in_members, throws_error("describe different members"));
    const auto method = own_rank == 1 ? Method::pack : Method::bytes;
    EXPECT_THAT([&] { Exchange<Mote>(MPI_COMM_WORLD, {}, method); },
                throws_error("ask for different methods"));
}

// Pages that are only read take no memory.
template <typename T>
struct Untouched {
    using value_type = T;

    static T* allocate(std::size_t count) {
        void* pages = mmap(nullptr, count * sizeof(T), PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        return pages == MAP_FAILED ? throw std::bad_alloc() : static_cast<T*>(pages);
    }
    static void deallocate(T* first, std::size_t count) { munmap(first, count * sizeof(T)); }
    static void construct(T* /*item*/, const auto&... /*old*/) {}
    bool operator==(const Untouched&) const = default;
};

TEST(Huge, SetsPassIntMaxBytes) {
    using Slab = std::array<std::uint64_t, 1U << 17U>;
    std::vector<Slab, Untouched<Slab>> out(INT_MAX / sizeof(Slab) + 2);
    std::vector<Slab, Untouched<Slab>> in;
    in.reserve(out.size());
    madvise(in.data(), out.size() * sizeof(Slab), MADV_HUGEPAGE);
    for (std::size_t index = 0; index < out.size(); ++index) {
        out[index].back() = index + 1;
    }
    Exchange<Slab>(MPI_COMM_SELF, {}, Method::bytes).send_receive(out, 0, in, 0);
    EXPECT_TRUE(std::ranges::equal(
        in, out, [](const Slab& one, const Slab& other) { return one.back() == other.back(); }));
}

}  // namespace
