// Whether a trial counts: it is held against the baseline's run of the same window.
#pragma once

#include "tune/fields.h"
#include "tune/trial.h"

namespace foamscope::tune {

struct Disagreement {
    std::string field;
    double difference = 0;  ///< See field_difference().
};

/// "0.012%", "37%".
std::string percentage(double share);

struct Ruling {
    std::optional<std::string> fault;  ///< Why it does not count.
    std::optional<Disagreement> worst = {};
};

/// The checks that need no fields.
std::optional<std::string> fault_of(const Subject& subject, const Window& window,
                                    const Trial& trial, const Trial& baseline);

class Judge {
public:
    /// `baseline` is the last trial in the subject's workspace. The subject must outlive this.
    /// Throws Failure if a transient case has written no fields.
    Judge(const Subject& subject, const Window& window, Trial baseline, double bound);

    /// `trial` is the last one in the workspace. Throws as run_tool().
    Ruling rule_on(const Trial& trial, const std::shared_ptr<Workspace>& workspace,
                   double deadline_s);

    /// Of the baseline's cells. Throws as run_tool().
    const std::map<std::string, Centres>& centres(double deadline_s);

    /// Whether the number of cells changed during the baseline's trial.
    [[nodiscard]] bool saw_mesh_change() const { return saw_mesh_change_; }

private:
    using Partners = std::map<std::string, std::vector<std::uint32_t>>;

    [[nodiscard]] FieldSource results_in(const Workspace& workspace,
                                         const std::string& region) const;
    Partners& partners_in(const std::shared_ptr<Workspace>& workspace, double deadline_s);

    const Subject& subject_;
    Window window_;
    Trial baseline_;
    double bound_;
    bool saw_mesh_change_ = false;
    std::map<std::string, std::map<std::string, Field>> fields_;  ///< By region and name.
    std::map<std::string, Centres> centres_;
    std::map<std::weak_ptr<Workspace>, Partners, std::owner_less<>> partners_;
};

}  // namespace foamscope::tune
