// The function object that records where a solver's time goes. Add to system/controlDict:
//
//     functions
//     {
//         foamScope
//         {
//             type            foamScope;
//             libs            (foamScope);
//             flushInterval   5;      // Optional: the most seconds that a crash may lose
//         }
//     }
//
// and afterwards run "foamscope report" on the case.
#pragma once

#include <memory>

#include "functionObject.H"

namespace Foam::foamScopeMonitor {
class Session;
}

namespace Foam::functionObjects {

class foamScope : public functionObject {
public:
    TypeName("foamScope");

    foamScope(const word& name, const Time& runTime, const dictionary& dict);

    bool read(const dictionary& dict) override;
    bool execute() override;
    bool write() override;
    bool end() override;

    //- Time::run asks this once all objects have started, which is where start-up ends
    bool filesModified() const override;

private:
    //- Shared by all objects of this type; null under -postProcess and -dry-run
    std::shared_ptr<foamScopeMonitor::Session> session_;
};

}  // namespace Foam::functionObjects
