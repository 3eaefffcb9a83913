// ParaView's OpenFOAM reader, further up the pipeline, and the blocks that it has made.
#pragma once

#include <vector>

#include "viz/mesh/region_ranks.h"

class vtkAlgorithm;
class vtkDataObject;
class vtkDataSet;
class vtkOpenFOAMReader;

namespace foamscope::mesh {

struct Block {
    BlockName name;
    vtkDataSet* data = nullptr;
};

/// The source at the end of the filter's first inputs. Throws MeshError if it is another kind.
vtkOpenFOAMReader& reader_of(vtkAlgorithm& filter);

std::filesystem::path case_of(vtkOpenFOAMReader& reader);
/// As of the reader's last update.
Opened opened_by(vtkOpenFOAMReader& reader);
/// Those that have cells on this process.
std::vector<Block> blocks_of(vtkOpenFOAMReader& reader);

/// The same for two data sets only if one has taken over the other's cells as they were.
const void* identity_of(vtkDataSet& data);
BlockCells cells_of(vtkDataSet& data);

}  // namespace foamscope::mesh
