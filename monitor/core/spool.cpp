#include "monitor/core/spool.h"

#include <fcntl.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <deque>
#include <mutex>
#include <system_error>
#include <utility>

#include "comm/untrapped.h"

namespace foamscope::monitor {
namespace {

using Clock = std::chrono::steady_clock;

// Together these bound the memory: about 0.75 MiB being filled, and 4 MiB waiting for the disk.
constexpr std::size_t values_per_block = std::size_t{1} << 15U;
constexpr std::size_t max_queued_batches = 8;
constexpr std::size_t event_bytes_per_batch = std::size_t{1} << 18U;

// One write() with O_APPEND keeps the blocks of a host's ranks apart. Closing makes a network
// file system pass the data on, and report its errors.
void append(const std::filesystem::path& file, std::string_view bytes) {
    const int descriptor = open(file.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    int error = descriptor < 0 ? errno : 0;
    while (error == 0 && !bytes.empty()) {
        const auto written = write(descriptor, bytes.data(), bytes.size());
        if (written > 0) {
            bytes.remove_prefix(static_cast<std::size_t>(written));
        } else if (written == 0 || errno != EINTR) {
            error = written == 0 ? EIO : errno;
        }
    }
    if (descriptor >= 0 && close(descriptor) != 0 && error == 0) {
        error = errno;
    }
    if (error != 0) {
        throw std::system_error(error, std::generic_category(), "cannot write " + file.string());
    }
}

template <typename T>
void catch_up(std::vector<T>& copy, const std::vector<T>& original) {
    copy.insert(copy.end(), original.begin() + std::ssize(copy), original.end());
}

// A thread inherits both. Signals stay with the solver's threads, which also turns the SIGXFSZ
// of a file size limit into an error that we can handle.
std::thread start_without_signals_or_traps(auto work) {
    const Untrapped untrapped;
    sigset_t all{};
    sigset_t before{};
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const auto restore = [](sigset_t* mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); };
    const std::unique_ptr<sigset_t, decltype(restore)> restorer(&before, restore);
    return std::thread(std::move(work));
}

}  // namespace

struct Spool::Shared {
    using Lock = std::unique_lock<std::timed_mutex>;

    struct LateBlock {
        format::BlockKind kind;
        std::function<std::string()> make_content;
        std::string label = {};
    };

    /// What one write() appends.
    struct Batch {
        format::Records records;  ///< May have none.
        std::vector<LateBlock> blocks;
    };

    std::filesystem::path file;
    format::Origin origin;
    pid_t process = getpid();

    std::timed_mutex mutex;
    std::condition_variable_any changed;
    std::chrono::nanoseconds flush_interval{};
    format::RecordsBuilder builder;
    format::Tables tables;
    std::vector<LateBlock> held;
    std::size_t held_bytes = 0;
    Clock::time_point oldest_pending;
    std::uint64_t records = 0;
    std::deque<Batch> queue;  ///< A batch stays here until it is written.
    bool is_stalled = false;  ///< The write under way has been waited for in vain.
    bool finishing = false;
    std::string failure;

    [[nodiscard]] bool has_pending() const { return !builder.empty() || !held.empty(); }

    void start_interval() {
        if (!has_pending()) {
            oldest_pending = Clock::now();
            changed.notify_all();
        }
    }

    void seal() {
        if (has_pending()) {
            Batch sealed{builder.take(), std::exchange(held, {})};
            held_bytes = 0;
            if (queue.size() < max_queued_batches) {
                queue.push_back(std::move(sealed));
                changed.notify_all();
            }
        }
    }

    // Half of the queue is kept for records.
    bool has_room_for_events(Lock& lock, bool may_wait) {
        const auto has_room = [&] { return queue.size() < max_queued_batches / 2; };
        if (may_wait && !is_stalled) {
            is_stalled =
                !changed.wait_for(lock, patience, [&] { return has_room() || !failure.empty(); });
        }
        return has_room();
    }

    void hold(LateBlock block, std::size_t bytes) {
        if (finishing || !failure.empty()) {
            return;
        }
        start_interval();
        held.push_back(std::move(block));
        held_bytes += bytes;
        if (held_bytes >= event_bytes_per_batch) {
            seal();
        }
    }

    void queue_facts(const format::Facts& facts) {
        const auto encoded = [content = format::encode_facts(facts)] { return content; };
        queue.push_back({{}, {{format::BlockKind::facts, encoded}}});
        changed.notify_all();
    }

    void fail(std::string cause) {
        if (failure.empty()) {
            failure = std::move(cause);
        }
        changed.notify_all();
    }

