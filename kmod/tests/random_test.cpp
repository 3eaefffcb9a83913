// Several processes make random requests at once, and hold each answer against a shared model.
#include <algorithm>
#include <csignal>
#include <list>
#include <optional>
#include <random>
#include <vector>

#include "kmod/tests/support.h"

namespace foamscope::kmod {
namespace {

constexpr size_t workers = 3;
constexpr size_t slot_count = 12;
constexpr size_t arena_bytes = 6 * page;

// A place for one region of the worker whose number is the slot's, modulo `workers`.
struct Slot {
    std::atomic_flag busy;  // Keeps the model in step with the kernel; other slots go on.
    bool live;
    bool stale;
    unsigned generation;
    Cookie cookie;
    size_t start;
    size_t length;
    unsigned rights;
    char pinned[arena_bytes];  // What the arena's pages hold, or held before they were replaced.
};

struct Model {
    Slot slots[slot_count];
    std::atomic<int> answers[256];  // How often each errno was seen.
};

// The errors that a request deserves. With several faults, the module may name any.
class Verdict {
public:
    Verdict& fails_if(bool condition, int error) {
        if (condition) {
            errors_.push_back(error);
        }
        return *this;
    }

    bool allows(int error) const {
        return errors_.empty() ? error == 0 : std::ranges::count(errors_, error) > 0;
    }

private:
    std::vector<int> errors_;
};

class Worker {
public:
    Worker(Model& model, size_t number, unsigned seed)
        : model_(model), number_(number), random_(seed * workers + number) {}

    void step() {
        index_ = below(slot_count);
        if (slot().busy.test_and_set()) {
            sched_yield();
            return;
        }
        static constexpr void (Worker::*actions[])() = {
            &Worker::create, &Worker::create,  &Worker::create, &Worker::copy,  &Worker::copy,
            &Worker::copy,   &Worker::attach,  &Worker::probe,  &Worker::probe, &Worker::check,
            &Worker::end,    &Worker::own_use, &Worker::babble};
        (this->*actions[below(std::size(actions))])();
        slot().busy.clear();
    }

private:
    struct Local {
        Memory arena{arena_bytes};
        Device device;
        std::optional<Memory> mapped;
        unsigned mapped_generation = 0;
    };

    Slot& slot() { return model_.slots[index_]; }
    Local& local() { return locals_[index_]; }
    bool is_mine() const { return index_ % workers == number_; }
    size_t below(size_t limit) { return random_() % limit; }
    bool rarely() { return below(8) == 0; }
    unsigned any_rights() { return static_cast<unsigned>(rarely() ? below(6) : 1 + below(3)); }
    const Device& any_device() { return locals_[below(slot_count)].device; }
    size_t first_whole_page() { return (slot().start + page - 1) / page * page; }

    // Mostly up to `limit` and often near a page's edge; sometimes just over it, or near 2^64.
    size_t around(size_t limit) {
        switch (below(12)) {
        case 0:
            return limit + below(3);
        case 1:
            return SIZE_MAX - below(limit + 1);
        case 2:
        case 3:
        case 4:
            return std::min(limit, below(limit / page + 1) * page + below(2));
        default:
            return below(limit + 1);
        }
    }

    // The slot's cookie, which may be stale, or else a wrong one.
    Cookie pick_cookie(Verdict& verdict) {
        Cookie cookie = slot().cookie;
        const bool wrong = rarely();
        cookie.word[below(2)] ^= wrong ? uint64_t{1} << below(64) : 0;
        verdict.fails_if(wrong || !slot().live, ENOENT);
        return cookie;
    }

    bool succeeded(const char* request, const Verdict& verdict, int error) {
        EXPECT_TRUE(verdict.allows(error)) << request << " on slot " << index_ << ": " << error;
        ++model_.answers[error];
        return error == 0;
    }

    void create() {
        if (!is_mine() || slot().live) {
            return;
        }
        const size_t start = std::min(around(arena_bytes), arena_bytes - 1);
        size_t length = around(arena_bytes - start);
        length = length > SIZE_MAX / 2 ? length : std::min(length, arena_bytes - start);
        const unsigned rights = any_rights();
        std::memcpy(local().arena.data, pattern(below(page)), arena_bytes);
        const auto [error, cookie] =
            local().device.try_add(local().arena.data + start, length, rights);
        const bool invalid = length == 0 || length > arena_bytes || rights == 0 || rights > 3;
        if (succeeded("register", Verdict().fails_if(invalid, EINVAL), error)) {
            slot().live = true;
            slot().stale = false;
            ++slot().generation;
            slot().cookie = cookie;
            slot().start = start;
            slot().length = length;
            slot().rights = rights;
            std::memcpy(slot().pinned, local().arena.data, arena_bytes);
        }
    }

    void copy() {
        Verdict verdict;
        const Cookie cookie = pick_cookie(verdict);
        const size_t offset = around(slot().length);
        const size_t length = around(slot().length - std::min(offset, slot().length));
        const auto direction = static_cast<unsigned>(rarely() ? below(5) : 1 + below(2));
        const bool unmapped = rarely();
        verdict.fails_if(direction != readable && direction != writable, EINVAL)
            .fails_if(offset > slot().length || length > slot().length - offset, EINVAL)
            .fails_if((direction & ~slot().rights) != 0, EACCES)
            .fails_if(unmapped && length > 0, EFAULT);
        char* own = buffer_.data + below(page);
        std::memcpy(own, pattern(below(page)), std::min(length, arena_bytes));
        const int error =
            any_device().copy(cookie, offset, unmapped ? nullptr : own, length, direction);
        if (!succeeded("copy", verdict, error) || !verdict.allows(0)) {
            return;
        }
        char* expected = slot().pinned + slot().start + offset;
        if (direction == writable) {
            std::memcpy(expected, own, length);
        } else {
            EXPECT_TRUE(same(own, expected, length));
        }
    }

