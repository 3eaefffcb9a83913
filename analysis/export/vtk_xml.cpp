#include "analysis/export/vtk_xml.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <ostream>

#include "analysis/export/new_files.h"

namespace foamscope::analysis::vtk {
namespace {

namespace fs = std::filesystem;

template <typename T>
std::string_view bytes_of(std::span<const T> values) {
    return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

std::vector<std::int32_t> multiples(std::size_t count, std::int32_t of, std::int32_t first) {
    std::vector<std::int32_t> values(count);
    std::ranges::generate(values, [&] { return of * first++; });
    return values;
}

void append_base64(std::string& text, std::string_view bytes) {
    constexpr std::string_view digits =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (std::size_t at = 0; at < bytes.size(); at += 3) {
        const auto three = bytes.substr(at, 3);
        std::uint32_t bits = 0;
        for (std::size_t byte = 0; byte < three.size(); ++byte) {
            bits |= std::uint32_t{static_cast<unsigned char>(three[byte])} << (16 - 8 * byte);
        }
        for (std::size_t digit = 0; digit < 4; ++digit) {
            text += digit <= three.size() ? digits[bits >> (18 - 6 * digit) & 63U] : '=';
        }
    }
}

class File {
public:
    /// `piece` has the attributes that give its size.
    File(std::string type, const view::Texts& notes, std::string_view piece)
        : type_(std::move(type)) {
        if (!notes.empty()) {
            group("FieldData", {{"notes", notes}});
        }
        xml_ += fmt::format("<Piece {}>\n", piece);
    }

    void group(std::string_view tag, const view::Table& table) {
        xml_ += fmt::format("<{}>\n", tag);
        for (const auto& column : table) {
            std::visit([&](const auto& values) { add(column.name, values); }, column.values);
        }
        xml_ += fmt::format("</{}>\n", tag);
    }

    void points(std::span<const view::Point> all) {
        xml_ += "<Points>\n";
        array("DataArray", "Float64", "Points", R"(NumberOfComponents="3")", bytes_of(all));
        xml_ += "</Points>\n";
    }

    /// `type` is VTK's number for the cells, where the tag does not tell.
    void cells(std::string_view tag, std::span<const std::int32_t> corners, std::int32_t each,
               std::optional<char> type = {}) {
        const auto count = corners.size() / static_cast<std::size_t>(each);
        xml_ += fmt::format("<{}>\n", tag);
        array("DataArray", "Int32", "connectivity", "", bytes_of(corners));
        array("DataArray", "Int32", "offsets", "",
              bytes_of<std::int32_t>(multiples(count, each, 1)));
        if (type) {
            array("DataArray", "UInt8", "types", "", std::string(count, *type));
        }
        xml_ += fmt::format("</{}>\n", tag);
    }

    void write(const fs::path& file) const {
        fill_file(file, [&](std::ostream& out) {
            out << fmt::format(
                "<?xml version=\"1.0\"?>\n"
                "<VTKFile type=\"{0}\" version=\"1.0\" byte_order=\"{1}Endian\" "
                "header_type=\"UInt64\">\n<{0}>\n{2}</Piece>\n</{0}>\n</VTKFile>\n",
                type_, std::endian::native == std::endian::big ? "Big" : "Little", xml_);
        });
    }

private:
    // Appended data would be smaller, but a ParaView with a recent system's Expat cannot read it
    // (VTK's issue 19258).
    void array(std::string_view tag, std::string_view type, std::string_view name,
               std::string_view attribute, std::string_view bytes) {
        xml_ += fmt::format("<{} type=\"{}\" Name=\"{}\" {} format=\"binary\">\n", tag, type, name,
                            attribute);
        const std::uint64_t size = bytes.size();
        append_base64(xml_, std::string(bytes_of(std::span(&size, 1))).append(bytes));
        xml_ += fmt::format("\n</{}>\n", tag);
    }

    void add(std::string_view name, const view::Reals& values) {
        array("DataArray", "Float64", name, "", bytes_of<double>(values));
    }
    void add(std::string_view name, const view::Integers& values) {
        array("DataArray", "Int64", name, "", bytes_of<std::int64_t>(values));
    }
    void add(std::string_view name, const view::Texts& values) {
        std::string bytes;
        for (const auto& text : values) {
            bytes.append(text).push_back('\0');
        }
        array("Array", "String", name, fmt::format("NumberOfTuples=\"{}\"", values.size()), bytes);
    }

    std::string type_;
    std::string xml_;
};

// OpenFOAM names its time directories with 6 digits, or as many more as tell them apart. With the
// same rounding, a case and an export that are open together share their times.
std::vector<std::string> time_names(std::span<const Frame> frames) {
    constexpr int exact = 17;
    std::vector<std::string> names;
    for (int digits = 6; digits <= exact; ++digits) {
        names.clear();
        for (const auto& frame : frames) {
            names.push_back(fmt::format("{:.{}g}", frame.time, digits));
        }
        if (std::ranges::adjacent_find(names) == names.end()) {
            break;
        }
    }
    return names;
}

}  // namespace

std::size_t rows_of(const view::Table& table) {
    return table.empty() ? 0
                         : std::visit([](const auto& all) { return all.size(); }, table[0].values);
}

void write_table(const fs::path& file, const view::Table& rows, const view::Texts& notes) {
    File out("Table", notes,
             fmt::format(R"(NumberOfCols="{}" NumberOfRows="{}")", rows.size(), rows_of(rows)));
    out.group("RowData", rows);
    out.write(file);
}

void write_points(const fs::path& file, std::span<const view::Point> points,
                  const view::Table& data, const view::Texts& notes) {
    File out("PolyData", notes,
             fmt::format(R"(NumberOfPoints="{0}" NumberOfVerts="{0}")", points.size()));
    out.group("PointData", data);
    out.points(points);
    out.cells("Verts", multiples(points.size(), 1, 0), 1);
    out.write(file);
}

void write_lines(const fs::path& file, std::span<const view::Point> points,
                 std::span<const std::int32_t> ends, const view::Table& data,
                 const view::Texts& notes) {
    File out(
        "PolyData", notes,
        fmt::format(R"(NumberOfPoints="{}" NumberOfLines="{}")", points.size(), rows_of(data)));
    out.group("CellData", data);
    out.points(points);
    out.cells("Lines", ends, 2);
    out.write(file);
}

void write_boxes(const fs::path& file, std::span<const view::Box> boxes, const view::Table& data,
                 const view::Texts& notes) {
    constexpr char hexahedron = 12;
    std::vector<view::Point> corners;
    for (const auto& [min, max] : boxes) {
        for (const double z : {min[2], max[2]}) {
            corners.insert(corners.end(), {{min[0], min[1], z},
                                           {max[0], min[1], z},
                                           {max[0], max[1], z},
                                           {min[0], max[1], z}});
        }
    }
    File out(
        "UnstructuredGrid", notes,
        fmt::format(R"(NumberOfPoints="{}" NumberOfCells="{}")", corners.size(), boxes.size()));
    out.group("CellData", data);
    out.points(corners);
    out.cells("Cells", multiples(corners.size(), 1, 0), 8, hexahedron);
    out.write(file);
}

void write_collection(const fs::path& file, std::span<const Frame> frames) {
    const auto times = time_names(frames);
    fill_file(file, [&](std::ostream& out) {
        out << "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"0.1\">\n"
               "<Collection>\n";
        for (std::size_t index = 0; index < frames.size(); ++index) {
            out << fmt::format("<DataSet timestep=\"{}\" file=\"{}\"/>\n", times[index],
                               frames[index].file);
        }
        out << "</Collection>\n</VTKFile>\n";
    });
}

}  // namespace foamscope::analysis::vtk
