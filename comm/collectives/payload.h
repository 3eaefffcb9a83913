// The user's data as packed bytes, which are the same on all ranks however their types lay it out.
#pragma once

#include <mpi.h>

#include <memory>

#include "comm/collectives/messages.h"

namespace foamscope::collectives {

struct Elements {
    int count = 0;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    std::size_t bytes = 0;  ///< Packed, of all. At most INT_MAX.
};

/// Whether elements of `type` lie in memory just as they would be packed.
bool is_dense(MPI_Datatype type);

/// Whether MPI_Pack writes plain bytes, as it does unless it was built for unlike hosts.
bool packs_plainly(MPI_Comm comm);

/// The user's buffer itself if that is dense, and otherwise a copy.
class Payload {
public:
    Payload(const Wire& wire, const void* buffer, const Elements& elements, bool dense)
        : wire_(wire),
          buffer_(const_cast<void*>(buffer)),
          elements_(elements),
          copy_(dense ? nullptr : std::make_unique_for_overwrite<std::byte[]>(elements.bytes)) {}

    [[nodiscard]] Bytes bytes() const {
        return {copy_ ? copy_.get() : static_cast<std::byte*>(buffer_), elements_.bytes};
    }
    void load() const;
    void store() const;

private:
    const Wire& wire_;
    void* buffer_;
    const Elements& elements_;
    std::unique_ptr<std::byte[]> copy_;
};

/// Applies a reduction's operator to packed elements.
class Combiner {
public:
    Combiner(const Wire& wire, const Elements& elements, MPI_Op op, bool dense);

    /// right = left op right.
    void operator()(ConstBytes left, Bytes right) const;

private:
    void make_room(int count);

    const Wire& wire_;
    MPI_Datatype type_;
    MPI_Op op_;
    std::uint32_t size_;

    // Unless the type is dense: room for two batches of elements, laid out as the operator expects.
    int batch_ = 1;
    std::unique_ptr<std::byte[]> room_;
    std::array<void*, 2> operands_{};
};

}  // namespace foamscope::collectives
