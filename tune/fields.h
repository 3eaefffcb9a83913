// A run's cell values, and how far those of two runs are apart.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace foamscope::tune {

template <typename Number>
struct CellValues {
    std::size_t components = 0;
    std::vector<Number> values = {};  ///< Cell by cell, and rank after rank.
};

using Field = CellValues<float>;
using Centres = CellValues<double>;

/// One mesh region of a case, at one time.
struct FieldSource {
    std::filesystem::path folder;
    std::string time;
    std::string region;
    std::vector<std::size_t> cells;  ///< Of each rank. A uniform field does not say.
};

/// The cells of each rank, from the mesh in force at the source's time. These three throw
/// mapping::ReadError.
std::vector<std::size_t> cell_counts(const FieldSource& source, std::uint32_t ranks);
/// Those that are stored by cell, without old-time copies.
std::vector<std::string> field_names(const FieldSource& source);
template <typename Number>
CellValues<Number> read_field(const FieldSource& source, const std::string& name);

/// For each of `cells`, the index of the nearest of `reference`, which must not be empty.
std::vector<std::uint32_t> match_cells(const Centres& cells, const Centres& reference);

/// The root mean square of the difference, over that of the reference about its mean. A field that
/// varies by less than a thousandth of its size is taken to vary by that much. `partners` is from
/// match_cells(), or empty if the cells are in one order. Infinite if the fields cannot be
/// compared, or a value is not finite.
double field_difference(const Field& field, const Field& reference,
                        std::span<const std::uint32_t> partners, bool ignores_offset);

}  // namespace foamscope::tune
