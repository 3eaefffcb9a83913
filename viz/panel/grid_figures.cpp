// The two figures that colour a grid: ranks by steps, and senders by receivers.
#include <QPainter>
#include <algorithm>
#include <cmath>
#include <map>

#include "viz/panel/figure.h"
#include "viz/panel/look.h"

namespace foamscope::panel {
namespace {

using analysis::html::Bins;
using analysis::html::Layer;

struct ColourScale {
    std::vector<QColor> ramp;
    double low = 0;
    double high = 1;
    bool is_logarithmic = false;

    [[nodiscard]] QColor at_share(double share) const {
        const auto last = ramp.size() - 1;
        const double position = (share > 0 ? std::min(share, 1.0) : 0) * static_cast<double>(last);
        const auto below = std::min(static_cast<std::size_t>(position), last - 1);
        return mixed(ramp[below], ramp[below + 1], position - static_cast<double>(below));
    }
    [[nodiscard]] QColor of(double value) const {
        return at_share(is_logarithmic ? std::log(value / low) / std::log(high / low)
                                       : (value - low) / (high - low));
    }
};

QString in_words(const Layer& layer, double value) {
    if (layer.unit == "seconds") {
        return text_of(analysis::duration(value));
    }
    if (layer.unit == "ratio") {
        return QString::number(value, 'f', 2) + " ×";
    }
    const auto whole = static_cast<std::uint64_t>(std::clamp(std::round(value), 0.0, 1e19));
    return text_of(layer.unit == "bytes" ? analysis::byte_size(whole) : analysis::count(whole));
}

// Where the bins begin on their axis, and where the last ends.
std::vector<double> edges_of(const Bins& bins) {
    std::vector<double> edges;
    for (auto number = bins.first; number <= bins.last; number += bins.size) {
        edges.push_back(static_cast<double>(number) - 0.5);
    }
    edges.push_back(static_cast<double>(bins.last) + 0.5);
    return edges;
}

std::int64_t number_at(const Bins& bins, double value) {
    return std::clamp<std::int64_t>(std::llround(value), bins.first, bins.last);
}

// The member of the bin whose value the cell shows.
std::int64_t shown_in(const Bins& bins, std::size_t bin, const std::vector<std::uint32_t>& offsets,
                      std::size_t cell) {
    return bins.first + static_cast<std::int64_t>(bin) * bins.size +
           (offsets.empty() ? 0 : offsets[cell]);
}

struct Grid {
    SharedContent content;
    const Layer* layer = nullptr;
    std::vector<double> row_edges;
    std::vector<double> column_edges;
    /// The cells that have a value, least first: of those that share a pixel, the highest shows.
    std::vector<std::size_t> order = {};
    ColourScale scale = {};
    QColor blank = mixed(paper(), ink(), 0.08);

