#include "format/events.h"

#include <limits>

#include "format/bytes.h"
#include "format/records.h"

namespace foamscope::format {
namespace {

constexpr auto any_u32 = std::numeric_limits<std::uint32_t>::max();
constexpr std::uint64_t max_time_ns = (std::uint64_t{1} << 60U) - 1;

// What happened repeats from iteration to iteration, and when it did does not. Kept apart, the
// first compresses to almost nothing.
void put_structure(std::string& out, const Events& events) {
    put_varint(out, events.events.size());
    for (const auto& event : events.events) {
        put_varint(out, std::uint64_t{event.subject} * 2 + (event.is_call ? 1 : 0));
        if (event.is_call) {
            put_varint(out, event.operations);
        }
    }
    std::vector<std::uint32_t> sequences(events.channels.size());
    for (const auto& operation : events.operations) {
        put_varint(out, std::uint64_t{operation.channel} * 4 + (operation.finishes ? 2 : 0) +
                            (operation.starts ? 1 : 0));
        auto& last = sequences[operation.channel];
        put_varint(out, zigzag(std::uint64_t{operation.sequence} - last));
        last = operation.sequence;
        put_varint(out, operation.bytes);
    }
}

void read_structure(ByteReader& in, Events& events) {
    events.events.resize(in.length(max_events, "the number of events"));
    std::uint32_t operations = 0;
    for (auto& event : events.events) {
        const auto head = in.varint_up_to(2 * max_table_size - 1, "an event's subject");
        event.is_call = head % 2 == 1;
        event.subject = head / 2;
        if (event.is_call) {
            if (event.subject >= events.calls.size()) {
                throw Malformed("an event refers to no call");
            }
            event.operations = in.length(max_events - operations, "the number of operations");
            operations += event.operations;
        }
    }
    events.operations.resize(operations);
    std::vector<std::uint32_t> sequences(events.channels.size());
    for (auto& operation : events.operations) {
        const auto head = in.varint_up_to(any_u32, "a channel");
        if (head / 4 >= sequences.size()) {
            throw Malformed("an operation refers to no channel");
        }
        operation.channel = head / 4;
        operation.starts = (head & 1U) != 0;
        operation.finishes = (head & 2U) != 0;
        operation.sequence = sequences[operation.channel] +=
            static_cast<std::uint32_t>(unzigzag(in.varint()));
        operation.bytes = in.varint();
    }
}

void put_times(std::string& out, const Events& events) {
    std::uint64_t now = 0;
    const auto put = [&](std::uint64_t time) {
        put_varint(out, time - now);
        now = time;
    };
    put(events.begin_ns);
    for (const auto& event : events.events) {
        put(event.begin_ns);
        if (event.is_call) {
            put(event.end_ns);
        }
    }
    put(events.end_ns);
}

void read_times(ByteReader& in, Events& events) {
    std::uint64_t now = 0;
    const auto next = [&] {
        const auto passed = in.varint();
        if (passed > max_time_ns - now) {
            throw Malformed("an event's time is out of range");
        }
        return now += passed;
    };
    events.begin_ns = next();
    for (auto& event : events.events) {
        event.begin_ns = next();
        event.end_ns = event.is_call ? next() : now;
    }
    events.end_ns = next();
}

}  // namespace

std::string encode_events(const Events& events) {
    std::string out;
    out.reserve(12 * events.events.size());
    put_varint(out, events.scope);
    put_varint(out, events.calls.size());
    for (const auto& call : events.calls) {
        put_string(out, call);
    }
    put_varint(out, events.channels.size());
    for (const auto& channel : events.channels) {
        put_varint(out, static_cast<std::uint8_t>(channel.role));
        put_varint(out, channel.communicator);
        put_varint(out, channel.peer);
        put_varint(out, channel.tag);
    }
    put_structure(out, events);
    put_times(out, events);
    return out;
}

Events decode_events(std::string_view content) {
    ByteReader in(content);
    Events events;
    events.scope = in.varint_up_to(max_table_size - 1, "a scope");
    events.calls.resize(in.length(max_table_size, "the number of calls"));
    for (auto& call : events.calls) {
        call = in.string();
    }
    events.channels.resize(in.length(max_events, "the number of channels"));
    for (auto& channel : events.channels) {
        channel = {static_cast<Role>(in.varint_up_to(255, "a role")),
                   in.varint_up_to(any_u32, "a communicator"), in.varint_up_to(any_u32, "a peer"),
                   in.varint_up_to(any_u32, "a tag")};
    }
    read_structure(in, events);
    read_times(in, events);
    return events;
}

std::string encode_label(const EventsLabel& label) {
    std::string out;
    put_varint(out, label.window);
    put_varint(out, label.part);
    put_varint(out, label.events);
    put_varint(out, label.quiet_before);
    put_varint(out, (label.is_step ? 1U : 0U) + (label.ends_window ? 2U : 0U) +
                        (label.ends_run ? 4U : 0U));
    return out;
}

EventsLabel decode_label(std::string_view bytes) {
    ByteReader in(bytes);
    EventsLabel label;
    label.window = in.varint();
    label.part = in.varint_up_to(any_u32, "a part");
    label.events = in.varint_up_to(max_events, "the number of events");
    label.quiet_before = in.varint_up_to(any_u32, "the number of quiet windows");
    const auto flags = in.varint();
    label.is_step = (flags & 1U) != 0;
    label.ends_window = (flags & 2U) != 0;
    label.ends_run = (flags & 4U) != 0;
    if (label.window > max_time_ns || label.quiet_before > label.window) {
        throw Malformed("a window's number is out of range");
    }
    return label;
}

}  // namespace foamscope::format
