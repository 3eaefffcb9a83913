// The traces in OTF2's terms, before its library sees them.
#pragma once

#include <otf2/otf2.h>

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "analysis/export/slices.h"

namespace foamscope::analysis::otf2 {

struct Record {
    enum class Kind : std::uint8_t {
        trace_on,
        trace_off,
        enter,
        leave,
        step,
        send,
        isend,
        isend_complete,
        receive,
        irecv_request,
        irecv,
        collective_begin,
        collective_end,
        collective_request,
        collective_complete,
    };

    Kind kind{};
    OTF2_CollectiveOp collective = 0;
    std::uint32_t subject = 0;  ///< A region, or the rank of a partner or root.
    std::uint32_t communicator = 0;
    std::uint32_t tag = 0;
    std::uint64_t time_ns = 0;
    std::uint64_t value = 0;  ///< Bytes, or a step's number.
    std::uint64_t request = 0;
};

struct Region {
    std::string name;
    OTF2_RegionRole role = OTF2_REGION_ROLE_CODE;
    OTF2_Paradigm paradigm = OTF2_PARADIGM_USER;
};

/// What the records refer to. Each list's indices are OTF2's references.
struct Definitions {
    std::vector<Region> regions;
    /// The ranks that were seen to use each. The first is MPI_COMM_WORLD.
    std::vector<std::set<std::uint32_t>> communicators{1};
    std::map<std::uint32_t, std::uint64_t> records;  ///< How many, by rank.
    std::uint64_t end_ns = 0;
};

class Translator {
public:
    explicit Translator(const Profile& profile) : profile_(profile) {}

    void begin(const ExportedEpisode& part);

    /// In order of time, for a lane of the episode that was begun last.
    std::vector<Record> records_of(const trace::Lane& lane);

    [[nodiscard]] const Definitions& definitions() const { return definitions_; }

private:
    /// The same on all of a collective's members.
    struct Collective {
        OTF2_CollectiveOp operation = OTF2_COLLECTIVE_OP_BARRIER;
        std::uint32_t root = OTF2_COLLECTIVE_ROOT_NONE;
    };

    void add(Record record, std::int64_t time_ns);
    std::uint32_t region_of(const Slice& slice);
    std::uint32_t communicator_of(const trace::Operation& operation, std::uint32_t rank);
    void add_message(const trace::Lane& lane, const trace::Operation& operation, bool at_end,
                     std::int64_t time_ns);
    void add_collective(const trace::Lane& lane, const trace::Operation& operation, bool at_end,
                        std::int64_t time_ns);
    void add_operations(const trace::Lane& lane, const Slice& slice, bool at_end);

    const Profile& profile_;
    const ExportedEpisode* part_ = nullptr;
    Definitions definitions_;
    std::map<std::pair<bool, std::string>, std::uint32_t> regions_;  ///< By is-call and name.
    std::map<std::uint32_t, std::uint32_t> communicators_{{0, 0}};
    std::map<std::uint32_t, std::uint64_t> latest_ns_;  ///< By rank.
    std::vector<Collective> collectives_;

    std::vector<Record> records_;
    std::uint64_t now_ns_ = 0;
    /// The records that began the open requests, by meeting.
    std::map<std::pair<format::Role, std::uint32_t>, std::size_t> requests_;
    std::uint64_t request_count_ = 0;
};

}  // namespace foamscope::analysis::otf2
