#include "monitor/core/tracer.h"

#include <algorithm>
#include <array>
#include <limits>
#include <unordered_map>
#include <utility>

#include "comm/intercept/clock.h"
#include "comm/intercept/tally.h"
#include "comm/intercept/trace_log.h"

namespace foamscope::monitor {
namespace {

using intercept::trace_log;

static_assert(static_cast<int>(intercept::Role::all_to_all) ==
                  static_cast<int>(format::Role::all_to_all) &&
              static_cast<int>(intercept::Role::neighbour) ==
                  static_cast<int>(format::Role::neighbour));

// The header, the label and zstd's framing.
constexpr std::uint64_t block_overhead = format::header_size + 40;
// A generous size of an event, and of a block's tables, for deciding how much more fits.
constexpr std::uint64_t event_bytes = 16;
constexpr std::uint64_t table_bytes = 400;

Tracer* current = nullptr;

struct ChannelHash {
    std::size_t operator()(const format::Channel& channel) const {
        return intercept::Channel{channel.communicator, channel.peer, channel.tag}.hash() +
               static_cast<std::size_t>(channel.role);
    }
};

void add_operations(format::Events& events) {
    std::unordered_map<format::Channel, std::uint32_t, ChannelHash> numbers;
    events.operations.reserve(trace_log.operations().size());
    for (const auto& [ticket, bytes, stage] : trace_log.operations()) {
        const format::Channel channel{static_cast<format::Role>(ticket.role),
                                      ticket.channel.communicator, ticket.channel.peer,
                                      ticket.channel.tag};
        const auto [number, is_new] =
            numbers.try_emplace(channel, static_cast<std::uint32_t>(numbers.size()));
        if (is_new) {
            events.channels.push_back(channel);
        }
        events.operations.push_back({number->second, ticket.sequence, bytes,
                                     stage != intercept::Stage::finishes,
                                     stage != intercept::Stage::starts});
    }
}

}  // namespace

// Turns the ticks between two stamps into nanoseconds.
class Tracer::Scale {
public:
    Scale(const Stamp& from, const Stamp& to)
        : from_(from),
          span_(intercept::elapsed(from.ticks, to.ticks)),
          rate_((__uint128_t{intercept::elapsed(from.ns, to.ns)} << fraction_bits) /
                std::max<std::uint64_t>(span_, 1)) {}

    std::uint64_t operator()(std::uint64_t ticks) const {
        const auto passed = std::min(intercept::elapsed(from_.ticks, ticks), span_);
        return from_.ns + static_cast<std::uint64_t>(passed * rate_ >> fraction_bits);
    }

private:
    static constexpr unsigned fraction_bits = 48;

