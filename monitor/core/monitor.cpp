#include "monitor/core/monitor.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <bit>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "comm/intercept/trace_log.h"
#include "comm/topology/host.h"
#include "comm/transport/loaded.h"
#include "comm/untrapped.h"
#include "format/location.h"
#include "monitor/core/machine.h"

namespace foamscope::monitor {
namespace {

// For the ways out of a program that run no destructor of ours.
std::atomic<Spool*> open_spool{nullptr};
std::atomic<const char*> reason_at_exit{format::end_reason::exited};

// Each block of samples names its functions anew, so they are not written more often.
constexpr std::uint64_t samples_interval_ns = 10'000'000'000;

Monitor* running = nullptr;

// Scopes that open inside an MPI call, in a user's reduction or error handler, are not recorded.
Monitor* monitor_of_this_thread() {
    return intercept::on_owner_thread() && !intercept::tally.busy ? running : nullptr;
}

// A forked child has the owner's thread id, but not the writer's thread.
void stop_in_child() {
    intercept::trace_log.is_on = false;
    intercept::stop_tally();
}

void finish_open_spool(const char* reason) {
    if (auto* spool = open_spool.exchange(nullptr)) {
        spool->finish(reason);
    }
}

// Of the ranks of a host, exactly one gets true.
bool create_if_absent(const std::filesystem::path& file) {
    const int descriptor = open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0 && errno != EEXIST) {
        throw std::system_error(errno, std::generic_category(), "cannot create " + file.string());
    }
    return descriptor >= 0 && close(descriptor) == 0;
}

format::Section describe_rank(const Setup& setup) {
    format::Section rank{"rank",
                         {{"host", topology::host_name()},
                          {"cpus", allowed_cpus()},
                          {"world_rank", std::to_string(setup.world_rank)}}};
    if (const auto age = process_age_ns(); age && setup.from_process_start) {
        rank.entries["before_monitor_ns"] = std::to_string(*age);
    }
    return rank;
}

}  // namespace

Monitor::Monitor(Setup setup) noexcept
    : has_steps_(setup.has_steps),
      trees_to_describe_(setup.origin.rank == 0 ? setup.trees : nullptr) {
    const Untrapped untrapped;
    if (!setup.directory.empty()) {
        attempt([&] { open_capture(setup); });
    }
    attempt([&] {
        intercept::start_tally(static_cast<std::size_t>(setup.world_size));
        if (const auto* status = transport::loaded_status()) {
            transport_.emplace(*status);
        } else if (setup.absent_transport != nullptr) {
            transport_.emplace(*setup.absent_transport);
        }
        recorder_.emplace(setup.trees);
        recording_ = true;
    });
    running = this;
}

Monitor::~Monitor() {
    finish(format::end_reason::stopped);
    running = nullptr;
}

void Monitor::open_capture(Setup& setup) {
    // Without a shared file system, the directory is new on this host.
    std::error_code reported_below;
    std::filesystem::create_directories(setup.directory, reported_below);
    const auto file = format::host_file(std::filesystem::absolute(setup.directory),
                                        topology::host_name() + setup.file_suffix);
    if (create_if_absent(file)) {
        setup.facts.push_back(describe_host());
    }
    setup.facts.push_back(describe_rank(setup));
    const auto& options = setup.options;
    probes_.emplace(options.probes);
    warning_ = probes_->warning();
    setup.facts.back().entries.merge(probes_->facts());
    spool_.emplace(file, setup.origin, options.flush_interval);
    spool_->add(setup.facts);
    // A single rank waits for nobody, but its scopes can still be wanted on a timeline.
    if (options.trace == TraceMode::all ||
        (options.trace == TraceMode::sampled && setup.origin.ranks > 1)) {
        tracer_.emplace(options, *spool_);
    }

    reason_at_exit = format::end_reason::exited;
    open_spool = &*spool_;
    intercept::tally.on_abort = [] { finish_open_spool(format::end_reason::aborted); };
    [[maybe_unused]] static const int registered =
        std::atexit([] { finish_open_spool(reason_at_exit); });
    [[maybe_unused]] static const int forks = pthread_atfork(nullptr, nullptr, stop_in_child);
}

// After an exception the recorder's tables may disagree, so it is not used again.
void Monitor::record(auto action) noexcept {
    if (recording_) {
        attempt([&] {
            recording_ = false;
            action();
            recording_ = true;
        });
    }
}

void Monitor::enter(const void* token, format::ScopeKind kind, std::string_view name) noexcept {
    record([&] {
        const auto now = Reading::now();
        recorder_->scope_tree().enter(token, kind, name, now);
        follow_scope(now.ticks);
    });
}

