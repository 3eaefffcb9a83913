#include "analysis/export/otf2_archive.h"

#include <fmt/core.h>

#include "analysis/export/new_files.h"
#include "analysis/render/words.h"

namespace foamscope::analysis::otf2 {
namespace {

constexpr OTF2_ParameterRef step_parameter = 0;

// The library would print each error, and passes some on as a vaguer one or not at all.
thread_local OTF2_ErrorCode first_error = OTF2_SUCCESS;

OTF2_ErrorCode note_error(void*, const char*, std::uint64_t, const char*, OTF2_ErrorCode code,
                          const char*, va_list) {
    if (first_error == OTF2_SUCCESS && code > OTF2_SUCCESS) {
        first_error = code;
    }
    return code;
}

OTF2_FlushType always_flush(void*, OTF2_FileType, OTF2_LocationRef, void*, bool) {
    return OTF2_FLUSH;
}

constexpr OTF2_FlushCallbacks flush_callbacks{always_flush, nullptr};

}  // namespace

void Archive::check(OTF2_ErrorCode code) const {
    if (code != OTF2_SUCCESS || first_error != OTF2_SUCCESS) {
        cannot_write(directory_,
                     OTF2_Error_GetDescription(first_error != OTF2_SUCCESS ? first_error : code));
    }
}

template <typename Handle>
Handle* Archive::checked(Handle* handle) const {
    check(handle == nullptr ? OTF2_ERROR_INVALID : OTF2_SUCCESS);
    return handle;
}

Archive::Archive(std::filesystem::path directory, const Profile& profile,
                 const Definitions& definitions)
    : directory_(std::move(directory)), profile_(profile), definitions_(definitions) {
    for (const auto& [rank, records] : definitions.records) {
        positions_.emplace(rank, positions_.size());
    }
    first_error = OTF2_SUCCESS;
    OTF2_Error_RegisterCallback(note_error, nullptr);
    // A reader holds a chunk of each size for each rank, so these are small. One definition lists
    // all ranks, and has to fit.
    const auto definition_chunk =
        std::max<std::uint64_t>(OTF2_CHUNK_SIZE_MIN, 10 * (positions_.size() + 100));
    archive_.reset(checked(OTF2_Archive_Open(directory_.c_str(), archive_name, OTF2_FILEMODE_WRITE,
                                             OTF2_CHUNK_SIZE_MIN, definition_chunk,
                                             OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE)));
    check(OTF2_Archive_SetFlushCallbacks(archive_.get(), &flush_callbacks, nullptr));
    check(OTF2_Archive_SetSerialCollectiveCallbacks(archive_.get()));
    check(OTF2_Archive_SetCreator(archive_.get(), "foamscope " FOAMSCOPE_VERSION));
    check(OTF2_Archive_OpenEvtFiles(archive_.get()));
    check(OTF2_Archive_OpenDefFiles(archive_.get()));
}

OTF2_ErrorCode Archive::write(OTF2_EvtWriter* writer, const Record& record) const {
    using enum Record::Kind;
    const auto [kind, operation, subject, comm, tag, time, value, request] = record;
    const auto found = positions_.find(subject);
    const auto rank = found == positions_.end() ? OTF2_COLLECTIVE_ROOT_NONE : found->second;
    switch (kind) {
    case trace_on:
        return OTF2_EvtWriter_MeasurementOnOff(writer, nullptr, time, OTF2_MEASUREMENT_ON);
    case trace_off:
        return OTF2_EvtWriter_MeasurementOnOff(writer, nullptr, time, OTF2_MEASUREMENT_OFF);
    case enter:
        return OTF2_EvtWriter_Enter(writer, nullptr, time, subject);
    case leave:
        return OTF2_EvtWriter_Leave(writer, nullptr, time, subject);
    case step:
        return OTF2_EvtWriter_ParameterInt(writer, nullptr, time, step_parameter,
                                           static_cast<std::int64_t>(value));
    case send:
        return OTF2_EvtWriter_MpiSend(writer, nullptr, time, rank, comm, tag, value);
    case isend:
        return OTF2_EvtWriter_MpiIsend(writer, nullptr, time, rank, comm, tag, value, request);
    case isend_complete:
        return OTF2_EvtWriter_MpiIsendComplete(writer, nullptr, time, request);
    case receive:
        return OTF2_EvtWriter_MpiRecv(writer, nullptr, time, rank, comm, tag, value);
    case irecv_request:
        return OTF2_EvtWriter_MpiIrecvRequest(writer, nullptr, time, request);
    case irecv:
        return OTF2_EvtWriter_MpiIrecv(writer, nullptr, time, rank, comm, tag, value, request);
    case collective_begin:
        return OTF2_EvtWriter_MpiCollectiveBegin(writer, nullptr, time);
    case collective_end:
        return OTF2_EvtWriter_MpiCollectiveEnd(writer, nullptr, time, operation, comm, rank, value,
                                               value);
    case collective_request:
        return OTF2_EvtWriter_NonBlockingCollectiveRequest(writer, nullptr, time, request);
    case collective_complete:
        return OTF2_EvtWriter_NonBlockingCollectiveComplete(writer, nullptr, time, operation, comm,
                                                            rank, value, value, request);
    }
    return OTF2_ERROR_INVALID;
}

void Archive::add_rank(std::uint32_t rank, const std::function<std::vector<Record>()>& next) {
    auto* writer = checked(OTF2_Archive_GetEvtWriter(archive_.get(), rank));
    for (auto records = next(); !records.empty(); records = next()) {
        for (const auto& record : records) {
            check(write(writer, record));
        }
    }
    check(OTF2_Archive_CloseEvtWriter(archive_.get(), writer));
    // Readers look for each rank's own definitions, even if there are none.
    check(OTF2_Archive_CloseDefWriter(archive_.get(),
                                      checked(OTF2_Archive_GetDefWriter(archive_.get(), rank))));
}

OTF2_StringRef Archive::string(const std::string& text) {
    constexpr std::size_t longest = 4096;  // A definition has to fit in a chunk.
    const auto [entry, is_new] = strings_.try_emplace(printable(text.substr(0, longest)),
                                                      static_cast<OTF2_StringRef>(strings_.size()));
    if (is_new) {
        check(OTF2_GlobalDefWriter_WriteString(global_, entry->second, entry->first.c_str()));
    }
    return entry->second;
}

void Archive::define_system() {
    check(OTF2_GlobalDefWriter_WriteSystemTreeNode(global_, 0, string("machine"), string("machine"),
                                                   OTF2_UNDEFINED_SYSTEM_TREE_NODE));
    std::map<std::string, OTF2_SystemTreeNodeRef> hosts;
    for (const auto& [rank, position] : positions_) {
        const auto [host, is_new] = hosts.try_emplace(
            host_of(profile_, rank), static_cast<OTF2_SystemTreeNodeRef>(hosts.size() + 1));
        if (is_new) {
            check(OTF2_GlobalDefWriter_WriteSystemTreeNode(global_, host->second,
                                                           string(host->first), string("node"), 0));
        }
        const auto name = string(fmt::format("rank {}", rank));
        check(OTF2_GlobalDefWriter_WriteLocationGroup(global_, position, name,
                                                      OTF2_LOCATION_GROUP_TYPE_PROCESS,
                                                      host->second, OTF2_UNDEFINED_LOCATION_GROUP));
        check(OTF2_GlobalDefWriter_WriteLocation(global_, rank, name, OTF2_LOCATION_TYPE_CPU_THREAD,
                                                 definitions_.records.at(rank), position));
    }
}

// The traces know a partner's world rank, not its rank in the communicator: hence GLOBAL_MEMBERS.
void Archive::define_communicators() {
    const auto define_group = [&](OTF2_GroupRef group, OTF2_GroupType type, OTF2_GroupFlag flags,
                                  const std::vector<std::uint64_t>& members) {
        check(OTF2_GlobalDefWriter_WriteGroup(global_, group, string(""), type, OTF2_PARADIGM_MPI,
                                              flags, static_cast<std::uint32_t>(members.size()),
                                              members.data()));
    };
    const auto& world = definitions_.communicators.front();
    define_group(0, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_GROUP_FLAG_NONE,
                 {world.begin(), world.end()});
    OTF2_CommRef reference = 0;
    for (const auto& ranks : definitions_.communicators) {
        std::vector<std::uint64_t> members;
        members.reserve(ranks.size());
        for (const auto rank : ranks) {
            members.push_back(positions_.at(rank));
        }
        define_group(reference + 1, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_GROUP_FLAG_GLOBAL_MEMBERS,
                     members);
        const auto name =
            reference == 0 ? "MPI_COMM_WORLD" : fmt::format("communicator {}", reference);
        check(OTF2_GlobalDefWriter_WriteComm(global_, reference, string(name), reference + 1,
                                             OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
        ++reference;
    }
}

void Archive::finish() {
    check(OTF2_Archive_CloseEvtFiles(archive_.get()));
    check(OTF2_Archive_CloseDefFiles(archive_.get()));
    global_ = checked(OTF2_Archive_GetGlobalDefWriter(archive_.get()));
    check(OTF2_GlobalDefWriter_WriteClockProperties(
        global_, 1'000'000'000, 0, definitions_.end_ns + 1, OTF2_UNDEFINED_TIMESTAMP));
    check(OTF2_GlobalDefWriter_WriteParadigm(global_, OTF2_PARADIGM_MPI, string("MPI"),
                                             OTF2_PARADIGM_CLASS_PROCESS));
    check(OTF2_GlobalDefWriter_WriteParameter(global_, step_parameter, string("step"),
                                              OTF2_PARAMETER_TYPE_INT64));
    OTF2_RegionRef reference = 0;
    for (const auto& region : definitions_.regions) {
        const auto name = string(region.name);
        check(OTF2_GlobalDefWriter_WriteRegion(global_, reference++, name, name, string(""),
                                               region.role, region.paradigm, OTF2_REGION_FLAG_NONE,
                                               OTF2_UNDEFINED_STRING, 0, 0));
    }
    define_system();
    define_communicators();
    check(OTF2_Archive_Close(archive_.release()));
}

}  // namespace foamscope::analysis::otf2
