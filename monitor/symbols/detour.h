// Runs our code around a function whose parameters are not known. Every register that can hold an
// argument, and the first words of the stack, are passed on as they came.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <tuple>

#include "comm/intercept/rebinder.h"

namespace foamscope::symbols {

using Word = std::uintptr_t;

/// Where a function leaves its result: a class with a destructor is built in the caller's memory.
enum class Returns { in_register, object };

class Call {
public:
    using Arguments = std::tuple<Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word,
                                 Word, Word, Word, Word, Word, double, double, double, double,
                                 double, double, double, double>;

    Call(void* function, void* object, Arguments arguments)
        : function_(function), object_(object), arguments_(std::move(arguments)) {}

    /// Calls the original, exactly once. Its exceptions pass through.
    void make();

    /// By their order among the integers, pointers and references. `this` is the first.
    template <std::size_t index, typename Integer>
    [[nodiscard]] Integer integer() const {
        return static_cast<Integer>(std::get<index>(arguments_));
    }
    template <std::size_t index>
    [[nodiscard]] const void* pointer() const {
        return std::bit_cast<const void*>(std::get<index>(arguments_));
    }
    /// The register of the first floating-point argument. A float is its lower half.
    [[nodiscard]] const void* first_real() const { return &std::get<16>(arguments_); }

    [[nodiscard]] const void* returned_object() const { return object_; }
    [[nodiscard]] Word result() const { return result_; }
    void set_result(Word result) { result_ = result; }

private:
    void* function_;
    void* object_;
    Arguments arguments_;
    Word result_ = 0;
};

struct Detour {
    void (*around)(Call&);
    Returns returns = Returns::in_register;
};

/// How many symbols of each kind of result can have a detour.
inline constexpr std::size_t max_detours = 96;

/// A hook that takes the detour on the thread that asked for the first, and goes straight on any
/// other. Nothing if all are in use.
std::optional<intercept::Hook> hook_with(const char* symbol, Detour detour);

}  // namespace foamscope::symbols
