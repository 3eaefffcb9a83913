#include "monitor/preload/session.h"

#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include "comm/intercept/mpi_hooks.h"
#include "comm/intercept/tickets.h"
#include "comm/topology/host.h"
#include "format/location.h"
#include "monitor/core/io_hooks.h"
#include "monitor/core/monitor.h"
#include "monitor/preload/backends.h"
#include "monitor/preload/environment.h"
#include "monitor/preload/meeting.h"
#include "monitor/preload/place.h"
#include "monitor/preload/run_facts.h"
#include "monitor/preload/transport.h"
#include "monitor/preload/warning.h"
#include "monitor/symbols/watch.h"

namespace foamscope::preload {
namespace {

namespace fs = std::filesystem;
using format::RecordKind;
using intercept::tally;

// With "mpirun A : B", B may run without us, and a collective of ours would hang the job.
bool may_communicate() { return variable("OMPI_NUM_APP_CTX", "1") == "1"; }

void close_on_abort_or_exit();

// Whether a program has time steps shows only when they begin. So each is recorded in slices, and
// a time loop replaces that capture with one of steps.
class Session {
public:
    Session() {
        for (const auto& option : monitor::option_table) {
            option.parse(options_, variable(option.variable, option.fallback));
        }
        // A record is closed after a fifth of the interval, and written within the rest.
        record_ns_ = static_cast<std::uint64_t>(std::clamp<std::int64_t>(
            options_.flush_interval.count() / 5, 10'000'000, 1'000'000'000));
        options_.flush_interval -= options_.flush_interval / 5;
    }

    [[nodiscard]] bool is_open() const { return monitor_ && !has_ended_; }
    [[nodiscard]] bool is_serial() const { return !uses_mpi_; }

    void begin_with_mpi() {
        if (uses_mpi_) {
            return;
        }
        // A serial solver may start MPI for a library such as PETSc.
        if (has_steps_ && intercept::mpi_world().size == 1) {
            return;
        }
        if (has_steps_ && monitor_) {
            monitor_->finish(format::end_reason::stopped);
        } else {
            discard();
        }
        uses_mpi_ = true;
        has_steps_ = false;
        world_ = intercept::mpi_world();
        if (may_communicate()) {
            meeting_.arrange(symbols::is_watching());
        }
        agree_on_place();
        open();
        start_transport(may_communicate());
        start_backends(options_, *monitor_, may_communicate());
        if (may_communicate()) {
            PMPI_Barrier(MPI_COMM_WORLD);
        }
        close_record(RecordKind::startup);
    }

    void begin_alone() {
        agree_on_place();
        open();
        close_record(RecordKind::startup);
    }

    // Leaves a serial program's directory as if it had never been made.
    void discard() {
        symbols::record_into(nullptr);
        if (is_serial() && monitor_) {
            monitor_.reset();
            remove_slices();
            std::error_code ignored;
            fs::remove(directory_, ignored);
        }
    }

    void begin_steps() {
        if (is_serial()) {
            has_steps_ = true;
            begin_alone();
        } else if (is_open() && meeting_.is_arranged()) {
            has_steps_ = true;
            ++run_id_;
            open();
            // A rank that takes long to begin would look slow in the first step.
            if (meeting_.attend()) {
                remove_slices();
            }
            close_record(RecordKind::startup);
        } else if (is_open()) {
            symbols::note_missing(
                "time steps were not told apart, since the job may have several programs");
        }
    }

    void close_step(std::vector<format::Cell> gauges) {
        if (has_steps_ && is_open()) {
            close_record(RecordKind::step, std::move(gauges));
        }
    }

    void close_record(RecordKind kind, std::vector<format::Cell> gauges = {}) {
        monitor_->close_record(kind, std::move(gauges));
        if (io_) {
            monitor_->attempt([&] { io_->refresh(); });
        }
        describe_anew();
        if (world_.rank == 0) {
            warn_once();
        }
        if (!has_steps_) {
            // The tick's rate is learnt from the run so far.
            const auto now = intercept::ticks();
            const auto so_far_ns = intercept::monotonic_ns() - begin_ns_;
            const auto wait = __uint128_t{now - begin_ticks_} * record_ns_ / (so_far_ns + 1);
            tally.deadline = now + static_cast<std::uint64_t>(wait);
        }
    }

    // Half a step would pass for a quick one.
    void break_off() {
        if (!has_steps_ && !std::exchange(has_broken_off_, true)) {
            close_record(RecordKind::interval);
        }
        monitor_->end_traces();
    }

    void end() {
        monitor_->attempt([&] {
            if (auto gauges = symbols::take_open_step()) {
                close_step(std::move(*gauges));
            }
        });
        has_ended_ = true;
        if (uses_mpi_) {
            wait_for_all();
        }
        monitor_->close_record(has_steps_ ? RecordKind::tail : RecordKind::interval);
        describe_anew();
        monitor_->finish(format::end_reason::finished);
        io_.reset();
        monitor::own_trees().switch_off();

        int first_to_fail = monitor_->failure().empty() ? world_.size : world_.rank;
        if (communicates()) {
            meeting_.dissolve();
            PMPI_Allreduce(MPI_IN_PLACE, &first_to_fail, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
        }
        if (has_steps_) {
            remove_slices();
        }
        if (first_to_fail == world_.rank) {
            warn_once();
        }
    }

private:
    [[nodiscard]] bool communicates() const { return uses_mpi_ && may_communicate(); }
    [[nodiscard]] bool describes_run() const { return world_.rank == 0 || !communicates(); }

    void open() {
        symbols::record_into(nullptr);
        monitor_.reset();
        revision_ = symbols::description_revision();
        run_ = {.uses_mpi = uses_mpi_, .ranks = world_.size, .has_steps = has_steps_};
        monitor_.emplace(
            monitor::Setup{.directory = directory_,
                           // Another rank of the host may still be writing slices.
                           .file_suffix = has_steps_ && uses_mpi_ ? ".steps" : "",
                           .origin = {run_id_, static_cast<std::uint32_t>(world_.rank),
                                      static_cast<std::uint32_t>(world_.size)},
                           .world_rank = world_.rank,
                           .world_size = world_.size,
                           .options = options_,
                           .has_steps = has_steps_,
                           .facts = describes_run() ? first_facts_of(run_) : format::Facts(),
                           .trees = &monitor::own_trees(),
                           .absent_transport = absent_transport()});
        if (!failure_.empty()) {
            monitor_->fail(failure_.c_str());
        }
        if (world_.rank == 0 && !monitor_->warning().empty() &&
            !std::exchange(warned_of_options_, true)) {
            warn(monitor_->warning());
        }
        if (!io_) {
            monitor_->attempt(
                [&] { io_.emplace(monitor::io_hooks(), monitor::is_monitored_object); });
        }
        symbols::record_into(&*monitor_);
        close_on_abort_or_exit();
    }

    void describe_anew() {
        if (std::exchange(revision_, symbols::description_revision()) !=
                symbols::description_revision() &&
            describes_run()) {
            monitor_->attempt([&] { monitor_->add_facts({section_of(run_)}); });
        }
    }

    void remove_slices() const {
        if (!directory_.empty() && (uses_mpi_ || !has_steps_)) {
            unlink(format::host_file(directory_, topology::host_name()).c_str());
        }
    }

    // MPI_Finalize would make the ranks wait for each other. Waiting here shows how long.
    void wait_for_all() const {
        using intercept::trace_log;
        const auto begin = intercept::ticks();
        if (communicates()) {
            const intercept::Raised busy(tally.busy);
            PMPI_Barrier(MPI_COMM_WORLD);
        }
        const auto end = intercept::ticks();
        intercept::book_call(intercept::Call::Finalize, intercept::elapsed(begin, end));
        trace_log.call_returned(begin, end);
        if (trace_log.is_on && communicates()) {
            intercept::note_start(
                intercept::collective_ticket(intercept::Pattern::all_to_all, MPI_COMM_WORLD, 0), 0);
            trace_log.add_call(intercept::Call::Finalize, begin, end);
        }
    }

    void agree_on_place() {
        const fs::path output = variable(output_variable, format::captures_folder);
        Place place;
        failure_.clear();
        try {
            if (uses_mpi_ && !may_communicate()) {
                place = make_keyed_place(output);
            } else if (world_.rank == 0) {
                place = make_numbered_place(output);
            }
        } catch (const fs::filesystem_error& error) {
            failure_ = "cannot create " + output.string() + ": " + error.code().message();
        }
        if (communicates()) {
            PMPI_Bcast(&place, sizeof place, MPI_BYTE, 0, MPI_COMM_WORLD);
        }
        run_id_ = place.run_id;
        directory_ = place.name[0] == 0 ? "" : output / place.name.data();
    }

    void warn_once() {
        if (!warned_ && !monitor_->failure().empty()) {
            warned_ = true;
            monitor_->attempt(
                [&] { warn(monitor_->failure() + ". The program runs on, unrecorded."); });
        }
    }

    std::uint64_t begin_ns_ = intercept::monotonic_ns();
    std::uint64_t begin_ticks_ = intercept::ticks();
    std::uint64_t record_ns_ = 0;
    monitor::Options options_;
    intercept::World world_;
    Meeting meeting_;
    fs::path directory_;
    std::uint64_t run_id_ = 0;
    std::string failure_;
    RunKind run_;
    std::size_t revision_ = 0;
    std::optional<monitor::Monitor> monitor_;
    std::optional<intercept::Rebinder> io_;
    bool uses_mpi_ = false;
    bool has_steps_ = false;
    bool has_broken_off_ = false;
    bool has_ended_ = false;
    bool warned_ = false;
    bool warned_of_options_ = false;
};

// Never destroyed: MPI_Finalize may be called from a static destructor.
Session* session = nullptr;

pid_t session_process = 0;

// Makes the session if there is none. A forked child leaves its parent's alone.
void with_session(auto action) noexcept {
    const Untrapped untrapped;
    try {
        if (session == nullptr) {
            tally.on_deadline = [] { session->close_record(RecordKind::interval); };
            session = new Session;
            session_process = getpid();
        }
        if (getpid() == session_process) {
            action(*session);
        }
    } catch (const std::exception& error) {
        warn_in_parts({error.what(), "; nothing is recorded"});
    }
}

// Books what is open before the monitor ends the capture. Only its own thread may, and not from a
// signal that interrupts an MPI call.
void close_last_record(int status, void* /*unused*/) {
    if (intercept::on_owner_thread() && !tally.busy) {
        with_session([&](Session& open) {
            if (open.is_open()) {
                status == 0 && open.is_serial() ? open.end() : open.break_off();
            }
        });
    }
}

// The handler that is registered last runs first, and so before the monitor's.
void close_on_abort_or_exit() {
    on_exit(close_last_record, nullptr);
    static void (*end_capture)() = nullptr;
    if (const auto of_monitor = tally.on_abort.load()) {
        end_capture = of_monitor;
        tally.on_abort = [] {
            close_last_record(1, nullptr);
            end_capture();
        };
    }
}

void begin_serial_session() noexcept {
    if (session == nullptr) {
        with_session([](Session& made) { made.begin_alone(); });
    }
}

}  // namespace

bool is_launched_process() {
    return variable(launched_pid_variable, "") == std::to_string(getpid());
}

void begin_session() noexcept {
    with_session([](Session& any) { any.begin_with_mpi(); });
}

void end_session() noexcept {
    if (session != nullptr && session->is_open() && !session->is_serial()) {
        with_session([](Session& open) { open.end(); });
    }
}

bool session_has_begun() noexcept { return session != nullptr; }

void follow_openfoam() noexcept {
    symbols::watch_openfoam({
        // The small utilities of a script would hide its solver's capture behind newer ones.
        .case_opens = [] { is_launched_process() ? begin_serial_session() : void(); },
        .meshing_begins = begin_serial_session,
        // The function object is to find the first name for a capture free.
        .loop_nears =
            [] { with_session([](Session& any) { any.is_serial() ? any.discard() : void(); }); },
        .loop_begins = [] { with_session([](Session& any) { any.begin_steps(); }); },
        .step_ends =
            [](std::vector<format::Cell> gauges) {
                with_session([&](Session& any) { any.close_step(std::move(gauges)); });
            },
    });
}

}  // namespace foamscope::preload
