// The graph as ParaView draws it: a ball for each rank, and then a tube for each link.
#pragma once

#include <vtkSmartPointer.h>

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/view/run.h"

class vtkPolyData;

namespace foamscope::viz {

enum class LinkChoice : std::uint8_t { all, within_hosts, between_hosts };

struct DrawingStyle {
    bool is_by_wait = false;
    LinkChoice links = LinkChoice::all;
    std::size_t link_limit = 0;
    double scale = 1;

    bool operator==(const DrawingStyle&) const = default;
};

/// The shapes are made once, as only the ranks' figures change with time.
class Drawing {
public:
    Drawing(const analysis::view::Run& run, const DrawingStyle& style);

    /// Each cell gets its row of `ranks` or of the links. In a column of the other table, it has
    /// NaN, -1 or no text.
    void fill(const analysis::view::Table& ranks, vtkPolyData& output) const;

    [[nodiscard]] const DrawingStyle& style() const { return style_; }
    /// Sentences on which links are drawn.
    [[nodiscard]] const analysis::view::Texts& notes() const { return notes_; }

private:
    DrawingStyle style_;
    std::size_t rank_count_;
    analysis::view::Table links_;  ///< Those that are drawn.
    analysis::view::Texts notes_;
    vtkSmartPointer<vtkPolyData> surface_;
};

}  // namespace foamscope::viz
