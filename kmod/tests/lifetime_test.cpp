#include <linux/userfaultfd.h>
#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "kmod/tests/support.h"

namespace foamscope::kmod {
namespace {

using Lifetime = Module;

// A peer that is held in the middle of a copy of 4 pages, by a fault on its third.
class StalledPeer {
public:
    StalledPeer(const Device& device, Cookie cookie, unsigned direction)
        : child_([&] {
              const Memory own(4 * page);
              Fd faults = hold_faults(own.data + 2 * page);
              std::thread watcher([&] {
                  pollfd event{faults.get(), POLLIN, 0};
                  must(poll(&event, 1, -1));
                  stalled_.open();
                  resumed_.wait();
                  faults.close();
              });
              *error_ = device.copy(cookie, 0, own.data, own.size, direction);
              watcher.join();
          }) {
        stalled_.wait();
    }

    // Returns the copy's error.
    int resume() {
        resumed_.open();
        EXPECT_EQ(child_.wait(), 0);
        return *error_;
    }

    int kill() { return child_.kill(); }

private:
    static Fd hold_faults(const char* address) {
        Fd faults(must(syscall(SYS_userfaultfd, O_NONBLOCK)));
        uffdio_api api{UFFD_API, 0, 0};
        uffdio_register range{
            {reinterpret_cast<uintptr_t>(address), page}, UFFDIO_REGISTER_MODE_MISSING, 0};
        must(ioctl(faults.get(), UFFDIO_API, &api));
        must(ioctl(faults.get(), UFFDIO_REGISTER, &range));
        return faults;
    }

