// One capture, followed as it grows.
#pragma once

#include <map>
#include <vector>

#include "analysis/live/file_tail.h"
#include "analysis/live/level_feed.h"
#include "analysis/live/recent_steps.h"
#include "analysis/live/status.h"
#include "analysis/profile_builder.h"
#include "format/location.h"

namespace foamscope::analysis::live {

class LiveRun {
public:
    explicit LiveRun(const format::CaptureFiles& capture);

    /// Reads what is new in `files`, at this Unix time. After `lost`, the run is of no more use.
    FileTail::Change read(const std::vector<std::filesystem::path>& files, double now_s);

    /// As of the last read, without findings or events. It takes no longer as the run goes on.
    [[nodiscard]] Status status(double now_s) const;

    /// All that has been summed. This does take longer.
    [[nodiscard]] Profile snapshot() const;

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] std::optional<std::uint64_t> run_id() const { return run_id_; }

private:
    void take(format::Block&& block);
    void sum(const format::Block& block);
    [[nodiscard]] State state_at(double now_s) const;
    [[nodiscard]] std::vector<std::string> problems(bool is_final) const;

    std::filesystem::path path_;
    std::optional<std::uint64_t> run_id_;
    RecentSteps recent_;
    ProfileBuilder builder_;
    LevelFeed feed_;
    std::vector<FileTail> tails_;
    std::map<std::uint32_t, State> endings_;  ///< By rank.
    std::optional<double> grown_s_;
    std::uint64_t refused_blocks_ = 0;
};

}  // namespace foamscope::analysis::live