    void wait_until_written(Lock& lock) {
        changed.notify_all();
        if (!changed.wait_for(lock, patience, [&] { return queue.empty() || !failure.empty(); })) {
            fail("cannot write " + file.string() + ": the file system does not answer");
        }
    }

    void write_front(Lock& lock) {
        auto [sealed, blocks] = std::move(queue.front());
        if (sealed.count > 0) {
            sealed.tables = tables;
        }
        lock.unlock();
        std::string bytes;
        if (sealed.count > 0) {
            bytes = format::encode_block(
                {format::BlockKind::records, origin, format::encode_records(sealed)});
        }
        for (const auto& block : blocks) {
            bytes += format::encode_block({block.kind, origin, block.make_content(), block.label});
        }
        append(file, bytes);
        lock.lock();
        queue.pop_front();
        is_stalled = false;
        changed.notify_all();
    }

    void serve() {
        Lock lock(mutex);
        while (failure.empty() && !(finishing && queue.empty())) {
            // The last fifth of the interval is left for compressing and writing.
            const auto due = oldest_pending + flush_interval - flush_interval / 5;
            if (!queue.empty()) {
                write_front(lock);
            } else if (!has_pending()) {
                changed.wait(lock);
            } else if (Clock::now() < due) {
                changed.wait_until(lock, due);
            } else {
                seal();
            }
        }
    }
};

Spool::Spool(std::filesystem::path file, format::Origin origin,
             std::chrono::nanoseconds flush_interval)
    : shared_(std::make_shared<Shared>()) {
    shared_->file = std::move(file);
    shared_->origin = origin;
    shared_->flush_interval = flush_interval;
    thread_ = start_without_signals_or_traps([shared = shared_] {
        pthread_setname_np(pthread_self(), "foamscope");
        try {
            shared->serve();
        } catch (const std::exception& error) {
            const Shared::Lock lock(shared->mutex);
            shared->fail(error.what());
        }
    });
}

Spool::~Spool() {
    finish(format::end_reason::stopped);
    thread_.detach();
}

void Spool::set_flush_interval(std::chrono::nanoseconds flush_interval) {
    const Shared::Lock lock(shared_->mutex);
    shared_->flush_interval = flush_interval;
    shared_->changed.notify_all();
}

void Spool::add(const format::Facts& facts) {
    const Shared::Lock lock(shared_->mutex);
    shared_->queue_facts(facts);
}

bool Spool::add_events(std::string content, std::string label, bool may_wait) {
    Shared::Lock lock(shared_->mutex);
    if (!shared_->has_room_for_events(lock, may_wait)) {
        return false;
    }
    const auto bytes = content.size();
    auto give = [kept = std::move(content)]() mutable { return std::move(kept); };
    shared_->hold({format::BlockKind::events, std::move(give), std::move(label)}, bytes);
    return true;
}

void Spool::add_samples(std::function<std::string()> make_content) {
    const Shared::Lock lock(shared_->mutex);
    shared_->hold({format::BlockKind::samples, std::move(make_content)}, 0);
}

void Spool::add(std::span<const format::Cell> record, const format::Tables& tables) {
    auto& shared = *shared_;
    Shared::Lock lock(shared.mutex);
    if (shared.finishing || !shared.failure.empty()) {
        return;
    }
    catch_up(shared.tables.scopes, tables.scopes);
    catch_up(shared.tables.equations, tables.equations);
    catch_up(shared.tables.calls, tables.calls);
    if (!shared.builder.has_room(record.size(), values_per_block)) {
        shared.seal();
    }
    shared.start_interval();
    shared.builder.add(record);
    ++shared.records;
    if (shared.flush_interval.count() == 0) {
        shared.seal();
        shared.wait_until_written(lock);
    }
}

void Spool::flush() {
    Shared::Lock lock(shared_->mutex);
    shared_->seal();
    shared_->wait_until_written(lock);
}

void Spool::finish(const char* reason) noexcept {
    auto& shared = *shared_;
    if (getpid() != shared.process) {
        return;
    }
    try {
        // A signal handler that calls exit() may have interrupted the holder of the lock.
        Shared::Lock lock(shared.mutex, std::chrono::seconds(1));
        if (!lock || std::exchange(shared.finishing, true)) {
            return;
        }
        shared.seal();
        const format::Section end{
            "end", {{"reason", reason}, {"records", std::to_string(shared.records)}}};
        shared.queue_facts({end});
        shared.wait_until_written(lock);
    } catch (const std::exception&) {
        // Out of memory. The capture has no end section, and so reads as incomplete.
    }
}

std::string Spool::failure() const {
    const Shared::Lock lock(shared_->mutex);
    return shared_->failure;
}

}  // namespace foamscope::monitor
