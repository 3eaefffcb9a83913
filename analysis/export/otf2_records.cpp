#include "analysis/export/otf2_records.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "analysis/scopes.h"

namespace foamscope::analysis::otf2 {
namespace {

using format::Role;
using Kind = Record::Kind;

struct CollectiveName {
    std::string_view ending;
    OTF2_CollectiveOp operation;
    OTF2_RegionRole role;
};

// By the end of a call's name, which its non-blocking and neighbourhood forms share. The first
// that fits counts.
constexpr std::array<CollectiveName, 19> collective_names{{
    {"barrier", OTF2_COLLECTIVE_OP_BARRIER, OTF2_REGION_ROLE_BARRIER},
    {"bcast", OTF2_COLLECTIVE_OP_BCAST, OTF2_REGION_ROLE_COLL_ONE2ALL},
    {"allgather", OTF2_COLLECTIVE_OP_ALLGATHER, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"allgatherv", OTF2_COLLECTIVE_OP_ALLGATHERV, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"gather", OTF2_COLLECTIVE_OP_GATHER, OTF2_REGION_ROLE_COLL_ALL2ONE},
    {"gatherv", OTF2_COLLECTIVE_OP_GATHERV, OTF2_REGION_ROLE_COLL_ALL2ONE},
    {"reduce_scatter", OTF2_COLLECTIVE_OP_REDUCE_SCATTER, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"scatter_block", OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"scatter", OTF2_COLLECTIVE_OP_SCATTER, OTF2_REGION_ROLE_COLL_ONE2ALL},
    {"scatterv", OTF2_COLLECTIVE_OP_SCATTERV, OTF2_REGION_ROLE_COLL_ONE2ALL},
    {"alltoall", OTF2_COLLECTIVE_OP_ALLTOALL, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"alltoallv", OTF2_COLLECTIVE_OP_ALLTOALLV, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"alltoallw", OTF2_COLLECTIVE_OP_ALLTOALLW, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"allreduce", OTF2_COLLECTIVE_OP_ALLREDUCE, OTF2_REGION_ROLE_COLL_ALL2ALL},
    {"reduce", OTF2_COLLECTIVE_OP_REDUCE, OTF2_REGION_ROLE_COLL_ALL2ONE},
    {"exscan", OTF2_COLLECTIVE_OP_EXSCAN, OTF2_REGION_ROLE_COLL_OTHER},
    {"scan", OTF2_COLLECTIVE_OP_SCAN, OTF2_REGION_ROLE_COLL_OTHER},
    {"finalize", OTF2_COLLECTIVE_OP_DESTROY_HANDLE, OTF2_REGION_ROLE_COLL_OTHER},
    {"comm_free", OTF2_COLLECTIVE_OP_DESTROY_HANDLE, OTF2_REGION_ROLE_COLL_OTHER},
}};

// For any other call: if it is collective, it makes a communicator.
CollectiveName kind_of_call(std::string name) {
    std::ranges::transform(name, name.begin(),
                           [](unsigned char letter) { return std::tolower(letter); });
    for (const auto& known : collective_names) {
        if (name.ends_with(known.ending)) {
            return known;
        }
    }
    const bool is_message =
        name.find("send") != std::string::npos || name.find("recv") != std::string::npos;
    const OTF2_RegionRole role =
        is_message ? OTF2_REGION_ROLE_POINT2POINT : OTF2_REGION_ROLE_FUNCTION;
    return {"", OTF2_COLLECTIVE_OP_CREATE_HANDLE, role};
}

}  // namespace

void Translator::begin(const ExportedEpisode& part) {
    part_ = &part;
    const auto& episode = part.episode;
    std::vector<OTF2_CollectiveOp> operations(episode.names.size());
    std::ranges::transform(episode.names, operations.begin(),
                           [](const auto& name) { return kind_of_call(name).operation; });
    collectives_.assign(episode.collectives.size(), {});
    for (const auto* lane : part.lanes) {
        for (const auto& call : lane->calls) {
            for (const auto& operation : lane->operations_of(call)) {
                if (!is_collective(operation.role) || !operation.starts ||
                    operation.meeting >= collectives_.size()) {
                    continue;
                }
                auto& collective = collectives_[operation.meeting];
                collective.operation = operations[call.name];
                if (operation.role == Role::source || operation.role == Role::sink) {
                    collective.root = lane->rank;
                }
            }
        }
    }
}

// The library refuses a time that is earlier than the one before.
void Translator::add(Record record, std::int64_t time_ns) {
    const auto since_origin_ns = std::max<std::int64_t>(time_ns - part_->origin_ns, 0);
    record.time_ns = now_ns_ = std::max(now_ns_, static_cast<std::uint64_t>(since_origin_ns));
    records_.push_back(record);
}

std::uint32_t Translator::region_of(const Slice& slice) {
    const bool is_call = slice.call != nullptr;
    std::string name = "step";
    if (is_call) {
        name = part_->episode.names[slice.call->name];
    } else if (!slice.step) {
        name = scope_label(profile_, slice.scope);
    }
    auto& regions = definitions_.regions;
    const auto [entry, is_new] =
        regions_.try_emplace({is_call, name}, static_cast<std::uint32_t>(regions.size()));
    if (is_new) {
        regions.push_back(is_call ? Region{name, kind_of_call(name).role, OTF2_PARADIGM_MPI}
                                  : Region{name});
    }
    return entry->second;
}

std::uint32_t Translator::communicator_of(const trace::Operation& operation, std::uint32_t rank) {
    const auto next = static_cast<std::uint32_t>(communicators_.size());
    const auto reference =
        communicators_.try_emplace(part_->episode.links[operation.link].communicator, next)
            .first->second;
    definitions_.communicators.resize(communicators_.size());
    definitions_.communicators[reference].insert(rank);
    return reference;
}

void Translator::add_message(const trace::Lane& lane, const trace::Operation& operation,
                             bool at_end, std::int64_t time_ns) {
    const auto& episode = part_->episode;
    const bool sends = operation.role == Role::sender;
    const auto partner =
        sends ? part_->arrivals[operation.meeting] : episode.messages[operation.meeting].send;
    Record record{.subject = episode.lanes[partner.lane].rank,
                  .communicator = communicator_of(operation, lane.rank),
                  .tag = episode.links[operation.link].tag,
                  .value = operation.bytes};
    const std::pair key(operation.role, operation.meeting);
    if (!at_end && !operation.finishes) {
        record.kind = sends ? Kind::isend : Kind::irecv_request;
        record.request = ++request_count_;
        requests_[key] = records_.size();
    } else if (const auto request = requests_.extract(key)) {
        record.kind = sends ? Kind::isend_complete : Kind::irecv;
        record.request = records_[request.mapped()].request;
    } else if (sends != at_end) {
        // A blocking send is recorded when it begins, and a blocking receive when it ends.
        record.kind = sends ? Kind::send : Kind::receive;
    } else {
        return;
    }
    add(record, time_ns);
}

void Translator::add_collective(const trace::Lane& lane, const trace::Operation& operation,
                                bool at_end, std::int64_t time_ns) {
    const auto& collective = collectives_[operation.meeting];
    Record record{.collective = collective.operation,
                  .subject = collective.root,
                  .communicator = communicator_of(operation, lane.rank),
                  .value = operation.bytes};
    const std::pair key(Role::all_to_all, operation.meeting);
    if (operation.starts && operation.finishes) {
        record.kind = at_end ? Kind::collective_end : Kind::collective_begin;
    } else if (!at_end) {
        record.kind = Kind::collective_request;
        record.request = ++request_count_;
        requests_[key] = records_.size();
    } else if (const auto request = requests_.extract(key)) {
        record.kind = Kind::collective_complete;
        record.request = records_[request.mapped()].request;
    } else {
        return;
    }
    add(record, time_ns);
}

void Translator::add_operations(const trace::Lane& lane, const Slice& slice, bool at_end) {
    if (slice.call == nullptr) {
        return;
    }
    const auto time_ns = at_end ? slice.end_ns : slice.begin_ns;
    for (const auto& operation : lane.operations_of(*slice.call)) {
        if (!(at_end ? operation.finishes : operation.starts)) {
            continue;
        }
        if (part_->is_delivered(operation)) {
            add_message(lane, operation, at_end, time_ns);
        } else if (is_collective(operation.role) && operation.meeting < collectives_.size()) {
            add_collective(lane, operation, at_end, time_ns);
        }
    }
}

std::vector<Record> Translator::records_of(const trace::Lane& lane) {
    records_.clear();
    requests_.clear();
    now_ns_ = latest_ns_[lane.rank];
    std::vector<std::pair<Slice, std::uint32_t>> open;
    const auto leave_down_to = [&](std::size_t depth) {
        for (; open.size() > depth; open.pop_back()) {
            const auto& [slice, region] = open.back();
            add_operations(lane, slice, true);
            add({.kind = Kind::leave, .subject = region}, slice.end_ns);
        }
    };

    add({.kind = Kind::trace_on}, lane.begin_ns);
    for (const auto& slice : slices_of(profile_, part_->episode, lane)) {
        leave_down_to(slice.depth);
        open.emplace_back(slice, region_of(slice));
        add({.kind = Kind::enter, .subject = open.back().second}, slice.begin_ns);
        if (slice.step) {
            add({.kind = Kind::step, .value = static_cast<std::uint64_t>(*slice.step)},
                slice.begin_ns);
        }
        add_operations(lane, slice, false);
    }
    leave_down_to(0);
    add({.kind = Kind::trace_off}, lane.end_ns);
    // Open MPI gives all sends that complete at once the same request, so only one of them is seen
    // to end. A reader would wait for the others for ever.
    for (const auto& [key, index] : requests_) {
        if (records_[index].kind == Kind::isend) {
            records_[index].kind = Kind::send;
        }
    }

    latest_ns_[lane.rank] = now_ns_;
    definitions_.end_ns = std::max(definitions_.end_ns, now_ns_);
    definitions_.records[lane.rank] += records_.size();
    definitions_.communicators.front().insert(lane.rank);
    return std::move(records_);
}

}  // namespace foamscope::analysis::otf2
