// A mesh that is made or changed passes its sizes to primitiveMesh::reset(points, internal faces,
// faces, cells).
#include <algorithm>
#include <array>

#include "monitor/symbols/hooks.h"
#include "monitor/symbols/names.h"

namespace foamscope::symbols {
namespace {

struct Mesh {
    const void* address = nullptr;
    std::uint64_t cells = 0;
};

constinit std::array<Mesh, 1024> meshes;
std::size_t mesh_count = 0;
bool has_lost_count = false;

void forget_mesh(const void* address) {
    const std::span known(meshes.data(), mesh_count);
    if (const auto found = std::ranges::find(known, address, &Mesh::address);
        found != known.end()) {
        *found = meshes[--mesh_count];
    }
}

template <typename Label>
void reset_mesh(Call& call) {
    forget_mesh(call.pointer<0>());
    const auto cells = call.integer<4, Label>();
    has_lost_count |= cells < 0 || mesh_count == meshes.size();
    if (!has_lost_count) {
        meshes[mesh_count++] = {call.pointer<0>(), static_cast<std::uint64_t>(cells)};
    }
    call.make();
    end_slice_if_due();
}

void destroy_mesh(Call& call) {
    forget_mesh(call.pointer<0>());
    call.make();
}

}  // namespace

void update_mesh(Call& call) {
    make_in_scope(call, format::ScopeKind::mesh_update, mesh_update_scope);
}

std::span<const Rule> mesh_rules() {
    static constexpr std::array<Rule, 5> rules{{
        {"13primitiveMesh5resetEiiii", {reset_mesh<std::int32_t>}},
        {"13primitiveMesh5resetEllll", {reset_mesh<std::int64_t>}},
        {"13primitiveMeshD", {destroy_mesh}},
        // openfoam.org has these in place of the dynamic mesh classes.
        {"6fvMesh6updateEv", {update_mesh}},
        {"6fvMesh4moveEv", {update_mesh}},
    }};
    return rules;
}

std::optional<std::uint64_t> count_cells() {
    if (mesh_count == 0 || has_lost_count || !watch.sees_meshes_end) {
        return std::nullopt;
    }
    std::uint64_t cells = 0;
    for (const auto& mesh : std::span(meshes.data(), mesh_count)) {
        cells += mesh.cells;
    }
    return cells;
}

}  // namespace foamscope::symbols
