// Sends, broadcasts and migrates structs over MPI. Describe one once, outside any namespace:
//
//     struct Ion {
//         std::array<double, 3> position, velocity;
//         double mass;
//         int charge;
//     };
//
//     template <>
//     struct foamscope::particles::Description<Ion>
//         : Members<&Ion::position, &Ion::velocity, &Ion::mass, &Ion::charge> {};
//
// and then, on every rank:
//
//     foamscope::particles::Exchange<Ion> exchange(MPI_COMM_WORLD, {left, right});
//     exchange.migrate(ions, [&](const Ion& ion) { return owner_of(ion.position); });
//
// It needs C++17 and MPI 3. There is no library to link.
#pragma once

#include "particles/datatype.h"
#include "particles/description.h"
#include "particles/exchange.h"
