#include "monitor/probes/probes.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <optional>
#include <stdexcept>

#include "comm/intercept/loaded_objects.h"
#include "monitor/probes/phase_counters.h"
#include "monitor/probes/resolve.h"
#include "monitor/probes/sampler.h"
#include "monitor/probes/scheduler.h"

namespace foamscope::monitor {
namespace {

constexpr bool has_libdw = FOAMSCOPE_HAS_LIBDW;

// A forked child shares its parent's counters, and its timers' numbers mean nothing.
std::atomic<unsigned> forks{0};

// Valgrind would bury the user's errors in ours: it reports each unused word of the stack that a
// sample looks at, and does not know the string functions of PAPI's own C library.
void refuse_valgrind() {
    for (const auto& object : intercept::loaded_objects()) {
        if (object.path.find("/vgpreload_") != std::string::npos) {
            throw std::runtime_error("the program runs under Valgrind");
        }
    }
}

std::unique_ptr<EventSet> open_events([[maybe_unused]] const std::vector<std::string>& wanted) {
    refuse_valgrind();
#ifdef FOAMSCOPE_PAPI_LIBRARY
    return open_papi(wanted);
#else
    throw std::runtime_error("foamscope was built without PAPI");
#endif
}

// The program may be between a call that has failed and its look at errno.
class KeptErrno {
public:
    KeptErrno() = default;
    ~KeptErrno() { errno = value_; }
    KeptErrno(const KeptErrno&) = delete;
    KeptErrno& operator=(const KeptErrno&) = delete;

private:
    int value_ = errno;
};

}  // namespace

struct Probes::Parts {
    unsigned forks_before = forks;
    format::Entries facts;
    std::string warning;
    std::optional<PhaseCounters> counters;
    std::optional<Sampler> sampler;
    SchedulerCounts scheduler;

    [[nodiscard]] bool is_in_child() const { return forks != forks_before; }
};

void Probes::warm_up([[maybe_unused]] const ProbeOptions& options) {
#ifdef FOAMSCOPE_PAPI_LIBRARY
    if (options.counts) {
        wake_kernels_counting();
    }
#endif
}

Probes::Probes(const ProbeOptions& options) : parts_(std::make_unique<Parts>()) {
    [[maybe_unused]] static const int registered =
        pthread_atfork(nullptr, nullptr, [] { ++forks; });
    auto& parts = *parts_;
    parts.scheduler.describe(parts.facts);
    if (options.counts) {
        parts.counters.emplace(options.events, [&] { return open_events(options.events); })
            .describe(parts.facts);
        if (const auto missing = parts.counters->shortfall();
            !missing.empty() && !options.events.empty()) {
            parts.warning = "cannot count " + missing;
        }
    }
    try {
        if (!has_libdw) {
            parts.facts["samples_cause"] = "foamscope was built without libdw";
        } else if (options.sample_hz > 0) {
            refuse_valgrind();
            parts.sampler.emplace(std::min(options.sample_hz, ProbeOptions::max_sample_hz))
                .describe(parts.facts);
        }
    } catch (const std::runtime_error& error) {
        parts.facts["samples_cause"] = error.what();
    }
}

Probes::~Probes() {
    if (parts_->is_in_child()) {
        [[maybe_unused]] const auto* the_parents = parts_.release();
    }
}

format::Entries Probes::facts() const { return parts_->facts; }

std::string Probes::warning() const { return parts_->warning; }

void Probes::enter_phase(format::ScopeKind phase) noexcept {
    if (parts_->counters && !parts_->is_in_child()) {
        const KeptErrno kept;
        parts_->counters->enter_phase(phase);
    }
}

void Probes::close_record(std::uint64_t number, std::vector<format::Cell>& cells) {
    auto& parts = *parts_;
    if (parts.is_in_child()) {
        return;
    }
    const KeptErrno kept;
    parts.scheduler.close_record(cells);
    if (parts.counters) {
        parts.counters->close_record(cells);
    }
    if (parts.sampler) {
        parts.sampler->close_record(number);
    }
}

std::function<std::string()> Probes::take_samples() {
    if (!parts_->sampler || parts_->is_in_child()) {
        return {};
    }
    auto batch = parts_->sampler->take();
    if constexpr (has_libdw) {
        if (!batch.samples.empty()) {
            return [batch = std::move(batch)] { return format::encode_samples(resolve(batch)); };
        }
    }
    return {};
}

}  // namespace foamscope::monitor
