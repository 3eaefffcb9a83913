#include <sys/mount.h>

#include <csignal>

#include "kmod/tests/support.h"

namespace foamscope::kmod {
namespace {

class Copy : public Module {
protected:
    static void SetUpTestSuite() { write_text("/proc/sys/vm/nr_hugepages", "12"); }

    void expect_round_trip(char* data, size_t bytes) {
        std::memcpy(data, pattern(), bytes);
        const Cookie cookie = device.add(data + 1, bytes - 1);
        const Attachment attachment = device.attach(cookie);
        EXPECT_TRUE(device.holds(cookie, pattern(1), bytes - 1));
        EXPECT_EQ(device.write(cookie, 0, pattern(8), bytes - 1), 0);
        EXPECT_TRUE(same(data + 1, pattern(8), bytes - 1));
        EXPECT_TRUE(same(attachment.map().data, data + page, bytes - page));
        EXPECT_EQ(device.check(cookie), 0);
    }
};

// Gigabytes of addresses on a few huge pages: one body over and over, and then a tail.
struct Aliased {
    static constexpr size_t body = 8 * mib;

    explicit Aliased(size_t bodies_bytes)
        : size(bodies_bytes + huge_page), reserved(size + huge_page, PROT_NONE) {
        data = reserved.data + -reinterpret_cast<uintptr_t>(reserved.data) % huge_page;
        tail = data + bodies_bytes;
        const Fd file = memory_file(body + huge_page, MFD_HUGETLB);
        const auto map = [&](char* at, size_t bytes, off_t offset) {
            const int flags = MAP_SHARED | MAP_FIXED;
            must(mmap(at, bytes, PROT_READ | PROT_WRITE, flags, file.get(), offset) == at ? 0 : -1);
        };
        for (char* at = data; at < tail; at += body) {
            map(at, body, 0);
        }
        map(tail, huge_page, body);
    }

    void fill() const {
        std::memcpy(data, pattern(), body);
        std::memcpy(tail, pattern(8), huge_page);
    }