    [[nodiscard]] std::size_t columns() const { return column_edges.size() - 1; }
    [[nodiscard]] double least() const { return layer->values[order.front()]; }
    [[nodiscard]] double most() const { return layer->values[order.back()]; }
    [[nodiscard]] bool has(std::size_t cell) const { return !std::isnan(layer->values[cell]); }
    [[nodiscard]] QString line_for(std::size_t cell) const {
        return text_of(layer->name) + ": " + in_words(*layer, layer->values[cell]);
    }
};

Grid grid_of(const SharedContent& content, const std::vector<Layer>& layers, const QString& name,
             const Bins& rows, std::vector<double> column_edges) {
    const auto found = std::ranges::find(layers, name.toStdString(), &Layer::name);
    Grid grid{content, found == layers.end() ? layers.data() : &*found, edges_of(rows),
              std::move(column_edges)};
    const auto& values = grid.layer->values;
    for (std::size_t cell = 0; cell < values.size(); ++cell) {
        if (grid.has(cell)) {
            grid.order.push_back(cell);
        }
    }
    std::ranges::sort(grid.order, {}, [&](std::size_t cell) { return values[cell]; });
    return grid;
}

// The highest level that any row holds for a while. One slow step would otherwise take up the
// whole colour scale, and hide a rank that is slow throughout.
double lasting_peak(const Grid& grid) {
    std::vector<std::size_t> above(grid.row_edges.size());
    for (auto cell = grid.order.rbegin(); cell != grid.order.rend(); ++cell) {
        if (above[*cell / grid.columns()]++ == grid.columns() / 20) {
            return grid.layer->values[*cell];
        }
    }
    return 0;
}

ColourScale heat_scale(const Grid& grid) {
    const double peak = lasting_peak(grid);
    if (grid.layer->unit == "ratio") {
        const double reach = std::clamp(peak - 1, 0.1, 1.0);
        return {{colours::blue, 0x8cc4e6, 0xf3f3f1, 0xf0b077, colours::rust}, 1 - reach, 1 + reach};
    }
    const double high = peak > grid.least() && peak > grid.most() / 20 ? peak : grid.most();
    // Viridis. It spans at least a third of its top, or mere noise would look like imbalance.
    return {
        {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725},
        std::min(grid.least(), high * 2 / 3),
        high};
}

ColourScale matrix_scale(const Grid& grid) {
    // The busiest pair is furthest from the background.
    const auto ramp =
        is_dark() ? std::vector<QColor>{0x1d4666, colours::blue, colours::sky, 0xe1f1fb}
                  : std::vector<QColor>{colours::pale, colours::sky, colours::blue, colours::navy};
    const auto& values = grid.layer->values;
    const double least =
        values[*std::ranges::find_if(grid.order, [&](auto cell) { return values[cell] > 0; })];
    const bool is_wide = grid.most() >= 100 * least;
    return {ramp, is_wide ? least : 0, grid.most(), is_wide};
}

std::vector<Key> legend_of(const Grid& grid, const QString& blank) {
    constexpr int shades = 28;
    const auto& scale = grid.scale;
    Key key{in_words(*grid.layer, scale.high) + (grid.most() > scale.high ? " or more" : "") +
                (scale.is_logarithmic ? ", logarithmic" : ""),
            {},
            in_words(*grid.layer, scale.low)};
    for (int shade = 0; shade < shades; ++shade) {
        key.colours.push_back(scale.at_share(shade / (shades - 1.0)));
    }
    std::vector<Key> legend{key};
    if (grid.order.size() < grid.layer->values.size()) {
        legend.push_back({blank, {grid.blank}});
    }
    return legend;
}

QStringList names_of(const std::vector<Layer>& layers) {
    QStringList names;
    for (const auto& layer : layers) {
        names << text_of(layer.name);
    }
    return names;
}

void draw_grid(QPainter& painter, const Frame& frame, const Grid& grid) {
    painter.fillRect(frame.area, grid.blank);
    for (const auto cell : grid.order) {
        const auto row = cell / grid.columns();
        const auto column = cell % grid.columns();
        const double left = std::floor(frame.left_of(grid.column_edges[column]));
        const double right = std::floor(frame.left_of(grid.column_edges[column + 1]));
        const double top = std::floor(frame.top_of(grid.row_edges[row]));
        const double bottom = std::floor(frame.top_of(grid.row_edges[row + 1]));
        const QRectF box(left, top, std::max(right - left, 1.0), std::max(bottom - top, 1.0));
        painter.fillRect(box & frame.area, grid.scale.of(grid.layer->values[cell]));
    }
}

// Outlines the bins that hold any of `ranks`, and neighbours as one.
void mark_rows(QPainter& painter, const Frame& frame, const Bins& bins, const Ranks& ranks) {
    std::vector<bool> is_marked(bins.count() + 1);
    for (const auto rank : ranks) {
        if (rank >= bins.first && rank <= bins.last) {
            is_marked[bins.index_of(rank)] = true;
        }
    }
    const auto edges = edges_of(bins);
    auto band = frame.area;
    bool is_open = false;
    for (std::size_t bin = 0; bin < is_marked.size(); is_open = is_marked[bin++]) {
        if (is_marked[bin] && !is_open) {
            band.setTop(frame.top_of(edges[bin]) - 1);
        } else if (!is_marked[bin] && is_open) {
            band.setBottom(frame.top_of(edges[bin]) + 1);
            mark_band(painter, band);
        }
    }
}

Hit hit_in_heat_map(const Grid& grid, Role role, Pointer pointer) {
    const auto& map = *grid.content->charts.heat_map;
    Hit hit;
    std::optional<std::int64_t> rank;
    if (pointer.y) {
        rank = number_at(map.ranks, *pointer.y);
    }
    if (pointer.x) {
        const auto [column, step, name] = step_at(map.axis, *pointer.x);
        hit.tooltip << name;
        hit.place.step = step;
        if (rank) {
            const auto row = map.ranks.index_of(*rank);
            const auto cell = row * grid.columns() + column;
            rank = shown_in(map.ranks, row, grid.layer->row_offsets, cell);
            hit.tooltip << (grid.has(cell) ? grid.line_for(cell) : "Not recorded");
        }
    }
    if (rank) {
        hit.tooltip.prepend(capital(rank_noun(role)) + " " + QString::number(*rank));
        hit.place.ranks = Ranks{static_cast<std::uint32_t>(*rank)};
    }
    return hit;
}

// The matrix is in world ranks, which differ from a solver's own if it shares its MPI job.
using WorldRanks = std::map<std::int64_t, std::uint32_t>;

WorldRanks world_ranks_of(const analysis::Profile& profile) {
    WorldRanks ranks;
    for (const auto& [number, rank] : profile.ranks) {
        const auto world = analysis::number_fact(rank.facts, "world_rank").value_or(number);
        ranks[static_cast<std::uint32_t>(world)] = number;
    }
    return ranks;
}

Hit hit_in_matrix(const Grid& grid, const WorldRanks& own, Role role, Pointer pointer) {
    const auto& [senders, receivers, layers] = *grid.content->charts.matrix;
    const auto noun = rank_noun(role);
    Hit hit;
    std::vector<std::int64_t> ranks;
    if (pointer.x && pointer.y) {
        const auto row = senders.index_of(number_at(senders, *pointer.y));
        const auto column = receivers.index_of(number_at(receivers, *pointer.x));
        const auto cell = row * grid.columns() + column;
        if (!grid.has(cell)) {
            return {{"No messages"}, {}};
        }
        ranks = {shown_in(senders, row, grid.layer->row_offsets, cell),
                 shown_in(receivers, column, grid.layer->column_offsets, cell)};
        hit.tooltip << capital(QString("%1 %2 to %1 %3").arg(noun).arg(ranks[0]).arg(ranks[1]))
                    << grid.line_for(cell);
    } else if (pointer.x || pointer.y) {
        ranks = {pointer.x ? number_at(receivers, *pointer.x) : number_at(senders, *pointer.y)};
        hit.tooltip << capital(noun) + " " + QString::number(ranks[0]);
    }
    for (const auto rank : ranks) {
        if (own.contains(rank)) {
            hit.place.ranks = hit.place.ranks.value_or(Ranks());
            hit.place.ranks->insert(own.at(rank));
        }
    }
    return hit;
}

}  // namespace

Figure heat_map_figure(const SharedContent& content, Role role, const QString& layer) {
    const auto noun = rank_noun(role);
    Figure figure{capital(noun) + "s over the run", "No step was recorded."};
    if (!content->charts.heat_map) {
        return figure;
    }
    const auto& map = *content->charts.heat_map;
    figure.note = QString("Times are for one %1. A stripe is a %2 that stands out.")
                      .arg(map.axis.of_steps ? "step" : "slice", noun);
    if (map.ranks.size > 1) {
        figure.note +=
            QString(" Each row shows the highest of %1 %2s.").arg(map.ranks.size).arg(noun);
    }
    figure.layers = names_of(map.layers);
    figure.x = axis_of(map.axis);
    figure.y = counting_axis(capital(noun), map.ranks.first, map.ranks.last);
    figure.narrowest = 4 * static_cast<double>(map.axis.groups.front().count);

    std::vector<double> edges;
    edges.reserve(map.axis.groups.size() + 1);
    for (const auto& group : map.axis.groups) {
        edges.push_back(static_cast<double>(group.x) - 0.5);
    }
    edges.push_back(figure.x.to);
    const auto grid = std::make_shared<Grid>(grid_of(content, map.layers, layer, map.ranks, edges));
    grid->scale = heat_scale(*grid);
    figure.legend = legend_of(*grid, "Not recorded");
    figure.draw = [grid, &map](QPainter& painter, const Frame& frame, const Place& marked) {
        draw_grid(painter, frame, *grid);
        mark_rows(painter, frame, map.ranks, marked.ranks.value_or(Ranks()));
        mark_step(painter, frame, map.axis, marked.step);
    };
    figure.hit = [grid, role](Pointer pointer) { return hit_in_heat_map(*grid, role, pointer); };
    return figure;
}

Figure matrix_figure(const SharedContent& content, Role role, const QString& layer) {
    Figure figure{"Communication matrix", "No point-to-point message was recorded."};
    if (!content->charts.matrix) {
        return figure;
    }
    const auto& matrix = *content->charts.matrix;
    const auto noun = rank_noun(role);
    figure.note = role == Role::engineer ? "What each part of the mesh sent to its neighbours."
                                         : "Point-to-point messages; collectives are not in it.";
    if (matrix.receivers.size > 1) {
        figure.note += QString(" Each cell shows the busiest pair of %1 × %2 %3s.")
                           .arg(matrix.senders.size)
                           .arg(matrix.receivers.size)
                           .arg(noun);
    }
    figure.layers = names_of(matrix.layers);
    figure.x = counting_axis("Receiving " + noun, matrix.receivers.first, matrix.receivers.last);
    figure.y = counting_axis("Sending " + noun, matrix.senders.first, matrix.senders.last);
    figure.narrowest = 4 * static_cast<double>(matrix.receivers.size);
    figure.is_square = true;

    const auto grid = std::make_shared<Grid>(
        grid_of(content, matrix.layers, layer, matrix.senders, edges_of(matrix.receivers)));
    grid->scale = matrix_scale(*grid);
    figure.legend = legend_of(*grid, "No messages");
    const auto own = world_ranks_of(content->run->diagnosis().profile);
    figure.draw = [grid, own, &matrix](QPainter& painter, const Frame& frame, const Place& marked) {
        draw_grid(painter, frame, *grid);
        Ranks in_world;
        for (const auto& [world, rank] : own) {
            if (marked.ranks && marked.ranks->contains(rank)) {
                in_world.insert(static_cast<std::uint32_t>(world));
            }
        }
        mark_rows(painter, frame, matrix.senders, in_world);
    };
    figure.hit = [=](Pointer pointer) { return hit_in_matrix(*grid, own, role, pointer); };
    return figure;
}

}  // namespace foamscope::panel
