// The two charts that colour a grid: ranks by steps, and senders by receivers.
#include <algorithm>
#include <cmath>
#include <functional>

#include "analysis/html/charts.h"

namespace foamscope::analysis::html {
namespace {

enum class Keep { most, least };

class LayerBuilder {
public:
    LayerBuilder(Layer layer, Bins rows, Bins columns, Keep keep = Keep::most)
        : layer_(std::move(layer)), rows_(rows), columns_(columns), keep_(keep) {
        const auto cells = rows.count() * columns.count();
        layer_.values.assign(cells, not_measured);
        layer_.row_offsets.resize(rows.size > 1 ? cells : 0);
        layer_.column_offsets.resize(columns.size > 1 ? cells : 0);
    }

    void add(std::int64_t row, std::int64_t column, double value) {
        const auto cell = rows_.index_of(row) * columns_.count() + columns_.index_of(column);
        auto& kept = layer_.values[cell];
        if (!std::isfinite(value) || (keep_ == Keep::most ? value <= kept : value >= kept)) {
            return;
        }
        kept = value;
        if (rows_.size > 1) {
            layer_.row_offsets[cell] = static_cast<std::uint32_t>((row - rows_.first) % rows_.size);
        }
        if (columns_.size > 1) {
            layer_.column_offsets[cell] =
                static_cast<std::uint32_t>((column - columns_.first) % columns_.size);
        }
    }

    /// Unless it has nothing to show.
    void append_to(std::vector<Layer>& layers) && {
        if (std::ranges::any_of(layer_.values, [](double value) { return value > 0; })) {
            layers.push_back(std::move(layer_));
        }
    }

private:
    Layer layer_;
    Bins rows_;
    Bins columns_;
    Keep keep_;
};

bool is_recorded(const GridCell& cell) { return cell.compute_s + cell.mpi_s + cell.io_s > 0; }

// For each column, over the ranks that have it.
std::vector<double> mean_compute_s(const Profile& profile) {
    std::vector<double> sums(profile.grid_columns.size());
    std::vector<double> ranks(sums.size());
    for (const auto& [number, rank] : profile.ranks) {
        for (std::size_t column = 0; column < std::min(sums.size(), rank.grid.size()); ++column) {
            sums[column] += rank.grid[column].compute_s;
            ranks[column] += is_recorded(rank.grid[column]) ? 1 : 0;
        }
    }
    std::ranges::transform(sums, ranks, sums.begin(), [](double sum, double count) {
        return sum > 0 ? sum / count : not_measured;
    });
    return sums;
}

using Quantity = std::function<double(const GridCell&, std::size_t column)>;

void add_layer(HeatMap& map, const Profile& profile, Layer layer, const Quantity& quantity,
               Keep keep = Keep::most) {
    const auto columns = profile.grid_columns.size();
    LayerBuilder builder(std::move(layer), map.ranks, {0, static_cast<std::int64_t>(columns) - 1},
                         keep);
    for (const auto& [number, rank] : profile.ranks) {
        for (std::size_t column = 0; column < std::min(columns, rank.grid.size()); ++column) {
            if (is_recorded(rank.grid[column])) {
                builder.add(number, static_cast<std::int64_t>(column),
                            quantity(rank.grid[column], column));
            }
        }
    }
    std::move(builder).append_to(map.layers);
}

}  // namespace

std::optional<HeatMap> heat_map_of(const Diagnosis& diagnosis) {
    const auto& profile = diagnosis.profile;
    if (profile.ranks.empty() || profile.grid_columns.empty()) {
        return std::nullopt;
    }
    HeatMap map{
        step_axis(diagnosis, profile.grid_columns),
        Bins::at_most(max_rank_bins, profile.ranks.begin()->first, profile.ranks.rbegin()->first),
        {}};
    const auto per_step = [&](float GridCell::*sum) {
        return [&profile, sum](const GridCell& cell, std::size_t column) {
            return cell.*sum / static_cast<double>(profile.grid_columns[column].count);
        };
    };
    const auto if_known = [](float GridCell::*size) {
        return [size](const GridCell& cell, std::size_t) {
            return cell.*size > 0 ? cell.*size : not_measured;
        };
    };

    add_layer(map, profile, {"Compute time", "seconds"}, per_step(&GridCell::compute_s));
    if (profile.ranks.size() > 1) {
        add_layer(map, profile, {"Compute time against the mean", "ratio"},
                  [means = mean_compute_s(profile)](const GridCell& cell, std::size_t column) {
                      return cell.compute_s / means[column];
                  });
    }
    add_layer(map, profile, {"MPI time", "seconds"}, per_step(&GridCell::mpi_s));
    if (map.ranks.size > 1) {
        // The rank that the others wait for is the one that does not wait.
        add_layer(map, profile, {"MPI time, the least in each row", "seconds"},
                  per_step(&GridCell::mpi_s), Keep::least);
    }
    add_layer(map, profile, {"I/O time", "seconds"}, per_step(&GridCell::io_s));
    add_layer(map, profile, {"Cells", "count"}, if_known(&GridCell::cells));
    add_layer(map, profile, {"Parcels", "count"},
              [](const GridCell& cell, std::size_t) { return cell.parcels; });
    add_layer(map, profile, {"Memory", "bytes"}, if_known(&GridCell::resident_bytes));
    return map.layers.empty() ? std::nullopt : std::optional(std::move(map));
}

std::optional<Matrix> matrix_of(const Profile& profile) {
    auto first_sender = std::numeric_limits<std::uint32_t>::max();
    auto first_receiver = first_sender;
    std::uint32_t last_sender = 0;
    std::uint32_t last_receiver = 0;
    for (const auto& [number, rank] : profile.ranks) {
        first_sender = std::min(first_sender, world_rank_of(number, rank));
        last_sender = std::max(last_sender, world_rank_of(number, rank));
        if (!rank.peers.empty()) {
            first_receiver = std::min(first_receiver, rank.peers.begin()->first);
            last_receiver = std::max(last_receiver, rank.peers.rbegin()->first);
        }
    }
    if (first_receiver > last_receiver) {
        return std::nullopt;
    }
    Matrix matrix{Bins::at_most(max_rank_bins, first_sender, last_sender),
                  Bins::at_most(max_rank_bins, std::min(first_sender, first_receiver),
                                std::max(last_sender, last_receiver)),
                  {}};
    LayerBuilder bytes({"Bytes", "bytes"}, matrix.senders, matrix.receivers);
    LayerBuilder messages({"Messages", "count"}, matrix.senders, matrix.receivers);
    for (const auto& [number, rank] : profile.ranks) {
        const auto sender = world_rank_of(number, rank);
        for (const auto& [receiver, sent] : rank.peers) {
            bytes.add(sender, receiver, static_cast<double>(sent.bytes));
            messages.add(sender, receiver, static_cast<double>(sent.messages));
        }
    }
    std::move(bytes).append_to(matrix.layers);
    std::move(messages).append_to(matrix.layers);
    return matrix.layers.empty() ? std::nullopt : std::optional(std::move(matrix));
}

}  // namespace foamscope::analysis::html