    size_t size;
    Memory reserved;
    char* data;
    char* tail;
};

TEST_F(Copy, MovesExactlyTheRangeAtAnyAlignment) {
    const size_t span = mib / 2;
    for (const size_t start : {size_t{0}, size_t{1}, page - 1}) {
        const Memory memory = patterned(span);
        const Cookie cookie = device.add(memory.data + start, span - start);
        EXPECT_IN_CHILD({
            for (const size_t length : {size_t{1}, page - 1, page + 1, mib / 4 + 77}) {
                const Memory own(length + 20);
                ASSERT_EQ(device.read(cookie, 5, own.data + 3, length), 0);
                EXPECT_TRUE(same(own.data + 3, pattern(start + 5), length));
                EXPECT_TRUE(all_zero(own.data, 3) && all_zero(own.data + 3 + length, 17));
            }
            EXPECT_EQ(device.write(cookie, 9, Memory(span).data + 2, mib / 4 + 77), 0);
        });
        const size_t end = start + 9 + mib / 4 + 77;
        EXPECT_TRUE(same(memory.data, pattern(), start + 9));
        EXPECT_TRUE(all_zero(memory.data + start + 9, mib / 4 + 77));
        EXPECT_TRUE(same(memory.data + end, pattern() + end, span - end));
    }
}

TEST_F(Copy, NeedsTheRight) {
    const Memory memory = patterned(page);
    const Cookie to_read = device.add(memory, readable);
    const Cookie to_write = device.add(memory, writable);
    EXPECT_EQ(device.write(to_read, 0, pattern(1), page), EACCES);
    EXPECT_EQ(device.peek(to_write), EACCES);
    EXPECT_TRUE(device.holds(to_read, pattern(), page));
    EXPECT_EQ(device.write(to_write, 0, pattern(2), page), 0);
    EXPECT_TRUE(device.holds(to_read, pattern(2), page));
}

TEST_F(Copy, StopsAtAHoleInTheCallersMemoryAndWipesNothing) {
    const Memory memory = patterned(3 * page);
    const Cookie cookie = device.add(memory);
    const Memory own(3 * page);
    must(mprotect(own.data + page, page, PROT_NONE));
    EXPECT_EQ(device.write(cookie, 0, own.data + 100, 2 * page), EFAULT);
    EXPECT_TRUE(same(memory.data + page - 100, pattern(page - 100), 2 * page));
    must(mprotect(own.data + page, page, PROT_READ));
    EXPECT_EQ(device.read(cookie, 0, own.data, 3 * page), EFAULT);
    EXPECT_TRUE(all_zero(own.data + page, 2 * page));
}

TEST_F(Copy, TakesAnAttachmentOfTheSameRegionAsTheCallersMemory) {
    const Memory memory = patterned(8 * page);
    const Cookie cookie = device.add(memory);
    const Memory mapped = device.attach(cookie).map();
    EXPECT_EQ(device.read(cookie, 0, mapped.data + 4 * page, 4 * page), 0);
    EXPECT_TRUE(same(memory.data + 4 * page, pattern(), 4 * page));
}

TEST_F(Copy, ServesTransparentHugePages) {
    const Memory memory(3 * huge_page);
    char* aligned = memory.data + -reinterpret_cast<uintptr_t>(memory.data) % huge_page;
    must(madvise(aligned, 2 * huge_page, MADV_HUGEPAGE));
    const long before = number_in("/proc/vmstat", "thp_fault_alloc");
    aligned[0] = aligned[huge_page] = 1;
    ASSERT_EQ(number_in("/proc/vmstat", "thp_fault_alloc"), before + 2);
    expect_round_trip(aligned + page, huge_page + page);
}

TEST_F(Copy, ServesHugetlbPages) {
    const Memory memory(2 * huge_page, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB);
    ASSERT_EQ(memory.error, 0);
    expect_round_trip(memory.data + page, huge_page + page);
}

TEST_F(Copy, ServesSharedMemoryAndPrivateCopiesOfAFile) {
    const int protection = PROT_READ | PROT_WRITE;
    const Memory shared(4 * page, protection, MAP_SHARED, memory_file(4 * page).get());
    const Memory copied(4 * page, protection, MAP_PRIVATE, disk_file(4 * page).get());
    expect_round_trip(shared.data, shared.size);
    expect_round_trip(copied.data, copied.size);
}

TEST_F(Copy, ReadOnlyPagesCanOnlyBeOfferedForReading) {
    const Memory memory = patterned(2 * page);
    must(mprotect(memory.data + page, page, PROT_READ));
    EXPECT_EQ(device.try_add(memory.data, memory.size, writable).error, EFAULT);
    EXPECT_TRUE(device.holds(device.add(memory, readable), pattern(), memory.size));
    must(mprotect(memory.data + page, page, PROT_NONE));
    EXPECT_EQ(device.try_add(memory.data, memory.size, readable).error, EFAULT);
}

TEST_F(Copy, AFilesOwnPagesCanOnlyBeOfferedForReading) {
    const Memory memory(2 * page, PROT_READ | PROT_WRITE, MAP_SHARED, disk_file(2 * page).get());
    ASSERT_EQ(memory.error, 0);
    EXPECT_EQ(device.try_add(memory.data, memory.size, writable).error, EFAULT);
    EXPECT_TRUE(device.holds(device.add(memory, readable), pattern(), memory.size));
}

TEST_F(Copy, MovesOver2GiBAtOnceThroughAProfilersSignals) {
    // The region's end lies beyond 4 GiB, where a 32-bit offset would wrap.
    const Aliased source(4096 * mib);
    const Aliased target(2048 * mib);
    source.fill();
    const Cookie cookie = device.add(source.data, source.size, readable);
    EXPECT_IN_CHILD({
        const auto& ticks = start_profiler_ticks(5000);
        EXPECT_EQ(device.read(cookie, source.size - target.size, target.data, target.size), 0);
        EXPECT_GT(ticks, 0);
    });
    EXPECT_TRUE(same(target.data, pattern(), Aliased::body));
    EXPECT_TRUE(same(target.tail, pattern(8), huge_page));
}

TEST_F(Copy, ALongOneSharesItsCpuAndCanBeKilled) {
    const Aliased source(1024 * mib);
    const Aliased target(1024 * mib);
    source.fill();
    const Cookie cookie = device.add(source.data, source.size, readable);
    // With no preemption and one CPU, the killer runs only if the copy gives way.
    must(mount("none", "/sys/kernel/debug", "debugfs", 0, nullptr));
    write_text("/sys/kernel/debug/sched/preempt", "none");
    EXPECT_IN_CHILD({
        run_on_cpu(0);
        Child copier([&] {
            // A page fault would give way too.
            must(madvise(target.data, target.size, MADV_POPULATE_WRITE));
            device.read(cookie, 0, target.data, target.size);
        });
        EXPECT_TRUE(eventually([&] { return target.data[0] != 0; }));
        EXPECT_EQ(copier.kill(), -SIGKILL);
    });
    write_text("/sys/kernel/debug/sched/preempt", "full");
    must(umount("/sys/kernel/debug"));
    EXPECT_TRUE(all_zero(target.tail, huge_page));
}

}  // namespace
}  // namespace foamscope::kmod
