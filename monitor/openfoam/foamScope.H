// The function object that records where a solver's time goes. Add to system/controlDict:
//
//     functions
//     {
//         foamScope
//         {
//             type            foamScope;
//             libs            (foamScope);
//
//             // Optional, with their defaults
//             flushInterval   5;          // The most seconds that a crash may lose
//             trace           sampled;    // off | sampled | all
//             traceBudget     4;          // MiB for each rank
//             counters        default;    // off | default | (PAPI_TOT_CYC ...)
//             sampleRate      50;         // Samples of the program counter in a second
//             collectives     off;        // off | tree | two-level | binomial | auto
//             topology        none;       // For those: "topology.conf" or a site file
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
