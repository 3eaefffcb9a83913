// Runs programs for the checks, under a time limit and in a folder that goes with this object. What
// several checks ask for is run once.
#pragma once

#include <map>

#include "analysis/profile.h"
#include "cli/doctor/doctor.h"
#include "cli/doctor/paths.h"
#include "tune/process.h"
#include "tune/workspace.h"

namespace foamscope::doctor {

using tune::Words;

inline constexpr const char* monitor_entry = "foamScope { type foamScope; libs (foamScope); }";
/// What a rank prints if its host does not have the trial's folder.
inline constexpr const char* folder_is_unseen = "foamscope-doctor: no folder";

struct Trial {
    tune::Ended ended;
    double limit_s = 0;
    std::optional<analysis::Profile> capture = {};
    std::vector<fs::path> libraries = {};  ///< That a solver loaded on this host.

    [[nodiscard]] bool succeeded() const { return ended.ending == tune::Ending::done; }
    [[nodiscard]] bool says(std::string_view text) const;
    /// The rest of the first line that has `text`, without blanks at its ends.
    [[nodiscard]] std::optional<std::string> after(std::string_view text) const;
    /// 0 if there is none.
    [[nodiscard]] long number_after(std::string_view text) const;
    [[nodiscard]] std::optional<std::string> line_below(std::string_view text) const;
    /// Why it did not succeed, in a line without a full stop.
    [[nodiscard]] std::string failure() const;
    /// The first of `libraries` whose name begins so.
    [[nodiscard]] std::optional<fs::path> library(std::string_view name) const;
    [[nodiscard]] std::size_t recorded_steps() const {
        return capture ? capture->series.size() : 0;
    }
    /// What the function object or `foamscope run` warned of.
    [[nodiscard]] std::optional<std::string> warning() const;
};

class Trials {
public:
    /// Throws std::runtime_error for a bad launcher or scratch folder.
    explicit Trials(const Options& options);
    ~Trials();

    [[nodiscard]] const Options& options() const { return options_; }
    [[nodiscard]] const fs::path& folder() const { return scratch_.path(); }
    /// With its flags for two ranks; empty if there is none.
    [[nodiscard]] const Words& launcher() const { return launcher_; }
    /// After one launch has hung, there should be no other.
    [[nodiscard]] bool has_hung() const { return has_hung_; }

    const Trial& run(const Words& words);
    /// foamscope-probe, with no launcher.
    const Trial& probe(Words arguments);

    /// The tiny case. The solver must be on PATH.
    const Trial& solve(const std::string& functions);
    /// The same with no function object, under `foamscope run`.
    const Trial& solve_under_run();
    /// The same on two ranks, with the monitor if that works in serial.
    const Trial& solve_in_parallel();
    /// foamscope-probe on two ranks, under `foamscope run` with these flags.
    const Trial& record_ranks(const Words& flags);

private:
    const Trial& once(const Words& key, const std::function<Trial(const fs::path&)>& make);
    [[nodiscard]] Trial run_in(const fs::path& folder, const Words& words) const;
    Trial launch_in(const fs::path& folder, const Words& program);

    Options options_;
    Words launcher_;
    tune::Workspace scratch_;
    std::map<Words, Trial> done_;
    unsigned folders_ = 0;
    bool has_hung_ = false;
};

}  // namespace foamscope::doctor
