#include "monitor/preload/session.h"

#include <fcntl.h>
#include <mpi.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <utility>

#include "comm/intercept/mpi_hooks.h"
#include "comm/intercept/tickets.h"
#include "format/location.h"
#include "monitor/core/io_hooks.h"
#include "monitor/core/monitor.h"
#include "monitor/preload/backends.h"
#include "monitor/preload/environment.h"
#include "monitor/preload/transport.h"

namespace foamscope::preload {
namespace {

namespace fs = std::filesystem;
using intercept::tally;

std::string variable(const char* name, const char* fallback) {
    const char* value = std::getenv(name);
    return value != nullptr && *value != '\0' ? value : fallback;
}

// With "mpirun A : B", B may run without us, and a collective of ours would hang the job.
bool may_communicate() { return variable("OMPI_NUM_APP_CTX", "1") == "1"; }

struct Place {
    std::uint64_t run_id = 0;
    std::array<char, PATH_MAX> name{};  ///< Of the capture's directory; empty if none was made.

    void set_name(const fs::path& directory) {
        directory.filename().string().copy(name.data(), name.size() - 1);
    }
};

Place make_numbered_place(const fs::path& output) {
    Place place{monitor::unix_time_ns()};
    place.set_name(format::create_capture_directory(output, "0"));
    return place;
}

// Every rank comes to the same place alone: by the launcher's key for the job, and the
// directory's time of birth.
Place make_keyed_place(const fs::path& output) {
    const auto key = std::hash<std::string>()(
        variable("OMPI_MCA_orte_precondition_transports", "") + variable("PMIX_NAMESPACE", ""));
    const auto directory = output / ("job_" + std::to_string(key));
    fs::create_directories(directory);
    Place place{key >> 4U};
    struct statx status {};
    if (statx(AT_FDCWD, directory.c_str(), 0, STATX_BTIME, &status) == 0 &&
        (status.stx_mask & STATX_BTIME) != 0) {
        place.run_id = static_cast<std::uint64_t>(status.stx_btime.tv_sec) * 1'000'000'000U +
                       status.stx_btime.tv_nsec;
    }
    place.set_name(directory);
    return place;
}

class Session {
public:
    Session() : world_(intercept::mpi_world()) {
        const fs::path output = variable(output_variable, format::captures_folder);
        std::string failure;
        const auto place = agree_on_place(output, failure);
        monitor::Options options;
        for (const auto& option : monitor::option_table) {
            option.parse(options, variable(option.variable, option.fallback));
        }
        // A record is closed after a fifth of the interval, and written within the rest.
        record_ns_ = static_cast<std::uint64_t>(std::clamp<std::int64_t>(
            options.flush_interval.count() / 5, 10'000'000, 1'000'000'000));
        options.flush_interval -= options.flush_interval / 5;
        monitor::Setup setup{.directory = place.name[0] == 0 ? "" : output / place.name.data(),
                             .origin = {place.run_id, static_cast<std::uint32_t>(world_.rank),
                                        static_cast<std::uint32_t>(world_.size)},
                             .world_rank = world_.rank,
                             .world_size = world_.size,
                             .options = options,
                             .has_steps = false,
                             .facts = {},
                             .trees = &monitor::own_trees(),
                             .absent_transport = absent_transport()};
        if (world_.rank == 0 || !may_communicate()) {
            setup.facts.push_back({"run",
                                   {{"program", program_invocation_short_name},
                                    {"monitor", "preload"},
                                    {"foamscope", FOAMSCOPE_VERSION},
                                    {"mpi", intercept::mpi_library_version()}}});
        }
        monitor_.emplace(std::move(setup));
        if (!failure.empty()) {
            monitor_->fail(failure.c_str());
        }
        if (world_.rank == 0 && !monitor_->warning().empty()) {
            warn(monitor_->warning());
        }
        monitor_->attempt([&] { io_.emplace(monitor::io_hooks(), monitor::is_monitored_object); });
        start_transport(may_communicate());
        start_backends(options, *monitor_, may_communicate());
        if (may_communicate()) {
            PMPI_Barrier(MPI_COMM_WORLD);
        }
        close_record(format::RecordKind::startup);
    }

    void close_record(format::RecordKind kind) {
        monitor_->close_record(kind);
        if (io_) {
            monitor_->attempt([&] { io_->refresh(); });
        }
        if (world_.rank == 0) {
            warn_once();
        }
        // The tick's rate is learnt from the run so far.
        const auto now = intercept::ticks();
        const auto so_far_ns = intercept::monotonic_ns() - begin_ns_;
        const auto wait = __uint128_t{now - begin_ticks_} * record_ns_ / (so_far_ns + 1);
        tally.deadline = now + static_cast<std::uint64_t>(wait);
    }

    void close_last_record() {
        close_record(format::RecordKind::interval);
        monitor_->end_traces();
    }

    void end() {
        wait_for_all();
        monitor_->close_record(format::RecordKind::interval);
        monitor_->finish(format::end_reason::finished);
        io_.reset();
        monitor::own_trees().switch_off();

        int first_to_fail = monitor_->failure().empty() ? world_.size : world_.rank;
        if (may_communicate()) {
            PMPI_Allreduce(MPI_IN_PLACE, &first_to_fail, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
        }
        if (first_to_fail == world_.rank) {
            warn_once();
        }
    }

private:
    // MPI_Finalize would make the ranks wait for each other. Waiting here shows how long.
    static void wait_for_all() {
        using intercept::trace_log;
        const auto begin = intercept::ticks();
        if (may_communicate()) {
            const intercept::Raised busy(tally.busy);
            PMPI_Barrier(MPI_COMM_WORLD);
        }
        const auto end = intercept::ticks();
        intercept::book_call(intercept::Call::Finalize, intercept::elapsed(begin, end));
        trace_log.call_returned(begin, end);
        if (trace_log.is_on && may_communicate()) {
            intercept::note_start(
                intercept::collective_ticket(intercept::Pattern::all_to_all, MPI_COMM_WORLD, 0), 0);
            trace_log.add_call(intercept::Call::Finalize, begin, end);
        }
    }

    Place agree_on_place(const fs::path& output, std::string& failure) const {
        Place place;
        try {
            if (!may_communicate()) {
                place = make_keyed_place(output);
            } else if (world_.rank == 0) {
                place = make_numbered_place(output);
            }
        } catch (const fs::filesystem_error& error) {
            failure = "cannot create " + output.string() + ": " + error.code().message();
        }
        if (may_communicate()) {
            PMPI_Bcast(&place, sizeof place, MPI_BYTE, 0, MPI_COMM_WORLD);
        }
        return place;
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
    intercept::World world_;
    std::optional<monitor::Monitor> monitor_;
    std::optional<intercept::Rebinder> io_;
    bool warned_ = false;
};

// Never destroyed: MPI_Finalize may be called from a static destructor.
Session* session = nullptr;

pid_t session_process = 0;

// Books the open slice before the monitor ends the capture. Only its own thread may, not from a
// signal that interrupts an MPI call, and not in a forked child.
void close_last_slice() {
    if (intercept::on_owner_thread() && !tally.busy && getpid() == session_process) {
        session->close_last_record();
    }
}

void close_last_slice_on_abort_or_exit() {
    session_process = getpid();
    std::atexit(close_last_slice);
    static const auto end_capture = tally.on_abort.load();
    if (end_capture != nullptr) {
        tally.on_abort = [] {
            close_last_slice();
            end_capture();
        };
    }
}

}  // namespace

void warn(const std::string& message) {
    std::fprintf(stderr, "foamscope: warning: %s\n", message.c_str());
}

void warn_in_parts(std::initializer_list<const char*> parts) noexcept {
    try {
        warn(std::accumulate(parts.begin(), parts.end(), std::string()));
    } catch (const std::bad_alloc&) {
        // Then the warning is all that is lost.
    }
}

// Open MPI lists the number of ranks of each program that it started.
bool is_first_of_its_program() {
    const char* sizes = std::getenv("OMPI_APP_CTX_NUM_PROCS");
    long left = intercept::mpi_world().rank;
    for (char* end = nullptr; left > 0 && sizes != nullptr; sizes = end == sizes ? nullptr : end) {
        left -= std::strtol(sizes, &end, 10);
    }
    return left == 0;
}

void begin_session() noexcept {
    if (session != nullptr) {
        return;
    }
    try {
        tally.on_deadline = [] { session->close_record(format::RecordKind::interval); };
        session = new Session;
        close_last_slice_on_abort_or_exit();
    } catch (const std::bad_alloc&) {
        std::fputs("foamscope: warning: out of memory; nothing is recorded\n", stderr);
    }
}

void end_session() noexcept {
    static bool ended = false;
    if (session != nullptr && !std::exchange(ended, true)) {
        session->end();
    }
}

bool session_has_begun() noexcept { return session != nullptr; }

}  // namespace foamscope::preload
