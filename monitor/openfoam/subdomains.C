#include "monitor/openfoam/subdomains.H"

#include <algorithm>
#include <array>
#include <charconv>

#include "comm/untrapped.h"
#include "monitor/openfoam/regions.H"

namespace Foam::foamScopeMonitor {

namespace format = foamscope::format;

namespace {

using Place = Vector<double>;

// In full, and whatever the locale.
std::string textOf(const Place& place) {
    std::string text;
    for (const double coordinate : place) {
        std::array<char, 32> digits{};
        text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), coordinate).ptr);
        text += ' ';
    }
    text.pop_back();
    return text;
}

// From the points alone: the mesh's own bounds are those of all ranks, and asking for the cells'
// centres would have them computed.
void describePlace(const polyMesh& mesh, format::Entries& entries) {
    const pointField& points = mesh.points();
    const label count = std::min(mesh.nPoints(), points.size());
    if (count == 0) {
        return;
    }
    Place sum(Zero);
    Place least(points[0]);
    Place most(least);
    for (label index = 0; index < count; ++index) {
        const point& stored = points[index];  // In single precision in some builds.
        const Place place(stored.x(), stored.y(), stored.z());
        sum += place;
        least = min(least, place);
        most = max(most, place);
    }
    entries["centre"] = textOf(sum / static_cast<double>(count));
    entries["min"] = textOf(least);
    entries["max"] = textOf(most);
}

}  // namespace

void describeSubdomains(const Time& runTime, format::Facts& facts) {
    const foamscope::Untrapped untrapped;
    for (const polyMesh* mesh : meshesOf(runTime)) {
        facts.push_back({"subdomain",
                         {{"region", regionOf(*mesh)}, {"cells", std::to_string(mesh->nCells())}}});
        if (mesh->nCells() > 0) {
            describePlace(*mesh, facts.back().entries);
        }
    }
}

}  // namespace Foam::foamScopeMonitor