void Monitor::leave(const void* token) noexcept {
    if (recording_ && recorder_->scope_tree().is_open(token)) {
        const auto now = Reading::now();
        recorder_->scope_tree().leave(token, now);
        follow_scope(now.ticks);
    }
}

void Monitor::follow_scope(std::uint64_t ticks) noexcept {
    const auto& tree = recorder_->scope_tree();
    if (tracer_ && scope_ != tree.current()) {
        scope_ = tree.current();
        tracer_->scope_changed(scope_, ticks);
    }
    if (probes_ && phase_ != tree.current_phase()) {
        phase_ = tree.current_phase();
        probes_->enter_phase(phase_);
    }
}

bool Monitor::is_inside(format::ScopeKind kind) noexcept {
    return recording_ && recorder_->scope_tree().current_kind() == kind;
}

void Monitor::add(const Solve& solve) noexcept {
    record([&] { recorder_->add(solve); });
}

void Monitor::add_facts(const format::Facts& facts) noexcept {
    if (spool_ && recording_ && !facts.empty()) {
        attempt([&] { spool_->add(facts); });
    }
}

void Monitor::describe_trees() noexcept {
    if (trees_to_describe_ != nullptr) {
        attempt([&] { add_facts(trees_to_describe_->facts()); });
    }
}

void Monitor::close_record(format::RecordKind kind, std::vector<format::Cell> gauges,
                           std::optional<std::uint64_t> steps_left) noexcept {
    record([&] {
        reason_at_exit = format::end_reason::exited;
        if (probes_) {
            probes_->close_record(records_, gauges);
        }
        if (transport_) {
            transport_->close_record(kind, gauges);
        }
        ++records_;
        const auto cells = recorder_->close(kind, gauges);
        if (tracer_ && has_steps_) {
            tracer_->begin_step(records_, steps_left);
        } else if (tracer_ && kind == format::RecordKind::startup) {
            tracer_->begin_slices();
        }
        ledger_.add(kind, cells);
        if (intercept::monotonic_ns() - samples_taken_ns_ >= samples_interval_ns) {
            hand_over_samples();
        }
        if (spool_) {
            spool_->add(cells, recorder_->tables());
        }
    });
    // Not before a record has closed: `auto` measures its sizes during start-up.
    if (transport_) {
        attempt([&] { add_facts(transport_->new_facts()); });
    }
    // So that a run that is killed has most of what was learnt.
    if (std::has_single_bit(records_)) {
        describe_trees();
    }
}

void Monitor::hand_over_samples() noexcept {
    samples_taken_ns_ = intercept::monotonic_ns();
    attempt([&] {
        if (auto samples = probes_ && spool_ ? probes_->take_samples() : nullptr) {
            spool_->add_samples(std::move(samples));
        }
    });
}

void Monitor::end_traces() noexcept {
    if (tracer_) {
        tracer_->finish();
    }
    hand_over_samples();
    describe_trees();
}

void Monitor::set_flush_interval(std::chrono::nanoseconds flush_interval) noexcept {
    if (spool_) {
        attempt([&] { spool_->set_flush_interval(flush_interval); });
    }
}

void Monitor::reach_possible_end() noexcept {
    if (spool_ && recording_) {
        hand_over_samples();
        describe_trees();
        attempt([&] { spool_->flush(); });
        reason_at_exit = format::end_reason::finished;
    }
}

void Monitor::finish(const char* reason) noexcept {
    end_traces();
    tracer_.reset();
    probes_.reset();
    intercept::stop_tally();
    finish_open_spool(std::exchange(recording_, false) ? reason : format::end_reason::failed);
}

void Monitor::fail(const char* cause) noexcept {
    try {
        if (failure_.empty()) {
            failure_ = cause;
        }
    } catch (const std::bad_alloc&) {
        failure_ = "out of memory";  // Short enough to need none.
    }
}

const std::string& Monitor::failure() noexcept {
    if (failure_.empty() && spool_) {
        attempt([&] { failure_ = spool_->failure(); });
    }
    return failure_;
}

std::string Monitor::costliest_equation() const {
    return ledger_.costliest_equation(recorder_ ? recorder_->tables() : format::Tables{});
}

}  // namespace foamscope::monitor

// What FOAMSCOPE_SCOPE looks for.
#pragma GCC visibility push(default)
extern "C" {

void foamscope_enter_scope(const void* token, const char* name) {
    auto* monitor = foamscope::monitor::monitor_of_this_thread();
    if (monitor != nullptr && name != nullptr) {
        monitor->enter(token, foamscope::format::ScopeKind::user, name);
    }
}

void foamscope_leave_scope(const void* token) {
    if (auto* monitor = foamscope::monitor::monitor_of_this_thread()) {
        monitor->leave(token);
    }
}
}
#pragma GCC visibility pop
