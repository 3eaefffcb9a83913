// The panel's lower half: a tab for each figure, with its choice of layer, legend and note.
#pragma once

#include <QTabWidget>
#include <vector>

#include "viz/panel/content.h"

namespace foamscope::panel {

class ChartTabs : public QTabWidget {
public:
    explicit ChartTabs(const OnClick& on_click);

    /// An empty `content` lets go of the last one.
    void present(const SharedContent& content, Role role);
    void mark(const Place& marked);

private:
    class Page;
    std::vector<Page*> pages_;
};

}  // namespace foamscope::panel
