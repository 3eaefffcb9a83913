// A function object that does one thing to a run, at one step:
//
//     type testAction; libs (testAction); step 3; rank 0; action sleep; seconds 1;
//
// It first sleeps for `seconds`. Without `rank`, all ranks act. With `meet true`, all then meet.
#include <mpi.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <thread>

#include "Time.H"
#include "addToRunTimeSelectionTable.H"
#include "functionObject.H"

namespace Foam {

class testAction : public functionObject {
public:
    TypeName("testAction");

    testAction(const word& name, const Time& runTime, const dictionary& dict)
        : functionObject(name), time_(runTime), dict_(dict) {}

    bool execute() override {
        const label me = UPstream::myProcNo();
        if (time_.timeIndex() != dict_.get<label>("step")) {
            return true;
        }
        if (dict_.getOrDefault("rank", me) == me) {
            std::this_thread::sleep_for(
                std::chrono::duration<double>(dict_.getOrDefault<scalar>("seconds", 0)));
            act(dict_.get<word>("action"));
        }
        if (dict_.getOrDefault("meet", false) && UPstream::parRun()) {
            MPI_Barrier(MPI_COMM_WORLD);
        }
        return true;
    }

    bool write() override { return true; }

private:
    void act(const word& action) const {
        if (action == "kill") {
            std::raise(SIGKILL);
        } else if (action == "fatal") {
            FatalErrorInFunction << "as asked" << exit(FatalError);
        } else if (action == "divide") {
            const volatile scalar zero = 0;
            Info << 1 / zero << endl;
        } else if (action == "scan") {
            int value = 1;
            MPI_Scan(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        } else if (action == "edit") {
            // OpenFOAM overlooks a change unless the file's time has moved on by some seconds.
            const std::filesystem::path file = "system/controlDict";
            const auto later = std::filesystem::last_write_time(file) + std::chrono::minutes(1);
            std::filesystem::rename(dict_.get<fileName>("from").c_str(), file);
            std::filesystem::last_write_time(file, later);
        }
    }

    const Time& time_;
    dictionary dict_;
};

defineTypeNameAndDebug(testAction, 0);
addToRunTimeSelectionTable(functionObject, testAction, dictionary);

}  // namespace Foam
