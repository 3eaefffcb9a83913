// The panel's upper half: one role's report, as `foamscope report` words it.
#pragma once

#include <QScrollArea>

#include "viz/panel/content.h"

namespace foamscope::panel {

class ReportView : public QScrollArea {
public:
    explicit ReportView(OnClick on_click);

    /// Keeps the place in the report, unless the role changes. `content` may be empty.
    void present(const SharedContent& content, Role role);

private:
    OnClick on_click_;
    Role role_ = Role::engineer;
    bool is_full_ = false;
    std::set<std::string> opened_;  ///< The findings whose evidence the user has asked for.
};

}  // namespace foamscope::panel
