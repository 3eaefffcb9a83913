#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>

#include "kmod/tests/support.h"

namespace foamscope::kmod {
namespace {

using Mapping = Module;

long faults_so_far() {
    rusage usage{};
    must(getrusage(RUSAGE_SELF, &usage));
    return usage.ru_minflt + usage.ru_majflt;
}

TEST_F(Mapping, ShowsTheWholePagesAndNoMore) {
    const Memory memory = patterned(6 * page);
    const Cookie cookie = device.add(memory.data + 1, 6 * page - 2);
    EXPECT_IN_CHILD({
        const Attachment attachment = device.attach(cookie);
        ASSERT_EQ(attachment.offset, page - 1);
        ASSERT_EQ(attachment.length, 4 * page);
        const int fd = attachment.fd.get();
        EXPECT_EQ(fcntl(fd, F_GETFD), FD_CLOEXEC);
        EXPECT_EQ(Memory(4 * page + 1, PROT_READ, MAP_SHARED, fd).error, EINVAL);
        EXPECT_EQ(Memory(page, PROT_READ, MAP_SHARED, fd, 4 * page).error, EINVAL);
        EXPECT_EQ(Memory(page, PROT_READ, MAP_SHARED, fd, size_t{1} << 62).error, EINVAL);
        EXPECT_NE(Memory(2 * page, PROT_READ, MAP_SHARED, fd, -page).error, 0);
        EXPECT_TRUE(same(Memory(page, PROT_READ, MAP_SHARED, fd, 3 * page).data,
                         pattern() + 4 * page, page));
        std::memset(attachment.map().data, 0, attachment.length);
    });
    EXPECT_TRUE(same(memory.data, pattern(), page));
    EXPECT_TRUE(all_zero(memory.data + page, 4 * page));
    EXPECT_TRUE(same(memory.data + 5 * page, pattern() + 5 * page, page));
}

TEST_F(Mapping, NeedsAWholePage) {
    const Memory memory(2 * page);
    EXPECT_EQ(device.attach(device.add(memory.data, page - 1)).error, EINVAL);
    EXPECT_EQ(device.attach(device.add(memory.data + 1, 10)).error, EINVAL);
    EXPECT_EQ(device.attach(device.add(memory.data + 1, 2 * page - 2)).error, EINVAL);
    EXPECT_EQ(device.attach(device.add(memory.data + 1, 2 * page - 1)).length, page);
}

TEST_F(Mapping, NeedsTheRights) {
    const Memory memory(page);
    EXPECT_EQ(device.attach(device.add(memory, readable), read_write).error, EACCES);
    EXPECT_EQ(device.attach(device.add(memory, writable), readable).error, EACCES);
    EXPECT_EQ(device.attach(device.add(memory, writable), read_write).error, EACCES);
}

TEST_F(Mapping, AReadOnlyOneStaysSo) {
    const Memory memory = patterned(page);
    const Attachment attachment = device.attach(device.add(memory), readable);
    EXPECT_EQ(attachment.map(PROT_READ | PROT_WRITE).error, EACCES);
    EXPECT_EQ(attachment.map(PROT_READ | PROT_WRITE, MAP_PRIVATE).error, EINVAL);
    EXPECT_EQ(attachment.map(PROT_READ, MAP_PRIVATE).error, EINVAL);
    const std::string link = "/proc/self/fd/" + std::to_string(attachment.fd.get());
    EXPECT_EQ(error_of(open(link.c_str(), O_RDWR)), ENXIO);

    const Memory mapped = attachment.map(PROT_READ);
    ASSERT_TRUE(same(mapped.data, pattern(), page));
    EXPECT_EQ(error_of(mprotect(mapped.data, page, PROT_READ | PROT_WRITE)), EACCES);
    EXPECT_EQ(signal_from([&] { mapped.data[0] = 0; }), SIGSEGV);
    EXPECT_EQ(device.try_add(mapped.data, page, writable).error, EFAULT);
    EXPECT_TRUE(same(memory.data, pattern(), page));
}

TEST_F(Mapping, ADebuggerCannotWriteToAReadOnlyOne) {
    const Memory memory = patterned(page);
    const Cookie cookie = device.add(memory);
    const Shared<char*> address;
    const Child peer([&] {
        const Memory mapped = device.attach(cookie, readable).map(PROT_READ);
        signal_from_reading(mapped.data);
        *address = mapped.data;
        must(ptrace(PTRACE_TRACEME, 0, nullptr, nullptr));
        raise(SIGSTOP);
    });
    int status = 0;
    must(waitpid(peer.pid(), &status, 0));
    ASSERT_TRUE(WIFSTOPPED(status));
    EXPECT_EQ(error_of(ptrace(PTRACE_POKEDATA, peer.pid(), *address, nullptr)), EIO);
    const Fd mem(must(open(("/proc/" + std::to_string(peer.pid()) + "/mem").c_str(), O_RDWR)));
    EXPECT_EQ(error_of(pwrite(mem.get(), "", 1, reinterpret_cast<off_t>(*address))), EIO);
    EXPECT_TRUE(same(memory.data, pattern(), page));
}

TEST_F(Mapping, CannotBeGrownExecutedPinnedOrInherited) {
    const Memory memory = patterned(3 * page);
    const Attachment attachment = device.attach(device.add(memory.data, 2 * page + 1));
    const Memory mapped = attachment.map();
    EXPECT_EQ(mremap(mapped.data, 2 * page, 3 * page, MREMAP_MAYMOVE), MAP_FAILED);
    EXPECT_EQ(attachment.map(PROT_READ | PROT_EXEC).error, EPERM);

    const Memory again = attachment.map();
    EXPECT_EQ(error_of(mprotect(again.data, page, PROT_READ | PROT_EXEC)), EACCES);
    ASSERT_TRUE(same(again.data, pattern(), 2 * page));
    EXPECT_EQ(device.try_add(again.data, page, readable).error, EFAULT);
    EXPECT_IN_CHILD(EXPECT_EQ(error_of(msync(again.data, page, MS_ASYNC)), ENOMEM));
}

TEST_F(Mapping, TakesOneFaultForManyPages) {
    const Memory memory(2 * huge_page);
    const Memory mapped = device.attach(device.add(memory)).map();
    const long before = faults_so_far();
    for (size_t at = 0; at < mapped.size; at += page) {
        ++mapped.data[at];
    }
    EXPECT_LE(faults_so_far() - before, 5);
    EXPECT_EQ(memory.data[0] + memory.data[memory.size - page], 2);
}

TEST_F(Mapping, IsRevokedHoweverItWasSplitOrMoved) {
    const Memory memory = patterned(4 * page);
    const Cookie cookie = device.add(memory);
    const Attachment attachment = device.attach(cookie);
    const Memory mapped = attachment.map();
    const Memory untouched = device.attach(cookie, readable).map(PROT_READ);
    const Memory bystander = device.attach(device.add(memory)).map();
    const Memory moved(page);
    ASSERT_TRUE(same(mapped.data, bystander.data, 4 * page));
    must(mprotect(mapped.data + page, page, PROT_READ));
    ASSERT_EQ(mremap(mapped.data + 3 * page, page, page, MREMAP_MAYMOVE | MREMAP_FIXED, moved.data),
              moved.data);
    ASSERT_TRUE(same(moved.data, pattern() + 3 * page, page));

    ASSERT_EQ(device.destroy(cookie), 0);
    for (const char* at : {mapped.data, mapped.data + page, moved.data, untouched.data}) {
        EXPECT_EQ(signal_from_reading(at), SIGBUS);
    }
    EXPECT_EQ(attachment.map().error, ENOENT);
    EXPECT_TRUE(same(bystander.data, pattern(), 4 * page));
}

TEST_F(Mapping, ItsDescriptorTakesOtherCallsCalmly) {
    const Memory memory = patterned(page);
    const Attachment attachment = device.attach(device.add(memory));
    const Memory mapped = attachment.map();
    const int fd = attachment.fd.get();
    unsigned char byte = 0;
    EXPECT_EQ(error_of(read(fd, &byte, 1)), EINVAL);
    EXPECT_EQ(error_of(fsync(fd)), EINVAL);
    EXPECT_EQ(posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED), 0);
    EXPECT_EQ(error_of(madvise(mapped.data, page, MADV_WILLNEED)), 0);
    EXPECT_EQ(error_of(madvise(mapped.data, page, MADV_DONTNEED)), EINVAL);
    EXPECT_NE(error_of(madvise(mapped.data, page, MADV_REMOVE)), 0);
    EXPECT_EQ(error_of(mincore(mapped.data, page, &byte)), 0);
    EXPECT_EQ(error_of(mlock(mapped.data, page)), 0);
    EXPECT_NE(read_text("/proc/self/smaps").find("[foamscope]"), std::string::npos);
    EXPECT_TRUE(same(mapped.data, pattern(), page));
}

}  // namespace
}  // namespace foamscope::kmod