    void attach() {
        Verdict verdict;
        const Cookie cookie = pick_cookie(verdict);
        const unsigned rights = any_rights();
        const size_t end = (slot().start + slot().length) / page * page;
        verdict.fails_if((rights != readable && rights != read_write), EINVAL)
            .fails_if(end <= first_whole_page(), EINVAL)
            .fails_if((rights & ~slot().rights) != 0, EACCES);
        const Attachment attachment = any_device().attach(cookie, rights);
        if (!succeeded("attach", verdict, attachment.error)) {
            return;
        }
        ASSERT_EQ(attachment.offset, first_whole_page() - slot().start);
        ASSERT_EQ(attachment.length, end - first_whole_page());
        local().mapped.emplace(attachment.map(PROT_READ | (rights == readable ? 0 : PROT_WRITE)));
        local().mapped_generation = slot().generation;
        if (rights == read_write) {
            const size_t at = below(attachment.length);
            local().mapped->data[at] = ++slot().pinned[first_whole_page() + at];
        }
    }

    void probe() {
        if (!local().mapped) {
            return;
        }
        const Memory& mapped = *local().mapped;
        if (slot().live && slot().generation == local().mapped_generation) {
            EXPECT_TRUE(same(mapped.data, slot().pinned + first_whole_page(), mapped.size));
        } else {
            EXPECT_EQ(signal_from_reading(mapped.data + below(mapped.size)), SIGBUS);
        }
    }

    void check() {
        Verdict verdict;
        const Cookie cookie = pick_cookie(verdict);
        verdict.fails_if(!is_mine(), EPERM).fails_if(is_mine() && slot().stale, ESTALE);
        succeeded("check", verdict, any_device().check(cookie));
    }

    void end() {
        if (is_mine() && rarely()) {
            local().device = Device();
            slot().live = false;
            return;
        }
        Verdict verdict;
        const Cookie cookie = pick_cookie(verdict);
        if (succeeded("destroy", verdict.fails_if(!is_mine(), EPERM),
                      any_device().destroy(cookie))) {
            slot().live = false;
        }
    }

    // The owner sees every write, and nothing outside the region, until it replaces its pages.
    void own_use() {
        if (!is_mine() || !slot().live || slot().stale) {
            return;
        }
        char* arena = local().arena.data;
        EXPECT_TRUE(same(arena, slot().pinned, arena_bytes));
        const size_t at = below(arena_bytes);
        arena[at] = ++slot().pinned[at];
        if (below(3) == 0) {
            map_anew(arena, arena_bytes);
            slot().stale = true;
        }
    }

    void babble() {
        static constexpr unsigned long requests[] = {FOAMSCOPE_REGISTER, FOAMSCOPE_DESTROY,
                                                     FOAMSCOPE_CHECK, FOAMSCOPE_COPY,
                                                     FOAMSCOPE_ATTACH};
        const bool unknown = rarely();
        const unsigned long request = requests[below(std::size(requests))] ^ (unknown ? 0x40 : 0);
        std::memcpy(buffer_.data, pattern(below(page)), sizeof(foamscope_copy));
        const auto verdict = Verdict()
                                 .fails_if(unknown, ENOTTY)
                                 .fails_if(!unknown, EINVAL)
                                 .fails_if(!unknown, ENOENT);
        succeeded("noise", verdict, any_device().call(request, buffer_.data));
    }

    Model& model_;
    size_t number_;
    std::mt19937_64 random_;
    size_t index_ = 0;
    Local locals_[slot_count];
    Memory buffer_{arena_bytes + page};
};

unsigned setting(const char* name, unsigned fallback) {
    const char* value = std::getenv(name);
    return value == nullptr ? fallback : static_cast<unsigned>(std::stoul(value));
}

using Random = Module;

TEST_F(Random, RequestsFromSeveralProcessesAgreeWithAModel) {
    const unsigned seed = setting("FOAMSCOPE_KMOD_SEED", 20260101);
    const unsigned steps = setting("FOAMSCOPE_KMOD_STEPS", 6000);
    SCOPED_TRACE("seed " + std::to_string(seed));
    const Shared<Model> model;
    const Shared<std::atomic<size_t>> finished;
    std::list<Child> children;
    for (size_t number = 0; number < workers; ++number) {
        children.emplace_back([&] {
            Worker worker(*model, number, seed);
            for (unsigned step = 0; step < steps && !HasFailure(); ++step) {
                worker.step();
            }
            // Leaving would end regions that the model still holds.
            ++*finished;
            EXPECT_TRUE(eventually([&] { return *finished == workers; }));
        });
    }
    for (Child& child : children) {
        EXPECT_EQ(child.wait(), 0);
    }
    for (const int answer : {0, EINVAL, ENOENT, EACCES, EFAULT, EPERM, ESTALE, ENOTTY}) {
        EXPECT_GT(model->answers[answer], 10) << "the test hardly reaches errno " << answer;
    }
}

}  // namespace
}  // namespace foamscope::kmod
