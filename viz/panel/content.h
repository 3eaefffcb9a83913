// What the panel shows, and what a click in it asks for.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>

#include "analysis/html/charts.h"
#include "analysis/view/run.h"

namespace foamscope::panel {

using analysis::Role;
using Ranks = std::set<std::uint32_t>;

struct Content {
    std::shared_ptr<const analysis::view::Run> run;
    analysis::html::Charts charts;  ///< Those of the HTML page.
};

using SharedContent = std::shared_ptr<const Content>;

/// Some ranks and a step: those that are marked, or those that were clicked.
struct Place {
    std::optional<Ranks> ranks;
    std::optional<std::size_t> step;  ///< An index into Profile::series.
};

using OnClick = std::function<void(const Place&)>;

}  // namespace foamscope::panel
