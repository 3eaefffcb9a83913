#include <sched.h>
#include <sys/resource.h>

#include <sstream>

#include "kmod/tests/support.h"

namespace foamscope::kmod {
namespace {

using Limits = Module;

void limit_locked_memory(size_t bytes) {
    const rlimit limit{bytes, bytes};
    must(setrlimit(RLIMIT_MEMLOCK, &limit));
}

// Live objects in the kernel's caches whose names begin with `prefix`.
long slab_objects(const std::string& prefix) {
    std::istringstream lines(read_text("/proc/slabinfo"));
    long total = 0;
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with(prefix)) {
            total += std::stol(line.substr(line.find(' ')));
        }
    }
    return total;
}

TEST_F(Limits, EachPageTouchedIsPinnedAndCharged) {
    const Memory memory(3 * page);
    const Cookie cookie = device.add(memory.data + page - 1, page + 2);
    EXPECT_EQ(pinned_bytes(), 3 * page);
    EXPECT_EQ(pinned_pages(), 3);
    EXPECT_EQ(number_in("/sys/module/foamscope/refcnt"), 1);
    EXPECT_EQ(number_in("/sys/kernel/slab/foamscope_region/objects"), 1);
    EXPECT_EQ(device.destroy(cookie), 0);
    EXPECT_EQ(pinned_bytes(), 0);
    EXPECT_EQ(pinned_pages(), 0);
}

TEST_F(Limits, MemlockHoldsAcrossFiles) {
    const Memory memory(16 * page);
    const Device second;
    EXPECT_IN_CHILD({
        limit_locked_memory(10 * page);
        become(alice);
        EXPECT_EQ(device.try_add(memory.data, 10 * page + 1).error, ENOMEM);
        const Cookie first = device.add(memory.data, 6 * page);
        EXPECT_EQ(second.try_add(memory.data, 5 * page).error, ENOMEM);
        EXPECT_EQ(second.try_add(nullptr, 4 * page).error, EFAULT);
        EXPECT_EQ(second.try_add(memory.data, 4 * page).error, 0);
        EXPECT_EQ(second.try_add(memory.data, 1).error, ENOMEM);
        EXPECT_EQ(second.destroy(first), 0);
        EXPECT_EQ(second.try_add(memory.data, 6 * page).error, 0);
    });
}

TEST_F(Limits, OnlyTheRealCapabilityLiftsMemlock) {
    const Memory memory(page);
    EXPECT_IN_CHILD({
        limit_locked_memory(0);
        EXPECT_EQ(device.try_add(memory.data, page).error, 0);
    });
    EXPECT_IN_CHILD({
        limit_locked_memory(0);
        become(alice);
        must(unshare(CLONE_NEWUSER));
        EXPECT_EQ(device.try_add(memory.data, page).error, ENOMEM);
    });
}

TEST_F(Limits, TheOwnerIsUnchargedWhenAnotherProcessClosesTheFile) {
    const Memory memory(page);
    device.add(memory);
    Child holder([] { pause(); });
    device.fd.close();
    EXPECT_EQ(pinned_bytes(), page);
    holder.kill();
    EXPECT_EQ(pinned_bytes(), 0);
}

TEST_F(Limits, RegionsAreCountedForEachProcessAcrossFiles) {
    const Memory memory(page);
    Device second;
    EXPECT_EQ(device.try_add(nullptr, 1).error, EFAULT);
    Cookie last{};
    for (unsigned count = device.max_regions(); count > 0; --count) {
        last = (count % 2 == 0 ? second : device).add(memory);
    }
    EXPECT_EQ(Device().try_add(memory.data, 1).error, ENOSPC);
    EXPECT_EQ(pinned_bytes(), device.max_regions() * page);
    EXPECT_IN_CHILD(EXPECT_EQ(device.try_add(memory.data, 1).error, 0));
    EXPECT_EQ(device.destroy(last), 0);
    EXPECT_EQ(device.try_add(memory.data, 1).error, 0);
    EXPECT_EQ(device.try_add(memory.data, 1).error, ENOSPC);
    second.fd.close();
    EXPECT_EQ(device.try_add(memory.data, 1).error, 0);
}

TEST_F(Limits, APageIsNotPinnedUntilItsCountOverflows) {
    constexpr size_t aliases = 1024;
    const Fd file = memory_file(page);
    const Memory memory(aliases * page);
    for (size_t alias = 0; alias < aliases; ++alias) {
        ASSERT_NE(mmap(memory.data + alias * page, page, PROT_READ,
                       MAP_SHARED | MAP_FIXED | MAP_POPULATE, file.get(), 0),
                  MAP_FAILED);
    }
    int error = 0;
    while (error == 0) {
        error = device.try_add(memory.data, memory.size, readable).error;
    }
    EXPECT_EQ(error, ENOMEM);
    EXPECT_EQ(pinned_bytes() / page, (1U << 16U) - aliases);
}

TEST_F(Limits, AttachmentsKeepNoPagePinned) {
    const Memory memory(4 * page);
    const Cookie cookie = device.add(memory);
    const Attachment attachment = device.attach(cookie);
    const Memory mapped = attachment.map();
    mapped.data[0] = 1;
    EXPECT_EQ(pinned_pages(), 4);
    EXPECT_EQ(device.destroy(cookie), 0);
    EXPECT_EQ(pinned_pages(), 0);
}

TEST_F(Limits, AttachmentsCountAsOpenFiles) {
    const Memory memory(page);
    const Cookie cookie = device.add(memory);
    EXPECT_IN_CHILD({
        const rlimit none{0, 0};
        must(setrlimit(RLIMIT_NOFILE, &none));
        EXPECT_EQ(device.attach(cookie).error, EMFILE);
    });
}

TEST_F(Limits, NeitherSuccessNorFailureLeaksKernelMemory) {
    const Memory memory(2 * page);
    must(mprotect(memory.data + page, page, PROT_NONE));
    const long small_objects = slab_objects("kmalloc-cg-");
    const long address_spaces = slab_objects("mm_struct");
    for (int round = 0; round < 200; ++round) {
        const Device own;
        ASSERT_EQ(own.try_add(memory.data, 2 * page).error, EFAULT);
        ASSERT_EQ(own.attach(own.add(memory.data, page)).error, 0);
    }
    for (int round = 0; round < 16; ++round) {
        EXPECT_IN_CHILD(device.try_add(memory.data, 2 * page); device.add(memory.data, page));
    }
    EXPECT_TRUE(eventually([&] {
        return slab_objects("kmalloc-cg-") < small_objects + 100 &&
               slab_objects("mm_struct") < address_spaces + 8;
    }));
}

}  // namespace
}  // namespace foamscope::kmod
