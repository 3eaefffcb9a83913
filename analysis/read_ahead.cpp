#include "analysis/read_ahead.h"

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <system_error>
#include <utility>
#include <variant>
#include <vector>

#include "format/bytes.h"

namespace foamscope::analysis {
namespace {

constexpr std::size_t batch_bytes = 512U << 10U;
constexpr std::size_t max_batches = 4;

struct Item {
    format::Extent extent;
    std::variant<format::Block, format::Skimmed> block;
};

using Batch = std::vector<Item>;

struct Abandoned : std::exception {};

// Either side may close it. What it holds can still be taken.
class Queue {
public:
    /// Throws Abandoned once it is closed.
    void put(Batch batch) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return is_closed_ || batches_.size() < max_batches; });
        if (is_closed_) {
            throw Abandoned();
        }
        batches_.push_back(std::move(batch));
        changed_.notify_all();
    }

    std::optional<Batch> take() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return is_closed_ || !batches_.empty(); });
        if (batches_.empty()) {
            return std::nullopt;
        }
        auto batch = std::move(batches_.front());
        batches_.pop_front();
        changed_.notify_all();
        return batch;
    }

    struct Closer {
        void operator()(Queue* queue) const {
            const std::scoped_lock lock(queue->mutex_);
            queue->is_closed_ = true;
            queue->changed_.notify_all();
        }
    };

private:
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Batch> batches_;
    bool is_closed_ = false;
};

using ClosesQueue = std::unique_ptr<Queue, Queue::Closer>;

format::ScanResult scan_into(Queue& queue, std::istream& in) {
    const ClosesQueue closes(&queue);
    Batch batch;
    std::size_t bytes = 0;
    format::Extent extent;
    const auto add = [&](auto&& block, std::size_t content_bytes) {
        bytes += sizeof(Item) + block.label.size() + content_bytes;
        batch.push_back({extent, std::forward<decltype(block)>(block)});
        if (bytes >= batch_bytes) {
            queue.put(std::exchange(batch, {}));
            bytes = 0;
        }
    };
    auto result = format::scan_blocks(
        in,
        [&](format::Block&& block) {
            const auto content_bytes = block.content.size();
            add(std::move(block), content_bytes);
        },
        [&](const format::Skimmed& block) { add(block, 0); },
        [&](format::Extent next) { extent = next; });
    queue.put(std::move(batch));
    return result;
}

// The blocks that the scanner took for intact, and that were then refused.
class Refusals {
public:
    void add(format::Extent extent, const char* cause) {
        if (blocks_++ == 0) {
            damage_ = {0, 1, extent.begin, cause};
        } else if (extent.begin != end_) {
            ++damage_.places;
        }
        damage_.bytes += extent.end - extent.begin;
        end_ = extent.end;
    }

    [[nodiscard]] format::ScanResult added_to(const format::ScanResult& scanned) const {
        const auto& other = scanned.damage;
        const bool is_first =
            other.places == 0 || (blocks_ > 0 && damage_.first_offset < other.first_offset);
        auto damage = is_first ? damage_ : other;
        damage.bytes = damage_.bytes + other.bytes;
        damage.places = damage_.places + other.places;
        return {scanned.blocks - blocks_, damage};
    }

private:
    std::uint64_t blocks_ = 0;
    std::uint64_t end_ = 0;
    format::Damage damage_;
};

}  // namespace

format::ScanResult scan_ahead(std::istream& in,
                              const std::function<void(const format::Block&)>& visit,
                              const std::function<void(const format::Skimmed&)>& skim,
                              const std::function<void(format::Extent)>& reached) {
    Queue queue;
    std::future<format::ScanResult> scanning;
    try {
        scanning = std::async(std::launch::async, [&] { return scan_into(queue, in); });
    } catch (const std::system_error&) {
        // A cluster's login node may allow no more threads.
        return format::scan_blocks(in, visit, skim, reached);
    }
    // On an exception this stops the scanner, which the future then waits for.
    const ClosesQueue closes(&queue);
    Refusals refusals;
    while (const auto batch = queue.take()) {
        for (const auto& [extent, block] : *batch) {
            reached(extent);
            try {
                if (const auto* read = std::get_if<format::Block>(&block)) {
                    visit(*read);
                } else {
                    skim(std::get<format::Skimmed>(block));
                }
            } catch (const format::Malformed& error) {
                refusals.add(extent, error.what());
            }
        }
    }
    return refusals.added_to(scanning.get());
}

}  // namespace foamscope::analysis