    Stamp from_;
    std::uint64_t span_;
    __uint128_t rate_;
};

// An interrupt between the two readings would shift a whole block, so the closest pair counts.
Tracer::Stamp Tracer::Stamp::now() {
    Stamp best;
    auto least = std::numeric_limits<std::uint64_t>::max();
    for (int attempt = 0; attempt < 2; ++attempt) {
        const auto before = intercept::ticks();
        const auto ns = intercept::monotonic_ns();
        const auto gap = intercept::elapsed(before, intercept::ticks());
        if (gap < least) {
            least = gap;
            best = {before + gap / 2, ns};
        }
    }
    return best;
}

Tracer::Tracer(const Options& options, Spool& spool)
    : spool_(spool),
      traces_all_(options.trace == TraceMode::all),
      schedule_(options.trace_budget_bytes) {
    current = this;
    trace_log.on_full = [] {
        const auto now = Stamp::now();
        current->write_part(now, now.ticks, false);
    };
}

Tracer::~Tracer() {
    trace_log.is_on = false;
    trace_log.on_window_end = nullptr;
    trace_log.clear();
    current = nullptr;
}

std::uint64_t Tracer::events_so_far() const {
    return intercept::tally.totals.mpi_calls + scope_changes_;
}

void Tracer::set_room() const {
    const auto left = intercept::elapsed(sums_.bytes + block_overhead + table_bytes, allowance_);
    trace_log.room = std::min<std::uint64_t>(left / event_bytes, intercept::TraceLog::max_events);
    trace_log.is_on = trace_log.room >= 16;
}

format::Events Tracer::logged_events(const Scale& scale, std::uint64_t end_ticks) const {
    format::Events events;
    events.scope = part_scope_;
    auto latest = events.begin_ns = part_begin_.ns;
    const auto time_of = [&](std::uint64_t ticks) {
        return latest = std::max(latest, scale(ticks));
    };
    std::array<std::uint32_t, intercept::call_count> call_numbers{};  // Table index + 1.
    events.events.reserve(trace_log.events().size());
    for (const auto& logged : trace_log.events()) {
        std::uint32_t subject = logged.subject;
        if (logged.is_call) {
            if (call_numbers[subject] == 0) {
                events.calls.emplace_back(intercept::call_names[subject]);
                call_numbers[subject] = static_cast<std::uint32_t>(events.calls.size());
            }
            subject = call_numbers[subject] - 1;
        }
        events.events.push_back({time_of(logged.begin), time_of(logged.end), logged.is_call,
                                 subject, logged.operations});
    }
    events.end_ns = time_of(end_ticks);
    add_operations(events);
    return events;
}

void Tracer::write_part(const Stamp& now, std::uint64_t end_ticks, bool ends_window) noexcept {
    const Scale scale(part_begin_, now);
    Stamp end{end_ticks, scale(end_ticks)};
    try {
        if (trace_log.is_on) {
            const auto events = logged_events(scale, end_ticks);
            end.ns = events.end_ns;
            auto content = format::encode_events(events);
            const auto bytes = content.size() + block_overhead;
            label_.events = static_cast<std::uint32_t>(
                std::max(events.events.size(), events.operations.size() / 2));
            label_.ends_window = ends_window;
            trace_log.is_on =
                bytes <= allowance_ - sums_.bytes &&
                spool_.add_events(std::move(content), format::encode_label(label_), traces_all_);
            if (trace_log.is_on) {
                ++label_.part;
                sums_.bytes += bytes;
                sums_.traced_events = events_so_far() - events_before_window_;
                set_room();
            }
        }
    } catch (const std::exception&) {
        trace_log.is_on = false;
    }
    trace_log.clear();
    part_begin_ = end;
    part_scope_ = scope_;
}

void Tracer::open_window(std::uint64_t window, std::optional<std::uint64_t> windows_left) {
    has_window_ = true;
    allowance_ = traces_all_ ? std::numeric_limits<std::uint64_t>::max()
                             : schedule_.allowance(window, windows_left);
    sums_ = {};
    events_before_window_ = events_so_far();
    set_room();
}

void Tracer::close_window(const Stamp& now, std::uint64_t end_ticks) {
    sums_.wall_ns = intercept::elapsed(std::exchange(window_opened_ns_, now.ns), now.ns);
    if (!has_window_) {
        part_begin_ = now;
        part_scope_ = scope_;
        return;
    }
    write_part(now, end_ticks, true);
    sums_.events = events_so_far() - events_before_window_;
    schedule_.passed(sums_);
}

void Tracer::begin_step(std::uint64_t record, std::optional<std::uint64_t> steps_left) noexcept {
    const auto now = Stamp::now();
    close_window(now, now.ticks);
    label_ = {.window = record, .is_step = true};
    open_window(steps_++, steps_left);
}

void Tracer::begin_slices() noexcept {
    const auto now = Stamp::now();
    close_window(now, now.ticks);
    first_slice_ns_ = now.ns;
    label_ = {};
    open_window(0, std::nullopt);
    trace_log.window_end = 0;
    trace_log.on_window_end = [](std::uint64_t call_begin) { current->next_slice(call_begin); };
}

// A call belongs to the slice in which it ends, because that is when its partner's call ends too.
void Tracer::next_slice(std::uint64_t call_begin) {
    const auto now = Stamp::now();
    const auto passed_ns = intercept::elapsed(first_slice_ns_, now.ns);
    if (const auto window = passed_ns / format::window_ns; window > label_.window) {
        close_window(now, call_begin);
        label_ = {.window = window,
                  .quiet_before = static_cast<std::uint32_t>(window - label_.window - 1)};
        open_window(window, std::nullopt);
    }
    // The tick's rate is learnt from the run so far, and is trusted for no longer than that.
    const auto age_ns = intercept::elapsed(birth_.ns, now.ns) + 1;
    const auto left_ns = std::min(format::window_ns - passed_ns % format::window_ns, age_ns);
    trace_log.window_end =
        now.ticks +
        static_cast<std::uint64_t>(__uint128_t{intercept::elapsed(birth_.ticks, now.ticks)} *
                                   left_ns / age_ns);
}

void Tracer::finish() noexcept {
    if (has_window_ && !label_.is_step) {
        label_.ends_run = true;
        const auto now = Stamp::now();
        close_window(now, now.ticks);
    }
    has_window_ = trace_log.is_on = false;
    trace_log.on_window_end = nullptr;
}

void Tracer::scope_changed(std::uint32_t scope, std::uint64_t ticks) noexcept {
    scope_ = scope;
    ++scope_changes_;
    if (trace_log.is_on) {
        trace_log.add_scope(scope, ticks);
    }
}

}  // namespace foamscope::monitor
