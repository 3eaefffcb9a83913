// VTK's XML files, with their arrays in base64.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "analysis/view/run.h"

namespace foamscope::analysis::vtk {

/// These throw as fill_file() does. Columns' names are ours, and need no escaping. `notes` become
/// field data.
void write_table(const std::filesystem::path& file, const view::Table& rows,
                 const view::Texts& notes);

/// Poly data, with a row of `data` for each point.
void write_points(const std::filesystem::path& file, std::span<const view::Point> points,
                  const view::Table& data, const view::Texts& notes);

/// Poly data. `ends` has two indices into `points` for each row of `data`.
void write_lines(const std::filesystem::path& file, std::span<const view::Point> points,
                 std::span<const std::int32_t> ends, const view::Table& data,
                 const view::Texts& notes);

/// An unstructured grid, with a row of `data` for each box.
void write_boxes(const std::filesystem::path& file, std::span<const view::Box> boxes,
                 const view::Table& data, const view::Texts& notes);

struct Frame {
    double time = 0;
    std::string file;  ///< Relative to the collection.
};

/// ParaView's .pvd. Times rise.
void write_collection(const std::filesystem::path& file, std::span<const Frame> frames);

std::size_t rows_of(const view::Table& table);

}  // namespace foamscope::analysis::vtk
