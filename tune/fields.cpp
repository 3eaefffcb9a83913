#include "tune/fields.h"

#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>

#include "mapping/read/foam/lists.h"
#include "tune/workspace.h"

namespace foamscope::tune {
namespace {

using mapping::FoamFile;

std::size_t components_of(FoamFile& file) {
    static const std::map<std::string, std::size_t> known{{"List<scalar>", 1},
                                                          {"List<sphericalTensor>", 1},
                                                          {"List<vector>", 3},
                                                          {"List<symmTensor>", 6},
                                                          {"List<tensor>", 9}};
    const auto found = known.find(file.word());
    if (found == known.end()) {
        file.fail("its internalField is of an unknown type");
    }
    return found->second;
}

template <typename Number>
void read_text_item(FoamFile& file, std::vector<Number>& values) {
    // from_chars would refuse what is too small for a double.
    const auto number = [&] {
        return static_cast<Number>(std::strtod(file.word().c_str(), nullptr));
    };
    if (!file.take('(')) {
        values.push_back(number());
        return;
    }
    while (!file.take(')')) {
        values.push_back(number());
    }
}

template <typename Number>
void read_share(FoamFile& file, std::size_t cells, CellValues<Number>& field) {
    while (file.word() != "internalField") {
    }
    std::vector<Number> item;
    const auto keep = [&](bool /*read*/) {
        field.values.insert(field.values.end(), item.begin(), item.end());
    };
    if (file.word() == "uniform") {
        read_text_item(file, item);
        field.components = item.size();
        for (std::size_t cell = 0; cell < cells; ++cell) {
            keep(true);
        }
        return;
    }
    field.components = components_of(file);
    const auto read = [&](bool is_binary) {
        item.clear();
        while (is_binary && item.size() < field.components) {
            item.push_back(static_cast<Number>(file.binary_scalar()));
        }
        if (!is_binary) {
            read_text_item(file, item);
        }
        return true;
    };
    mapping::for_each_item(file, mapping::longest_list, read, keep);
}

// A collated file has its class twice, the second time in its first share's header.
bool is_cell_field(const std::filesystem::path& path) {
    std::string head(4096, ' ');
    if (gzFile file = gzopen(path.c_str(), "rb")) {
        gzread(file, head.data(), static_cast<unsigned>(head.size()));
        gzclose(file);
    }
    return std::ranges::any_of(
        std::array{"Scalar", "Vector", "SphericalTensor", "SymmTensor", "Tensor"},
        [&](const char* type) {
            return head.find(std::string(" vol") + type + "Field;") != std::string::npos;
        });
}

}  // namespace

std::vector<std::size_t> cell_counts(const FieldSource& source, std::uint32_t ranks) {
    auto parts = parts_of(source.folder, ranks);
    const auto owner =
        parts.latest(parts.times(), *mapping::time_of(source.time), source.region, "owner")
            .file(source.region, "owner");
    std::vector<std::size_t> counts;
    for (std::uint32_t rank = 0; rank < ranks; ++rank) {
        std::int32_t last = -1;
        for (const auto& name : {owner, owner.parent_path() / "neighbour"}) {
            auto file = parts.open(rank, name);
            for (const auto cell : mapping::read_labels(file)) {
                last = std::max(last, cell);
            }
        }
        counts.push_back(static_cast<std::size_t>(last + 1));
    }
    return counts;
}

std::vector<std::string> field_names(const FieldSource& source) {
    const auto first = source.cells.size() > 1
                           ? mapping::processor_folders(source.folder).at(0).path
                           : source.folder;
    std::set<std::string> names;
    std::error_code ignored;
    for (const auto& entry :
         std::filesystem::directory_iterator(first / source.time / source.region, ignored)) {
        const auto& path = entry.path();
        const std::string name = path.extension() == ".gz" ? path.stem() : path.filename();
        if (entry.is_regular_file() && !name.ends_with("_0") && is_cell_field(path)) {
            names.insert(name);
        }
    }
    return {names.begin(), names.end()};
}

template <typename Number>
CellValues<Number> read_field(const FieldSource& source, const std::string& name) {
    const auto ranks = static_cast<std::uint32_t>(source.cells.size());
    auto parts = parts_of(source.folder, ranks);
    CellValues<Number> field;
    for (std::uint32_t rank = 0; rank < ranks; ++rank) {
        if (source.cells[rank] > 0) {
            auto file = parts.open(rank, std::filesystem::path(source.time) / source.region / name);
            read_share(file, source.cells[rank], field);
        }
    }
    return field;
}

template Field read_field<float>(const FieldSource&, const std::string&);
template Centres read_field<double>(const FieldSource&, const std::string&);

// Along a skew direction, few centres lie level, and no two lie nearer than they seem to.
std::vector<std::uint32_t> match_cells(const Centres& cells, const Centres& reference) {
    const auto height_of = [](const double* point) {
        return 0.4231947 * point[0] + 0.5718293 * point[1] + 0.7027193 * point[2];
    };
    std::vector<std::pair<double, std::uint32_t>> sorted;
    for (std::size_t at = 0; at + 2 < reference.values.size(); at += 3) {
        sorted.emplace_back(height_of(&reference.values[at]), static_cast<std::uint32_t>(at / 3));
    }
    std::ranges::sort(sorted);
    std::vector<std::uint32_t> partners;
    for (std::size_t at = 0; at + 2 < cells.values.size(); at += 3) {
        const double* point = &cells.values[at];
        const double height = height_of(point);
        auto nearest = std::pair(std::numeric_limits<double>::infinity(), 0U);
        const auto may_improve = [&](const auto& other) {
            const double* there = &reference.values[std::size_t{other.second} * 3];
            const double distance =
                std::hypot(point[0] - there[0], point[1] - there[1], point[2] - there[2]);
            nearest = std::min(nearest, std::pair(distance, other.second));
            return std::abs(other.first - height) <= nearest.first;
        };
        // Both ways in turn: a search in one way alone would start far off, and go far.
        auto up = std::ranges::lower_bound(sorted, std::pair(height, 0U));
        auto down = std::make_reverse_iterator(up);
        for (bool rises = true, falls = true; rises || falls;) {
            rises = rises && up != sorted.end() && may_improve(*up);
            falls = falls && down != sorted.rend() && may_improve(*down);
            up += rises ? 1 : 0;
            down += falls ? 1 : 0;
        }
        partners.push_back(nearest.second);
    }
    return partners;
}

double field_difference(const Field& field, const Field& reference,
                        std::span<const std::uint32_t> partners, bool ignores_offset) {
    constexpr double beyond = std::numeric_limits<double>::infinity();
    const auto width = reference.components;
    if (field.components != width || field.values.size() != reference.values.size() ||
        (!partners.empty() && partners.size() * width != field.values.size())) {
        return beyond;
    }
    const auto cells = width == 0 ? 0 : reference.values.size() / width;
    double error = 0;
    double variation = 0;
    double size = 0;
    for (std::size_t component = 0; component < width && cells > 0; ++component) {
        const auto theirs = [&](std::size_t cell) {
            return double{
                reference.values[(partners.empty() ? cell : partners[cell]) * width + component]};
        };
        const auto gap = [&](std::size_t cell) {
            return double{field.values[cell * width + component]} - theirs(cell);
        };
        double mean = 0;
        double offset = 0;
        for (std::size_t cell = 0; cell < cells; ++cell) {
            mean += theirs(cell) / static_cast<double>(cells);
            offset += ignores_offset ? gap(cell) / static_cast<double>(cells) : 0;
        }
        for (std::size_t cell = 0; cell < cells; ++cell) {
            error += std::pow(gap(cell) - offset, 2);
            variation += std::pow(theirs(cell) - mean, 2);
            size += std::pow(theirs(cell), 2);
        }
    }
    const double difference = error == 0 ? 0 : std::sqrt(error / std::max(variation, 1e-6 * size));
    return std::isfinite(difference) ? difference : beyond;
}

}  // namespace foamscope::tune
