// The MPI datatype of a described struct.
#pragma once

#include <mpi.h>

#include <climits>
#include <memory>
#include <vector>

#include "description.h"
#include "handle.h"
#include "layout.h"

namespace foamscope::particles {
namespace detail {

template <typename Number>
MPI_Datatype predefined_type() {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    const auto offer = [&type](auto number, MPI_Datatype candidate) {
        type = std::is_same_v<decltype(number), Number> ? candidate : type;
    };
    offer(bool{}, MPI_C_BOOL);
    offer(char{}, MPI_CHAR);
    offer(wchar_t{}, MPI_WCHAR);
    offer(std::int8_t{}, MPI_SIGNED_CHAR);
    offer(std::uint8_t{}, MPI_UNSIGNED_CHAR);
    offer(std::int16_t{}, MPI_SHORT);
    offer(std::uint16_t{}, MPI_UNSIGNED_SHORT);
    offer(0, MPI_INT);
    offer(0U, MPI_UNSIGNED);
    offer(0L, MPI_LONG);
    offer(0UL, MPI_UNSIGNED_LONG);
    offer(0LL, MPI_LONG_LONG);
    offer(0ULL, MPI_UNSIGNED_LONG_LONG);
    offer(0.0F, MPI_FLOAT);
    offer(0.0, MPI_DOUBLE);
    offer(0.0L, MPI_LONG_DOUBLE);
    return type;
}

/// So many of one type in a row.
struct Block {
    int length = 1;
    MPI_Datatype type = MPI_DATATYPE_NULL;
};

/// Keeps the types that it makes on the way until it is destroyed.
class TypeBuilder {
public:
    TypeBuilder() = default;
    TypeBuilder(const TypeBuilder&) = delete;
    TypeBuilder& operator=(const TypeBuilder&) = delete;

    ~TypeBuilder() {
        for (auto& type : made_) {
            MPI_Type_free(&type);
        }
    }

    template <typename T>
    Block block_of(const T& sample) {
        if constexpr (is_row<T>) {
            const auto element = block_of(*elements_of(sample));
            return {element.length * static_cast<int>(Row<T>::size), element.type};
        } else if constexpr (is_described<T>) {
            return {1, struct_of(sample)};
        } else {
            // MPI has no name for char16_t or __int128.
            MPI_Datatype type = predefined_type<typename NumberIn<T>::type>();
            return type == MPI_DATATYPE_NULL ? Block{sizeof(T), MPI_BYTE} : Block{1, type};
        }
    }

private:
    template <typename Struct>
    MPI_Datatype struct_of(const Struct& sample) {
        std::vector<int> lengths;
        std::vector<MPI_Aint> offsets;
        std::vector<MPI_Datatype> types;
        MPI_Aint base = 0;
        MPI_Get_address(&sample, &base);
        for_each_member<Struct>([&](auto member) {
            const Block block = this->block_of(sample.*member);
            MPI_Aint address = 0;
            MPI_Get_address(&(sample.*member), &address);
            lengths.push_back(block.length);
            offsets.push_back(address - base);
            types.push_back(block.type);
        });
        MPI_Datatype tight = MPI_DATATYPE_NULL;
        MPI_Type_create_struct(static_cast<int>(types.size()), lengths.data(), offsets.data(),
                               types.data(), &tight);
        made_.push_back(tight);
        // MPI cannot know of alignas, nor of members at either end that were left out.
        MPI_Datatype padded = MPI_DATATYPE_NULL;
        MPI_Type_create_resized(tight, 0, sizeof(Struct), &padded);
        made_.push_back(padded);
        return padded;
    }

    std::vector<MPI_Datatype> made_;
};

}  // namespace detail

/// A committed datatype for any MPI call. Its extent is sizeof(T), so it also serves arrays of T.
/// It may outlive MPI_Finalize, which frees it.
template <typename T>
class Datatype {
    static_assert(detail::can_travel<T>());
    static_assert(std::is_default_constructible_v<T>, "a particle needs a default constructor");
    static_assert(sizeof(T) <= INT_MAX / 2, "a particle must be smaller than 1 GiB");

public:
    /// Not collective. Throws Error if MPI is not running, or described members overlap.
    Datatype() : layout_(detail::layout_of<T>()), handle_(make(), MPI_Type_free) {}

    [[nodiscard]] MPI_Datatype get() const { return handle_.get(); }
    [[nodiscard]] const detail::Layout& layout() const { return layout_; }

private:
    static MPI_Datatype make() {
        detail::require_mpi();
        detail::TypeBuilder builder;
        const auto block = builder.block_of(*std::make_unique<T>());
        MPI_Datatype type = MPI_DATATYPE_NULL;
        MPI_Type_contiguous(block.length, block.type, &type);
        MPI_Type_commit(&type);
        return type;
    }

    detail::Layout layout_;
    detail::Owned<MPI_Datatype> handle_;
};

}  // namespace foamscope::particles
