// Gets a rank's blocks to disk from a thread of its own. The solver never waits for the disk,
// and finished steps are written on time even while it hangs in the next one.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <thread>

#include "format/block.h"
#include "format/facts.h"
#include "format/records_builder.h"

namespace foamscope::monitor {

class Spool {
public:
    /// How long anything waits for a disk that does not answer.
    static constexpr std::chrono::seconds patience{10};

    /// Appends to `file`, which must exist. Each record reaches it within `flush_interval`; with
    /// zero, before add() returns. Throws std::system_error if no thread can be started.
    Spool(std::filesystem::path file, format::Origin origin,
          std::chrono::nanoseconds flush_interval);
    ~Spool();
    Spool(const Spool&) = delete;
    Spool& operator=(const Spool&) = delete;

    void set_flush_interval(std::chrono::nanoseconds flush_interval);
    void add(const format::Facts& facts);

    /// `tables` may only have grown since the last call. If the disk falls too far behind,
    /// records are dropped, which leaves a gap in their numbers.
    void add(std::span<const format::Cell> record, const format::Tables& tables);

    /// These go out with the next records. False if they are dropped, as the disk is far behind.
    /// With `may_wait`, that is only after it has been given time to catch up.
    bool add_events(std::string content, std::string label, bool may_wait);
    /// `make_content` is called on the writer's thread.
    void add_samples(std::function<std::string()> make_content);

    /// Waits until what is pending is written.
    void flush();

    /// Writes what is pending and the `end` section. Only the first call counts, from any thread;
    /// in a forked child none does.
    void finish(const char* reason) noexcept;

    /// Why writing has stopped; empty while all is well.
    [[nodiscard]] std::string failure() const;

private:
    struct Shared;

    std::shared_ptr<Shared> shared_;  ///< The thread outlives us if it is stuck in the kernel.
    std::thread thread_;
};

}  // namespace foamscope::monitor
