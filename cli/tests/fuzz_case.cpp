// libFuzzer target: any bytes, as each kind of file of an OpenFOAM case that we read.
#include <filesystem>

#include "mapping/read/error.h"
#include "mapping/read/read.h"
#include "mapping/read/tests/memory_file.h"
#include "mapping/renumber/control.h"
#include "monitor/symbols/case_files.h"
#include "tune/fields.h"
#include "viz/mesh/lists.h"

namespace {

using namespace foamscope;
namespace fs = std::filesystem;

// Three cases, whole, decomposed and collated, in which every file is the input.
class Cases {
public:
    explicit Cases(const fs::path& input) {
        for (const char* folder :
             {"whole", "decomposed/processor0", "decomposed/processor1", "collated/processors2"}) {
            for (const char* file : {"system/controlDict", "system/fvSolution",
                                     "system/decomposeParDict", "constant/dynamicMeshDict", "1/U",
                                     "constant/polyMesh/boundary", "constant/polyMesh/faces",
                                     "constant/polyMesh/owner", "constant/polyMesh/neighbour"}) {
                const auto link = root_ / folder / file;
                fs::create_directories(link.parent_path());
                fs::create_symlink(input, link);
            }
        }
    }
    ~Cases() {
        std::error_code ignored;
        fs::remove_all(root_, ignored);
    }
    Cases(const Cases&) = delete;
    Cases& operator=(const Cases&) = delete;

    fs::path operator[](const char* name) const { return root_ / name; }

private:
    fs::path root_ = fs::temp_directory_path() / ("foamscope-fuzz-" + std::to_string(getpid()));
};

// Any other exception is a finding.
void attempt(const auto& work) {
    try {
        work();
    } catch (const mapping::ReadError& error) {
        if (!std::string_view(error.what()).starts_with("/")) {
            std::abort();  // It does not name the file.
        }
    }
}

void read_with(const std::string& path, const auto& reader) {
    attempt([&] {
        mapping::FoamFile file(path);
        reader(file);
    });
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const auto path = fuzz::path_holding({reinterpret_cast<const char*>(data), size});
    static const Cases cases(path);
    read_with(path, mapping::read_patches);
    read_with(path, [](auto& file) { mapping::read_labels(file); });
    read_with(path, mesh::read_extent);
    read_with(path, mesh::read_zones);
    read_with(path, mesh::read_parcel_cells);
    mapping::read_control(cases["whole"]);
    symbols::settings_of_case(cases["whole"]);
    symbols::decomposition_of_case(cases["whole"], 2);
    attempt([] { tune::read_field<float>({cases["whole"], "1", "", {3}}, "U"); });
    attempt([] { tune::read_field<float>({cases["collated"], "1", "", {2, 1}}, "U"); });
    attempt([] { mapping::read_decomposed_case(cases["decomposed"]); });
    attempt([] { mapping::read_decomposed_case(cases["collated"]); });
    return 0;
}
