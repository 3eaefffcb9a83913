#include "comm/collectives/payload.h"

#include <algorithm>
#include <cstring>

#include "comm/collectives/predefined.h"

namespace foamscope::collectives {
namespace {

int combiner_of(MPI_Datatype type) {
    std::array<int, 3> counts{};
    int combiner = MPI_COMBINER_NAMED;
    check(PMPI_Type_get_envelope(type, counts.data(), &counts[1], &counts[2], &combiner));
    return combiner;
}

// MPICH's MPI_Pack and MPI_Unpack refuse MPI_BOTTOM, so that is given as an offset from an address.
void with_address(void* buffer, int count, MPI_Datatype type, auto use) {
    if (buffer != MPI_BOTTOM) {
        check(use(buffer, count, type));
        return;
    }
    std::byte anchor{};
    MPI_Aint offset = 0;
    check(PMPI_Get_address(&anchor, &offset));
    offset = -offset;
    MPI_Datatype shifted = MPI_DATATYPE_NULL;
    check(PMPI_Type_create_hindexed(1, &count, &offset, type, &shifted));
    int code = PMPI_Type_commit(&shifted);
    if (code == MPI_SUCCESS) {
        code = use(&anchor, 1, shifted);
    }
    PMPI_Type_free(&shifted);
    check(code);
}

void pack(const Wire& wire, void* buffer, int count, MPI_Datatype type, Bytes packed) {
    with_address(buffer, count, type, [&](void* address, int number, MPI_Datatype layout) {
        int position = 0;
        return PMPI_Pack(address, number, layout, packed.data(), static_cast<int>(packed.size()),
                         &position, wire.comm);
    });
}

void unpack(const Wire& wire, ConstBytes packed, void* buffer, int count, MPI_Datatype type) {
    with_address(buffer, count, type, [&](void* address, int number, MPI_Datatype layout) {
        int position = 0;
        return PMPI_Unpack(packed.data(), static_cast<int>(packed.size()), &position, address,
                           number, layout, wire.comm);
    });
}

}  // namespace

// Size and extent do not tell: a type without gaps may still list its parts out of order.
bool is_dense(MPI_Datatype type) {
    if (const auto& known = predefined.type(type); known.size != 0) {
        return known.size == known.extent;
    }
    const int combiner = combiner_of(type);
    if (combiner != MPI_COMBINER_CONTIGUOUS && combiner != MPI_COMBINER_DUP) {
        return false;
    }
    int count = 0;
    MPI_Aint unused = 0;
    MPI_Datatype inner = MPI_DATATYPE_NULL;
    check(PMPI_Type_get_contents(type, 1, 0, 1, &count, &unused, &inner));
    const bool dense = is_dense(inner);
    const int made_by = combiner_of(inner);
    if (made_by != MPI_COMBINER_NAMED && made_by != MPI_COMBINER_F90_REAL &&
        made_by != MPI_COMBINER_F90_COMPLEX && made_by != MPI_COMBINER_F90_INTEGER) {
        PMPI_Type_free(&inner);
    }
    return dense;
}

bool packs_plainly(MPI_Comm comm) {
    const std::uint32_t probe = 0x01020304;
    std::array<std::byte, 64> packed{};
    int end = 0;
    return PMPI_Pack(&probe, 1, MPI_UINT32_T, packed.data(), static_cast<int>(packed.size()), &end,
                     comm) == MPI_SUCCESS &&
           end == static_cast<int>(sizeof probe) &&
           std::memcmp(packed.data(), &probe, sizeof probe) == 0;
}

void Payload::load() const {
    if (copy_) {
        pack(wire_, buffer_, elements_.count, elements_.type, bytes());
    }
}

void Payload::store() const {
    if (copy_) {
        unpack(wire_, bytes(), buffer_, elements_.count, elements_.type);
    }
}

Combiner::Combiner(const Wire& wire, const Elements& elements, MPI_Op op, bool dense)
    : wire_(wire),
      type_(elements.type),
      op_(op),
      size_(static_cast<std::uint32_t>(elements.bytes) /
            static_cast<std::uint32_t>(std::max(elements.count, 1))) {
    if (!dense) {
        make_room(elements.count);
    }
}

void Combiner::make_room(int count) {
    MPI_Aint lower = 0;
    MPI_Aint extent = 0;
    MPI_Aint true_lower = 0;
    MPI_Aint true_extent = 0;
    check(PMPI_Type_get_extent(type_, &lower, &extent));
    check(PMPI_Type_get_true_extent(type_, &true_lower, &true_extent));
    if (extent >= true_extent) {  // Otherwise elements interleave, or run backwards.
        constexpr auto batch_bytes = static_cast<MPI_Aint>(2 * segment_bytes);
        batch_ = static_cast<int>(std::clamp<MPI_Aint>(batch_bytes / extent, 1, count));
    }
    // An operator may assign whole structures, with their padding, and counts on their alignment.
    constexpr MPI_Aint alignment = alignof(std::max_align_t);
    const auto begin = std::min(lower, true_lower) & -alignment;
    const auto end = std::max(lower + extent, true_lower + true_extent) + (batch_ - 1) * extent;
    const auto span = (end - begin + alignment - 1) & -alignment;
    room_ = std::make_unique_for_overwrite<std::byte[]>(2 * static_cast<std::size_t>(span));
    operands_ = {room_.get() - begin, room_.get() + span - begin};
}

void Combiner::operator()(ConstBytes left, Bytes right) const {
    if (!room_) {
        const auto count = static_cast<std::uint32_t>(left.size()) / size_;
        check(PMPI_Reduce_local(left.data(), right.data(), static_cast<int>(count), type_, op_));
        return;
    }
    while (!left.empty()) {
        const int count = std::min(batch_, static_cast<int>(left.size() / size_));
        const auto bytes = static_cast<std::size_t>(count) * size_;
        unpack(wire_, left.first(bytes), operands_[0], count, type_);
        unpack(wire_, right.first(bytes), operands_[1], count, type_);
        check(PMPI_Reduce_local(operands_[0], operands_[1], count, type_, op_));
        pack(wire_, operands_[1], count, type_, right.first(bytes));
        left = left.subspan(bytes);
        right = right.subspan(bytes);
    }
}

}  // namespace foamscope::collectives
