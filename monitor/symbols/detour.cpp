#include "monitor/symbols/detour.h"

#include <pthread.h>

#include <array>
#include <new>
#include <utility>

namespace foamscope::symbols {
namespace {

struct Route {
    void* original = nullptr;
    void (*around)(Call&) = nullptr;
};

pthread_t detoured_thread{};

[[gnu::noinline]] void follow(const Route& route, Call& call) {
    if (pthread_self() == detoured_thread) {
        route.around(call);
    } else {
        call.make();
    }
}

// Stands for any object that is returned. It cannot be copied, so the compiler must hand the
// caller's memory on to the original, in the register that the ABI has for that.
struct Returned {
    Returned(const Route& route, Call::Arguments arguments) {
        Call call(route.original, this, std::move(arguments));
        follow(route, call);
    }
    Returned(const Returned&) = delete;
    Returned& operator=(const Returned&) = delete;
    ~Returned() {}  // NOLINT(modernize-use-equals-default): a trivial one could go in registers.

    char first_byte;
};

template <typename Result, typename Arguments = Call::Arguments>
struct Entrances;

// Each symbol has its own original, and so needs its own function.
template <typename Result, typename... Parameters>
struct Entrances<Result, std::tuple<Parameters...>> {
    using Function = Result (*)(Parameters...);

    static inline std::array<Route, max_detours> routes;
    static inline std::size_t used = 0;

    template <std::size_t index>
    static Result enter(Parameters... arguments) {
        if constexpr (std::is_same_v<Result, Returned>) {
            return {routes[index], {arguments...}};
        } else {
            Call call(routes[index].original, nullptr, {arguments...});
            follow(routes[index], call);
            return call.result();
        }
    }

    template <std::size_t... indices>
    static Function entrance(std::size_t index, std::index_sequence<indices...> /*all*/) {
        static constexpr std::array all{&enter<indices>...};
        return all[index];
    }

    static std::optional<intercept::Hook> take(const char* symbol, void (*around)(Call&)) {
        if (used == max_detours) {
            return std::nullopt;
        }
        const auto function = entrance(used, std::make_index_sequence<max_detours>());
        auto& route = routes[used++];
        route.around = around;
        return intercept::Hook{symbol, reinterpret_cast<void*>(function), &route.original, true};
    }
};

}  // namespace

void Call::make() {
    if (object_ != nullptr) {
        const auto function = reinterpret_cast<Entrances<Returned>::Function>(function_);
        new (object_) Returned(std::apply(function, arguments_));
    } else {
        result_ = std::apply(reinterpret_cast<Entrances<Word>::Function>(function_), arguments_);
    }
}

std::optional<intercept::Hook> hook_with(const char* symbol, Detour detour) {
    if (detoured_thread == pthread_t{}) {
        detoured_thread = pthread_self();
    }
    return detour.returns == Returns::object ? Entrances<Returned>::take(symbol, detour.around)
                                             : Entrances<Word>::take(symbol, detour.around);
}

}  // namespace foamscope::symbols
