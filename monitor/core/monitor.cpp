#include "monitor/core/monitor.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "format/location.h"
#include "monitor/core/machine.h"
#include "monitor/core/untrapped.h"

namespace foamscope::monitor {
namespace {

// For the ways out of a program that run no destructor of ours.
std::atomic<Spool*> open_spool{nullptr};
std::atomic<const char*> reason_at_exit{format::end_reason::exited};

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
                         {{"host", host_name()},
                          {"cpus", allowed_cpus()},
                          {"world_rank", std::to_string(setup.world_rank)}}};
    if (const auto age = process_age_ns(); age && setup.from_process_start) {
        rank.entries["before_monitor_ns"] = std::to_string(*age);
    }
    return rank;
}

}  // namespace

Monitor::Monitor(Setup setup) noexcept {
    const Untrapped untrapped;
    if (!setup.directory.empty()) {
        attempt([&] { open_capture(setup); });
    }
    attempt([&] {
        intercept::start_tally(static_cast<std::size_t>(setup.world_size));
        recorder_.emplace();
        recording_ = true;
    });
}

Monitor::~Monitor() { finish(format::end_reason::stopped); }

void Monitor::open_capture(Setup& setup) {
    // Without a shared file system, the directory is new on this host.
    std::error_code reported_below;
    std::filesystem::create_directories(setup.directory, reported_below);
    const auto file = format::host_file(std::filesystem::absolute(setup.directory), host_name());
    if (create_if_absent(file)) {
        setup.facts.push_back(describe_host());
    }
    setup.facts.push_back(describe_rank(setup));
    spool_.emplace(file, setup.origin, setup.flush_interval);
    spool_->add(setup.facts);

    reason_at_exit = format::end_reason::exited;
    open_spool = &*spool_;
    intercept::tally.on_abort = [] { finish_open_spool(format::end_reason::aborted); };
    [[maybe_unused]] static const int registered =
        std::atexit([] { finish_open_spool(reason_at_exit); });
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
    record([&] { recorder_->scope_tree().enter(token, kind, name, Reading::now()); });
}

void Monitor::leave(const void* token) noexcept {
    if (recording_ && recorder_->scope_tree().is_open(token)) {
        recorder_->scope_tree().leave(token, Reading::now());
    }
}

bool Monitor::is_inside(format::ScopeKind kind) noexcept {
    return recording_ && recorder_->scope_tree().current_kind() == kind;
}

void Monitor::add(const Solve& solve) noexcept {
    record([&] { recorder_->add(solve); });
}

void Monitor::close_record(format::RecordKind kind, std::span<const format::Cell> gauges) noexcept {
    record([&] {
        reason_at_exit = format::end_reason::exited;
        const auto cells = recorder_->close(kind, gauges);
        ledger_.add(kind, cells);
        if (spool_) {
            spool_->add(cells, recorder_->tables());
        }
    });
}

void Monitor::set_flush_interval(std::chrono::nanoseconds flush_interval) noexcept {
    if (spool_) {
        attempt([&] { spool_->set_flush_interval(flush_interval); });
    }
}

void Monitor::reach_possible_end() noexcept {
    if (spool_ && recording_) {
        attempt([&] { spool_->flush(); });
        reason_at_exit = format::end_reason::finished;
    }
}

void Monitor::finish(const char* reason) noexcept {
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
