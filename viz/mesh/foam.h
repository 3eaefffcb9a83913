// What mapping/ reads of an OpenFOAM case, under the names that are used here.
#pragma once

#include "mapping/read/foam/lists.h"
#include "mapping/read/foam/parts.h"

namespace foamscope::mesh {

using mapping::FoamFile;
using mapping::Folder;
using mapping::Instance;
using mapping::Instances;
using mapping::Labels;
using mapping::longest_list;
using mapping::Parts;
using mapping::Patch;
using mapping::processor_folders;
using mapping::read_labels;
using mapping::read_patches;
using mapping::time_of;

}  // namespace foamscope::mesh
