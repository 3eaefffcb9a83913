#pragma once

#include "comm/intercept/rebinder.h"

namespace Foam::foamScopeMonitor {

//- The function that `replacement` stands in for. A member function takes `this` first.
template <auto replacement>
inline decltype(replacement) previous = nullptr;

template <auto replacement>
foamscope::intercept::Hook hookFor(std::string symbol, bool isVirtual = false) {
    return {std::move(symbol), reinterpret_cast<void*>(replacement),
            reinterpret_cast<void**>(&previous<replacement>), isVirtual};
}

}  // namespace Foam::foamScopeMonitor
