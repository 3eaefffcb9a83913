// A step begins with Time's ++ and ends with its next run(), which executes the function objects.
// The time and its index are the arguments of setTime(), so nothing is read from the object.
#include <bit>
#include <utility>

#include "monitor/symbols/hooks.h"

namespace foamscope::symbols {
namespace {

struct Loop {
    const void* time = nullptr;  // The first that was asked whether to run.
    bool is_sub_cycling = false;
    bool has_open_step = false;
    std::int64_t index = 0;
    double value = 0;
    std::optional<std::uint64_t> cells;
};

constinit Loop loop;

bool is_of_loop(const Call& call) {
    return call.pointer<0>() == loop.time && !loop.is_sub_cycling && !watch.stands_aside;
}

void end_step() noexcept {
    try {
        if (auto gauges = take_open_step()) {
            watch.listener.step_ends(std::move(*gauges));
        }
    } catch (const std::bad_alloc&) {
        note_missing("a step was added to the next, for want of memory");
    }
}

void run_time(Call& call) {
    if (loop.time != nullptr || !watch.sees_steps) {
        call.make();
        if (is_of_loop(call)) {
            end_step();
        }
        return;
    }
    loop.time = call.pointer<0>();
    watch.listener.loop_nears();
    call.make();
    watch.stands_aside = function_object_is_recording();
    if (!watch.stands_aside) {
        watch.listener.loop_begins();
    }
}

void advance_time(Call& call) {
    if (is_of_loop(call)) {
        end_step();
        loop.has_open_step = true;
        loop.cells = count_cells();
    }
    call.make();
}

template <typename Scalar, typename Label>
void set_time(Call& call) {
    if (is_of_loop(call)) {
        loop.value = scalar_at(call.first_real(), sizeof(Scalar));
        loop.index = call.integer<1, Label>();
    }
    call.make();
}

template <bool begins>
void mark_sub_cycle(Call& call) {
    if (call.pointer<0>() == loop.time) {
        loop.is_sub_cycling = begins;
    }
    call.make();
}

}  // namespace

std::span<const Rule> time_rules() {
    static constexpr std::array<Rule, 8> rules{{
        {"4Time3runEv", {run_time}},
        {"4TimeppEv", {advance_time}},
        {"4Time7setTimeEdi", {set_time<double, std::int32_t>}},
        {"4Time7setTimeEdl", {set_time<double, std::int64_t>}},
        {"4Time7setTimeEfi", {set_time<float, std::int32_t>}},
        {"4Time7setTimeEfl", {set_time<float, std::int64_t>}},
        {"4Time8subCycleE", {mark_sub_cycle<true>, Returns::object}},
        {"4Time11endSubCycleEv", {mark_sub_cycle<false>}},
    }};
    return rules;
}

std::optional<std::vector<format::Cell>> take_open_step() {
    using format::Metric;
    if (!std::exchange(loop.has_open_step, false)) {
        return std::nullopt;
    }
    std::vector<format::Cell> gauges{
        {{Metric::time_index}, static_cast<std::uint64_t>(loop.index)},
        {{Metric::time_value}, std::bit_cast<std::uint64_t>(loop.value)}};
    // When the program ends, its meshes are gone.
    if (const auto now = count_cells(); now || loop.cells) {
        gauges.push_back({{Metric::cells}, now ? *now : *loop.cells});
    }
    return gauges;
}

}  // namespace foamscope::symbols
