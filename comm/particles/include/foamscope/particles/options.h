#pragma once

#include <cstddef>

namespace foamscope::particles {

/// How particles are put into messages. Each way gives the same particles in the same order.
enum class Method {
    automatic,  ///< The fastest of those below that is safe.
    datatype,   ///< MPI gathers the members itself, by the derived datatype.
    pack,       ///< One MPI_Pack and one MPI_Unpack for each message.
    bytes,      ///< Raw bytes. Only of a struct that is trivially copyable, and alike on all ranks.
};

constexpr const char* name_of(Method method) {
    return method == Method::datatype ? "datatype"
           : method == Method::pack   ? "pack"
           : method == Method::bytes  ? "bytes"
                                      : "automatic";
}

struct Options {
    static constexpr std::size_t largest_message = std::size_t{1} << 30U;

    Options() = default;
    Options(Method chosen, std::size_t most_bytes = largest_message)
        : method(chosen), max_message_bytes(most_bytes) {}

    /// Must be the same on all ranks.
    Method method = Method::automatic;
    /// More particles go in several messages, each of at least one. MPI counts in an int, so the
    /// default is also the most. The smallest value of any rank holds for all.
    std::size_t max_message_bytes = largest_message;
};

}  // namespace foamscope::particles
