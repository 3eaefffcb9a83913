// An OTF2 archive that is being written. Any error of the library is thrown.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "analysis/export/otf2_records.h"

namespace foamscope::analysis::otf2 {

inline constexpr const char* archive_name = "traces";

class Archive {
public:
    Archive(std::filesystem::path directory, const Profile& profile,
            const Definitions& definitions);

    /// Once for each rank. `next` gives its records a part at a time, and then none.
    void add_rank(std::uint32_t rank, const std::function<std::vector<Record>()>& next);

    void finish();

private:
    template <typename Handle>
    Handle* checked(Handle* handle) const;
    void check(OTF2_ErrorCode code) const;

    OTF2_ErrorCode write(OTF2_EvtWriter* writer, const Record& record) const;
    OTF2_StringRef string(const std::string& text);
    void define_system();
    void define_communicators();

    std::filesystem::path directory_;
    const Profile& profile_;
    const Definitions& definitions_;
    /// Records name a rank by its place among the exported ones.
    std::map<std::uint32_t, std::uint32_t> positions_;
    std::unique_ptr<OTF2_Archive, decltype(&OTF2_Archive_Close)> archive_{nullptr,
                                                                          OTF2_Archive_Close};
    OTF2_GlobalDefWriter* global_ = nullptr;
    std::map<std::string, OTF2_StringRef> strings_;
};

}  // namespace foamscope::analysis::otf2
