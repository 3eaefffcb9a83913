#include "viz/mesh/upstream.h"

#include <vtkCellArray.h>
#include <vtkInformation.h>
#include <vtkMultiBlockDataSet.h>
#include <vtkPOpenFOAMReader.h>
#include <vtkPolyData.h>
#include <vtkStringArray.h>
#include <vtkUnstructuredGrid.h>

#include <algorithm>

#include "viz/common/capture.h"
#include "viz/mesh/error.h"

namespace foamscope::mesh {
namespace {

using Kind = BlockName::Kind;
using Path = std::vector<std::string>;

vtkCellArray* cell_array_of(vtkDataSet& data) {
    if (auto* grid = vtkUnstructuredGrid::SafeDownCast(&data)) {
        return grid->GetCells();
    }
    if (auto* surface = vtkPolyData::SafeDownCast(&data)) {
        auto* cells = surface->GetNumberOfPolys() > 0 ? surface->GetPolys() : surface->GetVerts();
        return cells->GetNumberOfCells() == data.GetNumberOfCells() ? cells : nullptr;
    }
    return nullptr;
}

// The reader's tree is [REGION/]{internalMesh, boundary/NAME, lagrangian/NAME, zones/KIND/NAME}.
BlockName name_of(const Path& path, bool is_volume) {
    const auto size = path.size();
    const std::string parent = size > 1 ? path[size - 2] : "";
    BlockName block{"", Kind::other, path.back()};
    std::size_t depth = 3;
    if (is_volume) {
        block.kind = size > 2 ? Kind::cell_zone : Kind::cells;
        depth = size > 2 ? 3 : 1;
    } else if (parent == "boundary" || parent == "lagrangian") {
        block.kind = parent == "boundary" ? Kind::patch : Kind::cloud;
        depth = 2;
    }
    if (size > depth && path[0] != "defaultRegion") {
        block.region = path[0];
    }
    return block;
}

void add_blocks(vtkMultiBlockDataSet& tree, Path& path, std::vector<Block>& blocks) {
    for (unsigned child = 0; child < tree.GetNumberOfBlocks(); ++child) {
        const char* name = tree.HasMetaData(child) != 0
                               ? tree.GetMetaData(child)->Get(vtkCompositeDataSet::NAME())
                               : nullptr;
        path.emplace_back(name != nullptr ? name : "");
        auto* data = vtkDataSet::SafeDownCast(tree.GetBlock(child));
        if (auto* branch = vtkMultiBlockDataSet::SafeDownCast(tree.GetBlock(child))) {
            add_blocks(*branch, path, blocks);
        } else if (data != nullptr && data->GetNumberOfCells() > 0) {
            blocks.push_back({name_of(path, data->IsA("vtkUnstructuredGrid") != 0), data});
        }
        path.pop_back();
    }
}

}  // namespace

vtkOpenFOAMReader& reader_of(vtkAlgorithm& filter) {
    auto* source = &filter;
    while (source->GetNumberOfInputPorts() > 0 && source->GetNumberOfInputConnections(0) > 0) {
        source = source->GetInputAlgorithm(0, 0);
    }
    auto* reader = vtkOpenFOAMReader::SafeDownCast(source);
    if (reader == nullptr || reader->GetFileName() == nullptr) {
        throw MeshError(
            "The input of FoamScope On Mesh does not come from ParaView's OpenFOAM reader. Open "
            "the case's .foam file, or its system/controlDict, with that reader.");
    }
    return *reader;
}

std::filesystem::path case_of(vtkOpenFOAMReader& reader) {
    return viz::case_of_foam_file(reader.GetFileName());
}

Opened opened_by(vtkOpenFOAMReader& reader) {
    auto* parallel = vtkPOpenFOAMReader::SafeDownCast(&reader);
    Opened opened{
        case_of(reader),
        parallel != nullptr && parallel->GetCaseType() == vtkPOpenFOAMReader::DECOMPOSED_CASE,
        {},
        reader.GetTimeValue()};
    auto* names = reader.GetTimeNames();
    for (vtkIdType index = 0; names != nullptr && index < names->GetNumberOfValues(); ++index) {
        if (const auto time = time_of(names->GetValue(index))) {
            opened.times.push_back({names->GetValue(index), *time});
        }
    }
    return opened;
}

std::vector<Block> blocks_of(vtkOpenFOAMReader& reader) {
    std::vector<Block> blocks;
    if (auto* tree = reader.GetOutput()) {
        Path path;
        add_blocks(*tree, path, blocks);
    }
    return blocks;
}

const void* identity_of(vtkDataSet& data) {
    auto* cells = cell_array_of(data);
    return cells != nullptr ? cells->GetConnectivityArray() : nullptr;
}

BlockCells cells_of(vtkDataSet& data) {
    BlockCells block{{}, [&data](std::int64_t point) {
                         Point position{};
                         data.GetPoint(point, position.data());
                         return position;
                     }};
    auto* cells = cell_array_of(data);
    block.cells.resize(static_cast<std::size_t>(data.GetNumberOfCells()));
    for (vtkIdType cell = 0; cells != nullptr && cell < cells->GetNumberOfCells(); ++cell) {
        vtkIdType count = 0;
        const vtkIdType* points = nullptr;
        cells->GetCellAtId(cell, count, points);
        if (count > 0) {
            const auto [lowest, highest] = std::minmax_element(points, points + count);
            block.cells[static_cast<std::size_t>(cell)] = {*lowest, *highest};
        }
    }
    return block;
}

}  // namespace foamscope::mesh
