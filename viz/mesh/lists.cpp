#include "viz/mesh/lists.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace foamscope::mesh {
namespace {

// A list is `N(items)`, `(items)`, `N{item}` or, if binary and empty, `0`. Only the first form
// has binary items.
template <class Read, class Use>
void for_each_item(FoamFile& file, std::int64_t longest, Read read, Use use) {
    if (file.take('(')) {
        for (std::int64_t count = 0; !file.take(')'); ++count) {
            if (count == longest) {
                file.fail(fmt::format("a list has more than {} entries", longest));
            }
            use(read(false));
        }
        return;
    }
    const auto count = file.integer();
    const bool is_uniform = file.take('{');
    longest = is_uniform ? std::min(longest, longest_uniform_list) : longest;
    if (count < 0 || count > longest) {
        file.fail(fmt::format("a list has {} entries, where 0 to {} can be", count, longest));
    }
    if (is_uniform) {
        const auto item = read(false);
        for (std::int64_t i = 0; i < count; ++i) {
            use(item);
        }
        file.expect('}');
    } else if (count > 0 || file.peek() == '(') {
        file.expect('(');
        for (std::int64_t i = 0; i < count; ++i) {
            use(read(file.format().is_binary));
        }
        file.expect(')');
    }
}

std::int32_t read_label(FoamFile& file, bool is_binary) {
    const auto label = is_binary ? file.binary_label() : file.integer();
    if (label < 0 || label >= longest_list) {
        file.fail(fmt::format("the label {} is not from 0 to {}", label, longest_list - 1));
    }
    return static_cast<std::int32_t>(label);
}

Point read_point(FoamFile& file, bool is_binary) {
    if (is_binary) {
        return {file.binary_scalar(), file.binary_scalar(), file.binary_scalar()};
    }
    file.expect('(');
    const Point point{file.real(), file.real(), file.real()};
    file.expect(')');
    return point;
}

// A list of named dictionaries, of which `read(key, value)` takes what it needs.
template <class Value, class Read>
std::map<std::string, Value> read_named(FoamFile& file, Read read) {
    std::map<std::string, Value> named;
    for_each_item(
        file, longest_uniform_list,
        [&](bool /*is_binary*/) {
            const auto [entry, is_new] = named.try_emplace(file.name());
            if (!is_new) {
                file.fail("a name comes twice");
            }
            Value& value = entry->second;
            file.dictionary([&](const std::string& key) { read(key, value); });
            return true;
        },
        [](bool /*item*/) {});
    return named;
}

}  // namespace

double Extent::slack() const {
    double farthest = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        farthest = std::max({farthest, std::abs(low[axis]), std::abs(high[axis])});
    }
    return 2e-5 * farthest;
}

Labels read_labels(FoamFile& file, std::int64_t longest) {
    Labels labels;
    for_each_item(
        file, longest, [&](bool is_binary) { return read_label(file, is_binary); },
        [&](std::int32_t label) { labels.push_back(label); });
    return labels;
}

Extent read_extent(FoamFile& points) {
    Extent extent;
    std::int64_t count = 0;
    for_each_item(
        points, longest_list, [&](bool is_binary) { return read_point(points, is_binary); },
        [&](const Point& point) {
            if (count++ == 0) {
                extent.low = extent.high = point;
            }
            for (std::size_t axis = 0; axis < 3; ++axis) {
                extent.mean[axis] += point[axis];
                extent.low[axis] = std::min(extent.low[axis], point[axis]);
                extent.high[axis] = std::max(extent.high[axis], point[axis]);
            }
        });
    for (double& sum : extent.mean) {
        if (!std::isfinite(sum)) {
            points.fail("a point is not finite");
        }
        sum /= static_cast<double>(std::max<std::int64_t>(count, 1));
    }
    return extent;
}

std::map<std::string, Patch> read_patches(FoamFile& boundary) {
    return read_named<Patch>(boundary, [&](const std::string& key, Patch& patch) {
        if (key == "startFace") {
            patch.first_face = read_label(boundary, false);
        } else if (key == "nFaces") {
            patch.faces = read_label(boundary, false);
        }
    });
}

std::map<std::string, Labels> read_zones(FoamFile& cell_zones) {
    return read_named<Labels>(cell_zones, [&](const std::string& key, Labels& cells) {
        if (key == "cellLabels") {
            if (cell_zones.peek() == 'L') {
                cell_zones.word();  // List<label>
            }
            cells = read_labels(cell_zones);
        }
    });
}

Labels read_parcel_cells(FoamFile& positions) {
    Labels cells;
    const auto read_parcel = [&](bool /*is_binary*/) {
        if (!positions.format().is_binary) {
            read_point(positions, false);
            return read_label(positions, false);
        }
        positions.expect('(');
        read_point(positions, true);
        const auto cell = read_label(positions, true);
        positions.expect(')');
        return cell;
    };
    for_each_item(positions, longest_list, read_parcel,
                  [&](std::int32_t cell) { cells.push_back(cell); });
    return cells;
}

}  // namespace foamscope::mesh
