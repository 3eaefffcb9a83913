#include "monitor/openfoam/Session.H"

#include <algorithm>
#include <array>
#include <climits>
#include <exception>
#include <utility>

#include "PstreamReduceOps.H"
#include "comm/intercept/mpi_hooks.h"
#include "format/location.h"
#include "monitor/core/io_hooks.h"
#include "monitor/openfoam/caseFacts.H"
#include "monitor/openfoam/cloudHooks.H"
#include "monitor/openfoam/scopeHooks.H"
#include "monitor/openfoam/solverHooks.H"
#include "monitor/openfoam/subdomains.H"
#include "monitor/openfoam/versions.H"
#include "monitor/symbols/names.h"

namespace Foam::foamScopeMonitor {

namespace format = foamscope::format;
namespace intercept = foamscope::intercept;

namespace {

constexpr std::string_view executeTriggerName = "functionObjects.execute()";
constexpr std::string_view endTriggerName = "functionObjects.end()";

Session* recording = nullptr;

// The master gets one value from each rank; the others get nothing.
template <class Plain>
std::vector<Plain> gather(const Plain& mine) {
    if (!UPstream::parRun()) {
        return {mine};
    }
    std::vector<Plain> all(UPstream::master() ? static_cast<std::size_t>(UPstream::nProcs()) : 0);
    version::gather(reinterpret_cast<const char*>(&mine), reinterpret_cast<char*>(all.data()),
                    sizeof(Plain));
    return all;
}

std::optional<std::uint64_t> stepsLeft(const Time& runTime) {
    const foamscope::Untrapped untrapped;
    const double steps = (runTime.endTime().value() - runTime.value()) / runTime.deltaTValue();
    return steps >= 0 && steps < 1e15 ? std::optional(static_cast<std::uint64_t>(steps) + 1)
                                      : std::nullopt;
}

}  // namespace

std::shared_ptr<Session> Session::join(const Time& runTime, const Options& options) {
    static std::weak_ptr<Session> running;
    auto session = running.lock();
    if (session) {
        session->update(options);
    } else {
        running = session = std::make_shared<Session>(runTime, options);
    }
    return session;
}

Session* Session::current() noexcept { return intercept::on_owner_thread() ? recording : nullptr; }

Session::Session(const Time& runTime, const Options& options)
    : time_(runTime),
      mpiMatches_(UPstream::parRun() && intercept::mpi_matches_build()),
      monitor_(prepare(options)),
      treeCollectives_(options, rebinder_ ? &*rebinder_ : nullptr),
      lastTimeIndex_(runTime.timeIndex()) {
    if (!setupFailure_.empty()) {
        monitor_.fail(setupFailure_.c_str());
    }
    monitor_.attempt([this] { requireMpiHooks(); });
    recording = this;
    allRanksSeeTriggers_ = returnReduce(rebinder_ && hasBoundTriggers(*rebinder_), andOp<bool>());
    if (UPstream::master() && !monitor_.warning().empty()) {
        Warning << "foamScope: " << monitor_.warning().c_str() << endl;
    }
    warnOnce(monitor_.failure());
}

Session::~Session() {
    const bool unwinding = std::uncaught_exceptions() > 0;
    if (!unwinding) {
        closeStep();
    }
    const char* earlyEnd = unwinding ? format::end_reason::exited : format::end_reason::stopped;
    // What follows the time loop is only shutting down, unless equations are still being solved.
    if (!atEnd_ || monitor_.span_has_solves()) {
        monitor_.close_record(format::RecordKind::tail);
    }
    monitor_.finish(atEnd_ ? format::end_reason::finished : earlyEnd);
    recording = nullptr;
    warnOnce(monitor_.failure());
}

foamscope::monitor::Setup Session::agreeOnSetup(const Options& options) {
    const fileName folder = time_.globalPath() / format::captures_folder;
    struct {
        std::uint64_t runId = foamscope::monitor::unix_time_ns();
        std::array<char, NAME_MAX + 1> directory{};
    } agreed;
    foamscope::monitor::Setup setup;
    if (UPstream::master()) {
        try {
            const auto made = format::create_capture_directory(folder.c_str(), time_.timeName());
            made.filename().string().copy(agreed.directory.data(), NAME_MAX);
            setup.facts = describeCase(time_);
        } catch (const std::filesystem::filesystem_error& error) {
            setupFailure_ = "cannot create " + std::string(folder) + ": " + error.code().message();
        } catch (const std::exception& error) {
            setupFailure_ = error.what();
        }
    }
    try {
        describeSubdomains(time_, setup.facts);
    } catch (const std::exception& error) {
        setupFailure_ = error.what();
    }
    version::broadcast(reinterpret_cast<char*>(&agreed), sizeof agreed);
    if (agreed.directory[0] != '\0') {
        directory_ = folder / agreed.directory.data();
        setup.directory = directory_.c_str();
    }
    setup.origin = {agreed.runId, static_cast<std::uint32_t>(UPstream::myProcNo()),
                    static_cast<std::uint32_t>(UPstream::nProcs())};
    if (mpiMatches_) {
        const auto world = intercept::mpi_world();
        setup.world_rank = world.rank;
        setup.world_size = world.size;
    }
    setup.options = options;
    setup.trees = &foamscope::monitor::innermost_trees();
    setup.from_process_start = time_.timeIndex() == time_.startTimeIndex();
    return setup;
}

// The hooks pass their calls on until there is a monitor. Installing them first fills the time that
// the kernel needs before it can count.
foamscope::monitor::Setup Session::prepare(const Options& options) {
    try {
        foamscope::monitor::Probes::warm_up(options.probes);
        if (mpiMatches_ || !UPstream::parRun()) {
            installHooks();
        }
    } catch (const std::exception& error) {
        setupFailure_ = error.what();
    }
    return agreeOnSetup(options);
}

void Session::installHooks() {
    auto hooks = foamscope::monitor::io_hooks();
    const auto add = [&hooks](const std::vector<intercept::Hook>& more) {
        hooks.insert(hooks.end(), more.begin(), more.end());
    };
    add(scopeHooks());
    add(solverHooks());
    add(cloudHooks());
    if (UPstream::parRun()) {
        add(intercept::mpi_hooks());
    }
    rebinder_.emplace(std::move(hooks), foamscope::monitor::is_monitored_object, meshUpdateHook);
}

// Without the wrappers all waiting would pass for computing: better no figure than that.
void Session::requireMpiHooks() {
    if (UPstream::parRun() && !(rebinder_ && rebinder_->has_bound("MPI_Allreduce"))) {
        monitor_.finish(format::end_reason::failed);
        throw std::runtime_error(
            mpiMatches_
                ? "this solver's MPI calls cannot be rebound"
                : "the solver uses " + intercept::mpi_library_version() +
                      ", and libfoamScope was built for another MPI, as " FOAMSCOPE_BUILD
                      ". Put the solver's mpicc first on PATH and run foamscope's ./Allwmake");
    }
}

void Session::update(const Options& options) {
    monitor_.set_flush_interval(options.flush_interval);
    treeCollectives_.keepDespite(options);
}

void Session::endStartUp() {
    if (std::exchange(startingUp_, false)) {
        monitor_.close_record(format::RecordKind::startup);
    }
}

// A step ends when the function objects have run for a new time index, so that their cost lands
// in the step that they look at, and sub-cycles stay inside theirs.
void Session::closeStep() {
    if (std::exchange(lastTimeIndex_, time_.timeIndex()) == time_.timeIndex()) {
        return;
    }
    startingUp_ = atEnd_ = false;
    monitor_.attempt([this] {
        monitor_.close_record(format::RecordKind::step, gauges(time_), stepsLeft(time_));
    });
    librariesChanged();
    if (UPstream::master()) {
        warnOnce(monitor_.failure());
    }
}

void Session::objectExecuted() {
    if (executeTrigger_ == nullptr) {
        closeStep();
    }
}

void Session::objectEnded() {
    if (endTrigger_ == nullptr) {
        endTogether();
    }
}

void Session::triggerEntered(const void* trigger, std::string_view name) {
    if (name == executeTriggerName) {
        executeTrigger_ = trigger;
    } else if (name == endTriggerName && allRanksSeeTriggers_) {
        endTrigger_ = trigger;
    }
    if (const auto scope = foamscope::symbols::scope_of_trigger(name)) {
        monitor_.enter(trigger, scope->kind, scope->name);
    }
}

void Session::triggerLeft(const void* trigger) {
    monitor_.leave(trigger);
    if (trigger == executeTrigger_) {
        executeTrigger_ = nullptr;
        closeStep();
    } else if (trigger == endTrigger_) {
        endTrigger_ = nullptr;
        if (std::uncaught_exceptions() == 0) {
            endTogether();
        }
    }
}

void Session::librariesChanged() {
    if (rebinder_) {
        monitor_.attempt([this] { rebinder_->refresh(); });
    }
}

// The recording goes on: adjointOptimisationFoam, for one, ends and resumes its time loop.
void Session::endTogether() {
    closeStep();
    if (std::exchange(atEnd_, true)) {
        return;
    }
    // Ranks that are done early would wait in MPI_Finalize, out of our sight. Here it is measured.
    version::barrier();
    monitor_.close_record(format::RecordKind::tail);
    monitor_.reach_possible_end();

    const intercept::Raised uncounted(intercept::tally.busy);
    const auto sums = gather(monitor_.sums());
    const auto failure = firstFailureOfAnyRank();
    warnOnce(failure);
    const auto measured = [](const auto& rank) { return rank.wall_ns > 0; };
    if (UPstream::master() && std::all_of(sums.begin(), sums.end(), measured)) {
        const std::string whereToLook =
            failure.empty()
                ? "full report: foamscope report " + std::string(directory_.relative(cwd()))
                : "the capture is missing or incomplete";
        monitor_.attempt([&] {
            Info << foamscope::monitor::summarise(sums, monitor_.costliest_equation(), whereToLook)
                        .c_str()
                 << flush;
        });
    }
}

std::string Session::firstFailureOfAnyRank() {
    if (!returnReduce(!monitor_.failure().empty(), orOp<bool>())) {
        return {};
    }
    std::array<char, 256> mine{};
    monitor_.failure().copy(mine.data(), mine.size() - 1);
    for (const auto& failure : gather(mine)) {
        if (failure[0] != '\0') {
            return failure.data();
        }
    }
    return {};
}

// Only the master speaks, or a full disk would warn once for each of a thousand ranks.
void Session::warnOnce(const std::string& failure) {
    if (!failure.empty() && UPstream::master() && !std::exchange(warned_, true)) {
        Warning << "foamScope: " << failure.c_str() << ". The solver runs on, unrecorded." << endl;
    }
}

}  // namespace Foam::foamScopeMonitor
