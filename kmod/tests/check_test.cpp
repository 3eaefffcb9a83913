#include <thread>

#include "kmod/tests/support.h"

namespace foamscope::kmod {
namespace {

class Check : public Module {
protected:
    // Applies `change` to the last page of a region, of which it holds only the first byte.
    void expect_stale_after(const std::function<void(char*)>& change) {
        const Memory memory = patterned(4 * page);
        const size_t length = 3 * page + 1;
        const Cookie cookie = device.add(memory.data, length);
        const Memory mapped = device.attach(cookie).map();
        ASSERT_EQ(device.check(cookie), 0);
        change(memory.data + 3 * page);
        EXPECT_EQ(device.check(cookie), ESTALE);
        EXPECT_TRUE(device.holds(cookie, pattern(), length));
        EXPECT_EQ(device.write(cookie, 0, pattern(1), length), 0);
        EXPECT_TRUE(same(mapped.data, pattern(1), mapped.size));
        EXPECT_EQ(device.check(cookie), ESTALE);
        EXPECT_EQ(device.destroy(cookie), 0);
    }

    // Whether the pin has made its own copy depends on the kernel, so either answer may be right.
    void expect_no_false_zero_after_writing(const Memory& memory) {
        const Cookie cookie = device.add(memory, readable);
        ASSERT_EQ(device.check(cookie), 0);
        memory.data[0] ^= 1;
        EXPECT_EQ(device.check(cookie), device.holds(cookie, memory.data, page) ? 0 : ESTALE);
    }
};

TEST_F(Check, SeesMunmap) {
    expect_stale_after([](char* at) { must(munmap(at, page)); });
}

TEST_F(Check, SeesNewMemoryAtTheSameAddress) {
    expect_stale_after([](char* at) { map_anew(at, page); });
}

TEST_F(Check, SeesMremap) {
    const Memory elsewhere(page);
    expect_stale_after([&](char* at) {
        ASSERT_EQ(mremap(at, page, page, MREMAP_MAYMOVE | MREMAP_FIXED, elsewhere.data),
                  elsewhere.data);
    });
}

TEST_F(Check, SeesDiscardedPages) {
    expect_stale_after([](char* at) { must(madvise(at, page, MADV_DONTNEED)); });
}

TEST_F(Check, SeesTheHeapShrink) {
    EXPECT_IN_CHILD({
        const auto* start = static_cast<char*>(sbrk(4 * page));
        const Cookie cookie = device.add(start, 4 * page);
        const int before = device.check(cookie);
        sbrk(-2 * static_cast<intptr_t>(page));
        sbrk(2 * page);
        EXPECT_EQ(before, 0);
        EXPECT_EQ(device.check(cookie), ESTALE);
    });
}

TEST_F(Check, SeesAnotherProcessTruncateSharedMemory) {
    const Fd file = memory_file(page);
    const Memory memory(page, PROT_READ | PROT_WRITE, MAP_SHARED, file.get());
    const Cookie cookie = device.add(memory);
    ASSERT_EQ(device.check(cookie), 0);
    EXPECT_IN_CHILD(must(ftruncate(file.get(), 0)));
    EXPECT_EQ(device.check(cookie), ESTALE);
    EXPECT_EQ(device.write(cookie, 0, pattern(), page), 0);
}

TEST_F(Check, SeesCopyOnWriteOfTheZeroPageOrOfAFilesPage) {
    expect_no_false_zero_after_writing(Memory(page));
    expect_no_false_zero_after_writing(Memory(2 * huge_page));
    expect_no_false_zero_after_writing(
        Memory(page, PROT_READ | PROT_WRITE, MAP_PRIVATE, disk_file(page).get()));
}

TEST_F(Check, ANewRegionIsFreshEvenIfThePinHadToCopyItsPages) {
    for (const unsigned rights : {readable, read_write}) {
        const Memory untouched(4 * page);
        const Memory zero_pages(4 * page);
        const Memory huge_zero_page(2 * huge_page);
        const Memory file(4 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE, disk_file(4 * page).get());
        const Memory forked = patterned(4 * page);
        for (const Memory* memory : {&zero_pages, &huge_zero_page, &file}) {
            must(madvise(memory->data, memory->size, MADV_POPULATE_READ));
        }
        const Child sharer([] { pause(); });
        for (const Memory* memory : {&untouched, &zero_pages, &huge_zero_page, &file, &forked}) {
            const Cookie cookie = device.add(*memory, rights);
            EXPECT_EQ(device.check(cookie), 0) << rights << " " << memory->size;
        }
    }
}

TEST_F(Check, UseAndNeighboursLeaveARegionFresh) {
    const Memory memory = patterned(4 * page);
    const Cookie cookie = device.add(memory.data + page, 2 * page);
    must(madvise(memory.data, page, MADV_DONTNEED));
    map_anew(memory.data + 3 * page, page);
    memory.data[page] = 0;
    EXPECT_EQ(device.destroy(device.add(memory.data + page, 2 * page)), 0);
    EXPECT_EQ(device.write(cookie, 0, pattern(1), page), 0);
    device.attach(cookie).map().data[0] = 0;
    EXPECT_EQ(device.check(cookie), 0);
}

TEST_F(Check, NoFalseZeroWhileAnotherThreadReplacesThePages) {
    const Memory memory(16 * page);
    for (int round = 0; round < 60; ++round) {
        std::atomic<bool> started = false;
        std::thread replacer([&] {
            started = true;
            for (int i = 0; i <= round % 4; ++i) {
                map_anew(memory.data, memory.size);
            }
        });
        while (!started) {
            sched_yield();
        }
        const Cookie cookie = device.add(memory);
        replacer.join();
        std::memcpy(memory.data, pattern(), memory.size);
        ASSERT_TRUE(device.holds(cookie, pattern(), memory.size) || device.check(cookie) == ESTALE);
        ASSERT_EQ(device.destroy(cookie), 0);
    }
}

TEST_F(Check, AProfilersSignalsDoNotFailTheFirstRegistration) {
    // The first notifier locks every mapping, and looks for signals between them.
    const Memory striped(2000 * page);
    for (size_t at = 0; at < striped.size; at += 2 * page) {
        must(mprotect(striped.data + at, page, PROT_READ));
    }
    for (long period_us = 500; period_us < 2500; period_us += 200) {
        EXPECT_IN_CHILD({
            start_profiler_ticks(period_us);
            EXPECT_EQ(device.try_add(striped.data, page, readable).error, 0);
        });
    }
}

}  // namespace
}  // namespace foamscope::kmod
