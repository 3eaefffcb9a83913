#include "analysis/export/perfetto.h"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>
#include <set>

#include "analysis/export/slices.h"
#include "analysis/render/words.h"
#include "analysis/scopes.h"

namespace foamscope::analysis {
namespace {

// Printable text has no control character and no broken UTF-8, so two escapes are enough.
std::string json_string(std::string_view text) {
    std::string json = "\"";
    for (const char letter : printable(text)) {
        json.append(letter == '"' || letter == '\\' ? 1 : 0, '\\').push_back(letter);
    }
    return json + '"';
}

// From whole nanoseconds, so that no rounding pushes a slice out of its parent.
std::string microseconds(std::int64_t ns) {
    return fmt::format("{}{}.{:03}", ns < 0 ? "-" : "", std::abs(ns / 1000), std::abs(ns % 1000));
}

class Writer {
public:
    Writer(const Profile& profile, std::ostream& out) : profile_(profile), out_(out) {}

    void add(const ExportedEpisode& part) {
        origin_ns_ = part.origin_ns;
        for (const auto* lane : part.lanes) {
            begin_lane(lane->rank);
            for (const auto& slice : slices_of(profile_, part.episode, *lane)) {
                if (slice.call != nullptr) {
                    add_call(part, *lane, slice);
                } else if (slice.step) {
                    add_slice(fmt::format("step {}", *slice.step), "step", slice);
                } else if (slice.scope < profile_.scopes.size()) {
                    add_slice(scope_label(profile_, slice.scope),
                              name_of(profile_.scopes[slice.scope].scope.kind), slice);
                }
            }
        }
    }

private:
    void add_event(std::string_view fields) {
        out_ << separator_ << '{' << track_ << ',' << fields << '}';
        separator_ = ",\n";
    }

    // Each rank is a process, numbered from 1: Perfetto takes process 0 for the kernel's idle task.
    void begin_lane(std::uint32_t rank) {
        track_ = fmt::format(R"("pid":{0},"tid":{0})", std::uint64_t{rank} + 1);
        if (!named_.insert(rank).second) {
            return;
        }
        const auto name = fmt::format("rank {}", rank);
        add_event(fmt::format(R"("ph":"M","name":"process_name","args":{{"name":{}}})",
                              json_string(name + " on " + host_of(profile_, rank))));
        add_event(fmt::format(R"("ph":"M","name":"thread_name","args":{{"name":"{}"}})", name));
        add_event(fmt::format(R"("ph":"M","name":"process_sort_index","args":{{"sort_index":{}}})",
                              rank));
    }

    void add_slice(std::string_view name, std::string_view category, const Slice& slice,
                   const std::string& arguments = "") {
        add_event(fmt::format(
            R"("ph":"X","name":{},"cat":"{}","ts":{},"dur":{}{})", json_string(name), category,
            microseconds(slice.begin_ns - origin_ns_), microseconds(slice.end_ns - slice.begin_ns),
            arguments.empty() ? "" : ",\"args\":{" + arguments + "}"));
    }

    void add_call(const ExportedEpisode& part, const trace::Lane& lane, const Slice& slice) {
        const auto& episode = part.episode;
        const auto& call = *slice.call;
        add_slice(episode.names[call.name], "mpi", slice);
        if (call.wait_ns > 0 && call.cause.is_known()) {
            const auto culprit = episode.lanes[call.cause.lane].rank;
            const auto& cause = episode.at(call.cause);
            add_slice(fmt::format("waiting for rank {}", culprit), "wait",
                      {slice.begin_ns, std::min(slice.begin_ns + call.wait_ns, slice.end_ns)},
                      fmt::format(R"("kind":"{}","culprit":{},"its_call":{},"its_scope":{})",
                                  name_of(call.wait_kind), culprit,
                                  json_string(episode.names[cause.name]),
                                  json_string(path_of(profile_, cause.scope))));
        }
        for (const auto& operation : lane.operations_of(call)) {
            const bool sends = operation.role == format::Role::sender;
            if (part.is_delivered(operation) && (sends ? operation.starts : operation.finishes)) {
                add_flow_end(part, operation, slice);
            }
        }
    }

    // A viewer ties each end to the slice around its time, so the arrival is just inside its call.
    void add_flow_end(const ExportedEpisode& part, const trace::Operation& operation,
                      const Slice& slice) {
        const bool sends = operation.role == format::Role::sender;
        const auto time_ns = sends ? slice.begin_ns : std::max(slice.begin_ns, slice.end_ns - 1);
        add_event(fmt::format(
            R"("ph":{},"name":"message","cat":"message","id":{},"ts":{},"args":{{"bytes":{},"tag":{}}})",
            sends ? R"("s")" : R"("f","bp":"e")", part.messages_before + operation.meeting + 1,
            microseconds(time_ns - origin_ns_), operation.bytes,
            part.episode.links[operation.link].tag));
    }

    const Profile& profile_;
    std::ostream& out_;
    std::string_view separator_ = "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n";
    std::string track_;
    std::int64_t origin_ns_ = 0;
    std::set<std::uint32_t> named_;
};

}  // namespace

void write_perfetto(Profile& profile, std::ostream& out, const Progress& progress) {
    Writer writer(profile, out);
    export_episodes(profile, progress, [&](const auto& part) { writer.add(part); });
    out << "\n]}\n";
}

}  // namespace foamscope::analysis
