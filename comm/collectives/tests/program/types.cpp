#include <algorithm>
#include <array>
#include <complex>
#include <memory>

#include "comm/collectives/tests/program/checks.h"

namespace checks {
namespace {

// A way to describe `numbers` 32-bit numbers that lie within twice as many at `buffer`.
struct Layout {
    void* address;
    int count;
    MPI_Datatype type;
};
constexpr int layouts = 7;

Layout layout_of(int kind, std::uint32_t* buffer, int numbers) {
    Layout layout{buffer, 1, MPI_DATATYPE_NULL};
    const std::array halves{numbers / 2, 0};
    MPI_Aint address = 0;
    switch (kind % layouts) {
    case 0:
        return {buffer, numbers, MPI_UINT32_T};
    case 1:
        MPI_Type_vector(numbers, 1, 2, MPI_UINT32_T, &layout.type);
        break;
    case 2:  // No gaps, but the second half comes first.
        MPI_Type_create_indexed_block(2, numbers / 2, halves.data(), MPI_UINT32_T, &layout.type);
        break;
    case 3:
        MPI_Get_address(buffer + 1, &address);
        MPI_Type_create_hindexed(1, &numbers, &address, MPI_UINT32_T, &layout.type);
        layout.address = MPI_BOTTOM;
        break;
    case 4:
        MPI_Type_contiguous(2, MPI_UINT32_T, &layout.type);
        layout.count = numbers / 2;
        break;
    case 5:
        MPI_Type_create_resized(MPI_UINT32_T, 0, 8, &layout.type);
        layout.count = numbers;
        break;
    default:  // Backwards.
        MPI_Type_vector(numbers, 1, -1, MPI_UINT32_T, &layout.type);
        layout.address = buffer + numbers;
    }
    MPI_Type_commit(&layout.type);
    return layout;
}

void compare_layouts(int root, int numbers, int shift) {
    auto ours = noise(2 * static_cast<std::size_t>(numbers));
    auto native = ours;
    auto layout = layout_of(rank_in() + shift, ours.data(), numbers);
    auto twin = layout_of(rank_in() + shift, native.data(), numbers);
    expect_served(Call::bcast, Backend::multilevel, [&] {
        return trees::bcast(layout.address, layout.count, layout.type, root, MPI_COMM_WORLD);
    });
    // Open MPI's own broadcast cuts long messages by elements, which fails if the types differ.
    if (numbers < 100) {
        MPI_Bcast(twin.address, twin.count, twin.type, root, MPI_COMM_WORLD);
    } else if (rank_in() != root) {
        MPI_Recv(twin.address, twin.count, twin.type, root, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else {
        for (int rank = 1; rank < size_of(); ++rank) {
            MPI_Send(twin.address, twin.count, twin.type, (root + rank) % size_of(), 0,
                     MPI_COMM_WORLD);
        }
    }
    expect(ours == native);
    if (layout.type != MPI_UINT32_T) {
        MPI_Type_free(&layout.type);
        MPI_Type_free(&twin.type);
    }
}

template <typename Value>
struct Located {
    Value value;
    int index;

    bool operator==(const Located&) const = default;
};

// On small whole numbers, for which every order gives the same.
template <typename Value>
void compare_operators(MPI_Datatype type, std::initializer_list<MPI_Op> ops, int count = 5) {
    const auto size = static_cast<std::size_t>(count);
    const auto terms = std::make_unique<Value[]>(size);
    std::ranges::transform(noise(size), terms.get(), [](std::uint32_t number) {
        if constexpr (requires(Value pair) { pair.index; }) {
            return Value{static_cast<decltype(Value::value)>(number % 5), rank_in()};
        } else {
            return static_cast<Value>(
                static_cast<std::uint8_t>(number % 8 == 0 ? 0 : 1 + number % 2));
        }
    });
    for (const auto& op : ops) {
        const auto ours = std::make_unique<Value[]>(size);
        const auto native = std::make_unique<Value[]>(size);
        expect_served(Call::allreduce, Backend::multilevel, [&] {
            return trees::allreduce(terms.get(), ours.get(), count, type, op, MPI_COMM_WORLD);
        });
        MPI_Allreduce(terms.get(), native.get(), count, type, op, MPI_COMM_WORLD);
        expect(std::equal(ours.get(), ours.get() + size, native.get()));
    }
}

// x -> scale · x + offset, and a gap that belongs to the user. To compose them does not commute.
struct Affine {
    std::uint32_t gap;
    std::uint32_t scale;
    std::uint32_t offset;

    bool operator==(const Affine&) const = default;
};

void compose(void* left, void* right, int* count, MPI_Datatype* /*type*/) {
    for (int index = 0; index < *count; ++index) {
        const auto& first = static_cast<const Affine*>(left)[index];
        auto& then = static_cast<Affine*>(right)[index];
        then.offset += then.scale * first.offset;
        then.scale *= first.scale;
    }
}

void add_words(void* left, void* right, int* count, MPI_Datatype* type) {
    int bytes = 0;
    MPI_Type_size(*type, &bytes);
    for (int index = 0; index < *count * bytes / 4; ++index) {
        static_cast<std::uint32_t*>(right)[index] += static_cast<std::uint32_t*>(left)[index];
    }
}

void compare_compositions(MPI_Datatype type, MPI_Op op, int count, Backend backend) {
    const auto numbers = noise(static_cast<std::size_t>(count));
    std::vector<Affine> terms;
    terms.reserve(numbers.size());
    for (const auto number : numbers) {
        terms.push_back({~number, number | 1U, number >> 3U});
    }
    auto ours = terms;
    auto native = terms;
    MPI_Allreduce(terms.data(), native.data(), count, type, op, MPI_COMM_WORLD);
    expect_served(Call::allreduce, backend, [&] {
        return trees::allreduce(MPI_IN_PLACE, ours.data(), count, type, op, MPI_COMM_WORLD);
    });
    expect(ours == native);
    for (int root = 0; root<size_of(); root += count> 1 ? 5 : 1) {
        ours = terms;
        expect_served(Call::reduce, backend, [&] {
            return trees::reduce(terms.data(), ours.data(), count, type, op, root, MPI_COMM_WORLD);
        });
        expect(ours == (rank_in() == root ? native : terms));
    }
}

void compare_blocks(int words, Backend backend) {
    MPI_Datatype block = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(words, MPI_UINT32_T, &block);
    MPI_Type_commit(&block);
    MPI_Op op = MPI_OP_NULL;
    MPI_Op_create(add_words, 1, &op);
    auto ours = noise(3 * static_cast<std::size_t>(words));
    auto native = ours;
    expect_served(Call::allreduce, backend, [&] {
        return trees::allreduce(MPI_IN_PLACE, ours.data(), 3, block, op, MPI_COMM_WORLD);
    });
    MPI_Allreduce(MPI_IN_PLACE, native.data(), 3 * words, MPI_UINT32_T, MPI_SUM, MPI_COMM_WORLD);
    expect(ours == native);
    MPI_Op_free(&op);
    MPI_Type_free(&block);
}

}  // namespace

void derived_types() {
    start(Mode::tree, Placing::cyclic);
    for (int shift = 0; shift < layouts; ++shift) {
        compare_layouts(shift % 2, 6, shift);
        compare_layouts(0, 30'000, shift);
    }
}

void predefined_operators() {
    start(Mode::tree, Placing::cyclic);
    const auto arithmetic = {MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX};
    const auto logic = {MPI_LAND, MPI_LOR, MPI_LXOR};
    const auto bitwise = {MPI_BAND, MPI_BOR, MPI_BXOR};
    const auto locating = {MPI_MINLOC, MPI_MAXLOC};
    compare_operators<double>(MPI_DOUBLE, arithmetic);
    compare_operators<float>(MPI_FLOAT, arithmetic);
    compare_operators<long double>(MPI_LONG_DOUBLE, arithmetic);
    compare_operators<std::complex<double>>(MPI_C_DOUBLE_COMPLEX, {MPI_SUM, MPI_PROD});
    compare_operators<std::int64_t>(MPI_INT64_T, arithmetic);
    compare_operators<int>(MPI_INT, logic);
    compare_operators<bool>(MPI_C_BOOL, logic);
    compare_operators<short>(MPI_SHORT, bitwise);
    compare_operators<unsigned char>(MPI_BYTE, bitwise);
    compare_operators<Located<int>>(MPI_2INT, locating);
    compare_operators<Located<short>>(MPI_SHORT_INT, locating);
    compare_operators<Located<double>>(MPI_DOUBLE_INT, locating);
    compare_operators<Located<double>>(MPI_DOUBLE_INT, locating, 10'000);
}

void user_operators() {
    const int length = 2;
    const MPI_Aint offset = offsetof(Affine, scale);
    MPI_Datatype members = MPI_DATATYPE_NULL;
    MPI_Datatype affine = MPI_DATATYPE_NULL;
    MPI_Type_create_hindexed(1, &length, &offset, MPI_UINT32_T, &members);
    MPI_Type_create_resized(members, 0, sizeof(Affine), &affine);
    MPI_Type_commit(&affine);
    MPI_Op op = MPI_OP_NULL;
    MPI_Op_create(compose, 0, &op);
    const auto compare = [&](Mode mode, Placing placing, Backend backend) {
        start(mode, placing);
        compare_compositions(affine, op, 1, backend);
        compare_compositions(affine, op, 20'000, backend);
    };
    compare(Mode::tree, Placing::block, Backend::multilevel);
    compare(Mode::binomial, Placing::cyclic, Backend::binomial);
    // Hosts that take turns cannot be summed one by one.
    compare(Mode::tree, Placing::cyclic, size_of() > 6 ? Backend::native : Backend::multilevel);
    MPI_Op_free(&op);
    MPI_Type_free(&affine);
    MPI_Type_free(&members);

    compare_blocks(3, Backend::multilevel);
    compare_blocks(5000, Backend::multilevel);
    compare_blocks(9000, Backend::native);  // More than a segment.
}

}  // namespace checks
