// The scopes that readers know by name.
#pragma once

#include <string_view>

namespace foamscope::format::scope_name {

// Of the kind `function_object`: the list that holds them all.
inline constexpr std::string_view function_objects = "function objects";

// Of the kind `cloud`: the two halves of OpenFOAM's Cloud::move.
inline constexpr std::string_view tracking = "tracking";
inline constexpr std::string_view parcel_transfer = "parcel transfer";

// Of the kind `user`, from <foamscope/particles.h>.
inline constexpr std::string_view particle_packing = "particle packing";
inline constexpr std::string_view particle_unpacking = "particle unpacking";

// Of the kind `user`: the phases of snappyHexMesh.
inline constexpr std::string_view castellating = "castellate";
inline constexpr std::string_view snapping = "snap";
inline constexpr std::string_view adding_layers = "layers";

}  // namespace foamscope::format::scope_name
