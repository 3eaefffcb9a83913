// The page around any report: its style, scripts and tabs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/render/document.h"

namespace foamscope::analysis::html {

struct Tab {
    std::string_view id;
    std::string_view title;
    document::Document report;
    std::size_t lead = 0;  ///< How many of its parts come before the charts in a narrow window.
    std::string figures;   ///< Markup.
};

/// `open` is a tab's id, and `charts` the JSON that the figures are drawn from, which must hold no
/// '<'. Throws std::runtime_error if Chart.js was missing from the build.
std::string framed(std::string_view title, const std::vector<Tab>& tabs, std::string_view open,
                   const std::string& charts);

}  // namespace foamscope::analysis::html