    Gate stalled_;
    Gate resumed_;
    Shared<int> error_;
    Child child_;
};

int unload() { return error_of(syscall(SYS_delete_module, "foamscope", O_NONBLOCK)); }

void load() {
    const char* path = std::getenv("FOAMSCOPE_GUEST_MODULE");
    const Fd file(must(path == nullptr ? -1 : open(path, O_RDONLY)));
    must(syscall(SYS_finit_module, file.get(), "", 0));
}

TEST_F(Lifetime, ClosingAFileEndsItsRegionsOnly) {
    const Memory memory = patterned(page);
    Device other;
    const Cookie kept = device.add(memory);
    const Cookie closed = other.add(memory);
    const Memory mapped = device.attach(closed).map();
    ASSERT_EQ(signal_from_reading(mapped.data), 0);
    other.fd.close();
    EXPECT_EQ(device.peek(closed), ENOENT);
    EXPECT_EQ(signal_from_reading(mapped.data), SIGBUS);
    EXPECT_EQ(device.peek(kept), 0);
}

TEST_F(Lifetime, ARegionEndsWithItsOwnerThoughTheFileStaysOpen) {
    Owner owner(device, page);
    const Memory mapped = device.attach(owner.cookie()).map();
    ASSERT_TRUE(same(mapped.data, pattern(), page));
    EXPECT_EQ(owner.kill(), -SIGKILL);
    EXPECT_EQ(device.peek(owner.cookie()), ENOENT);
    EXPECT_EQ(signal_from_reading(mapped.data), SIGBUS);
    EXPECT_EQ(pinned_pages(), 0);
}

TEST_F(Lifetime, ExecEndsARegionThoughTheFileStaysOpen) {
    const Shared<Cookie> cookie;
    const Gate registered;
    const Gate attached;
    Child owner([&] {
        const Memory memory = patterned(page);
        must(fcntl(device.fd.get(), F_SETFD, 0));
        *cookie = device.add(memory);
        registered.open();
        attached.wait();
        must(execl("/bin/sleep", "sleep", "600", nullptr));
    });
    registered.wait();
    const Memory mapped = device.attach(*cookie).map();
    ASSERT_TRUE(same(mapped.data, pattern(), page));
    attached.open();
    EXPECT_TRUE(eventually([&] { return device.peek(*cookie) == ENOENT; }));
    EXPECT_EQ(signal_from_reading(mapped.data), SIGBUS);
    EXPECT_EQ(pinned_pages(), 0);
    EXPECT_EQ(owner.kill(), -SIGKILL);
}

TEST_F(Lifetime, ARegionOutlivesTheThreadThatMadeIt) {
    const Memory memory = patterned(page);
    Cookie cookie{};
    std::thread([&] { cookie = device.add(memory); }).join();
    EXPECT_TRUE(device.holds(cookie, pattern(), page));
    EXPECT_EQ(device.destroy(cookie), 0);
}

TEST_F(Lifetime, AfterAForkThePagesAreTheParents) {
    for (const unsigned rights : {readable, read_write}) {
        const Memory memory = patterned(2 * page);
        const Cookie cookie = device.add(memory, rights);
        const Gate written;
        Child child([&] {
            written.wait();
            EXPECT_TRUE(same(memory.data, pattern(), memory.size));
            std::memset(memory.data, 0, memory.size);
            EXPECT_EQ(pinned_bytes(), 0);
        });
        std::memcpy(memory.data, pattern(1), memory.size);
        written.open();
        EXPECT_EQ(child.wait(), 0);
        EXPECT_TRUE(device.holds(cookie, pattern(1), memory.size));
    }
}

TEST_F(Lifetime, AStalledCopyHoldsUpNoOtherAndGoesOn) {
    const Memory memory = patterned(4 * page);
    const Cookie cookie = device.add(memory);
    StalledPeer peer(device, cookie, writable);
    EXPECT_TRUE(device.holds(cookie, memory.data, memory.size));
    EXPECT_EQ(peer.resume(), 0);
    EXPECT_TRUE(all_zero(memory.data, memory.size));
}

TEST_F(Lifetime, DestroyDoesNotWaitForAStalledCopyWhichThenWritesNothing) {
    const Memory memory = patterned(4 * page);
    const Cookie cookie = device.add(memory);
    StalledPeer peer(device, cookie, writable);
    EXPECT_EQ(device.destroy(cookie), 0);
    EXPECT_EQ(pinned_pages(), 0);
    EXPECT_EQ(peer.resume(), ENOENT);
    EXPECT_TRUE(all_zero(memory.data, 2 * page));
    EXPECT_TRUE(same(memory.data + 2 * page, pattern() + 2 * page, 2 * page));
}

TEST_F(Lifetime, EitherSideCanBeKilledInTheMiddleOfACopy) {
    for (const unsigned direction : {readable, writable}) {
        Owner owner(device, 4 * page);
        EXPECT_EQ(StalledPeer(device, owner.cookie(), direction).kill(), -SIGKILL);
        StalledPeer peer(device, owner.cookie(), direction);
        EXPECT_EQ(owner.kill(), -SIGKILL);
        EXPECT_EQ(pinned_pages(), 0);
        EXPECT_EQ(peer.resume(), ENOENT);
    }
}

TEST_F(Lifetime, AnOwnerCanBeKilledUnderARunningCopy) {
    for (int round = 0; round < 8; ++round) {
        Owner owner(device, mib);
        const Gate copying;
        int error = 0;
        std::thread peer([&] {
            while ((error = device.write(owner.cookie(), 0, pattern(), mib)) == 0) {
                copying.open();
            }
        });
        copying.wait();
        EXPECT_EQ(owner.kill(), -SIGKILL);
        peer.join();
        EXPECT_EQ(error, ENOENT);
        EXPECT_EQ(pinned_pages(), 0);
    }
}

TEST_F(Lifetime, AStoppedPeerDoesNotHoldUpTheOwnersExit) {
    Owner owner(device, mib);
    const Gate copying;
    Child peer([&] {
        const Memory mapped = device.attach(owner.cookie()).map();
        while (device.read(owner.cookie(), 0, mapped.data + mib / 2, mib / 2) == 0) {
            copying.open();
        }
    });
    copying.wait();
    must(kill(peer.pid(), SIGSTOP));
    must(waitpid(peer.pid(), nullptr, WUNTRACED));
    EXPECT_EQ(owner.kill(), -SIGKILL);
    EXPECT_EQ(pinned_pages(), 0);
    must(kill(peer.pid(), SIGCONT));
    EXPECT_EQ(peer.wait(), 0);
}

TEST_F(Lifetime, OfTwoDestroysOneWinsAndAfterEitherNoPeerWrites) {
    const Memory memory(mib / 2);
    for (int round = 0; round < 30; ++round) {
        const Cookie cookie = device.add(memory);
        const Attachment attachment = device.attach(cookie);
        const auto write_through_copies = [&] {
            while (device.write(cookie, 0, pattern(), memory.size) == 0) {
            }
        };
        // Maps again and again, so that faults race with the revocation.
        const auto write_through_mappings = [&] {
            for (int raised = 0; raised == 0;) {
                const Memory mapped = attachment.map();
                raised = mapped.error != 0
                             ? mapped.error
                             : signal_from([&] { std::memset(mapped.data, 1, mapped.size); });
            }
        };
        std::atomic<int> winners = 0;
        const auto destroy_and_wipe = [&](char* half) {
            const int error = device.destroy(cookie);
            std::memset(half, 0, memory.size / 2);
            winners += error == 0 ? 1 : 0;
            EXPECT_TRUE(error == 0 || error == ENOENT) << error;
        };
        std::thread writer(round % 2 == 0 ? std::function(write_through_copies)
                                          : std::function(write_through_mappings));
        EXPECT_TRUE(eventually([&] { return memory.data[0] != 0; }));
        std::thread rival(destroy_and_wipe, memory.data);
        destroy_and_wipe(memory.data + memory.size / 2);
        rival.join();
        writer.join();
        ASSERT_EQ(winners, 1);
        ASSERT_TRUE(all_zero(memory.data, memory.size)) << round;
    }
}

TEST_F(Lifetime, TheModuleStaysWhileAFileOrAMappingIsLeft) {
    EXPECT_EQ(unload(), EWOULDBLOCK);
    {
        const Memory memory(page);
        Attachment attachment = device.attach(device.add(memory));
        const Memory mapped = attachment.map();
        device.fd.close();
        EXPECT_EQ(unload(), EWOULDBLOCK);
        attachment.fd.close();
        EXPECT_EQ(unload(), EWOULDBLOCK);
    }
    ASSERT_EQ(unload(), 0);
    EXPECT_EQ(error_of(access(FOAMSCOPE_DEVICE, F_OK)), ENOENT);
    load();
}

TEST_F(Lifetime, AnExitACloseAndAnUnloadCanRace) {
    for (useconds_t delay_us = 0; delay_us < 8000; delay_us += 2000) {
        const Gate registered;
        Child owner([&] {
            for (int count = 0; count < 100; ++count) {
                device.add(pattern(), page);
            }
            device.fd.close();
            registered.open();
            pause();
        });
        registered.wait();
        must(kill(owner.pid(), SIGKILL));
        usleep(delay_us);
        device.fd.close();
        ASSERT_EQ(unload(), 0);
        EXPECT_EQ(owner.wait(), -SIGKILL);
        load();
        device = Device();
    }
}

}  // namespace
}  // namespace foamscope::kmod
