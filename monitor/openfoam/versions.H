// All that differs between the releases of OpenFOAM. No other file tests OPENFOAM.
#pragma once

#include <string>

#include "UPstream.H"
#include "labelList.H"

namespace Foam::foamScopeMonitor::version {

//- A member function's mangled name, and the arguments that follow `this`
template <class... Arguments>
struct Member {
    std::string symbol;
};

inline const std::string labelCode = sizeof(label) == sizeof(int) ? "i" : "l";

// Profiling triggers

//- Whether a trigger asks possible() and then calls enter(). Otherwise its constructors do the
// work.
inline constexpr bool triggersAreEntered = OPENFOAM >= 2406;

inline const std::string trigger = "_ZN4Foam16profilingTrigger";
inline const std::string stringCode = "RKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE";

//- Takes the name of a trigger as a string
#if OPENFOAM >= 2406
inline const Member<const std::string&> nameTrigger{trigger + "5enterE" + stringCode};
#elif OPENFOAM >= 2312
inline const Member<const std::string&> nameTrigger{trigger + "C1E" + stringCode};
#else
inline const Member<const string&> nameTrigger{trigger + "C1ERKNS_6stringE"};
#endif

// Writing

//- What follows the class in the name of its writeObject()
#if OPENFOAM >= 2006
inline const Member<IOstreamOption, bool> writeObject{"11writeObjectENS_14IOstreamOptionEb"};
#else
inline const Member<IOstreamOption::streamFormat, IOstreamOption::versionNumber,
                    IOstreamOption::compressionType, bool>
    writeObject{
        "11writeObjectENS_14IOstreamOption12streamFormatENS1_13versionNumberENS1_"
        "15compressionTypeEb"};
#endif

// Clouds; cloudHooks.C shows both ways in which they move

inline constexpr bool parcelsGoStraightToBuffers = OPENFOAM >= 2206;

inline const std::string buffers = "_ZN4Foam14PstreamBuffers";

//- For the newer way
#if OPENFOAM >= 2306
inline const Member<const labelUList&, bool> sendToNeighbours{
    buffers + "22finishedNeighbourSendsERKNS_5UListI" + labelCode + "EEb"};
#else
inline const Member<const labelUList&, const labelUList&, bool> sendToNeighbours{
    buffers + "13finishedSendsERKNS_5UListI" + labelCode + "EES4_b"};
#endif

//- For the older way
inline const std::string buffersConstructor =
    buffers + "C1ENS_8UPstream10commsTypesEi" + labelCode + "NS_14IOstreamOption12streamFormatE";
#if OPENFOAM >= 2112
inline const Member<UPstream::commsTypes, int, label, IOstreamOption::streamFormat> makeBuffers{
    buffersConstructor};
#else
inline const Member<UPstream::commsTypes, int, label, IOstreamOption::streamFormat,
                    IOstreamOption::versionNumber>
    makeBuffers{buffersConstructor + "NS3_13versionNumberE"};
#endif

// Communication among all ranks. The first three do nothing in a serial run.

void barrier();
void broadcast(char* bytes, int size);

//- `all` is for the master, and takes `size` bytes from each rank
void gather(const char* mine, char* all, int size);

//- Returns the setting before
bool setParRun(bool on);

}  // namespace Foam::foamScopeMonitor::version
