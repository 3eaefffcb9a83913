#include <sched.h>
#include <sys/prctl.h>

#include "kmod/tests/support.h"

namespace foamscope::kmod {
namespace {

// Every process here uses the descriptor that root opened, which must give it nothing.
class Access : public Module {
protected:
    void expect_hidden(Cookie cookie) const {
        EXPECT_EQ(device.peek(cookie), ENOENT);
        EXPECT_EQ(device.write(cookie, 0, "", 1), ENOENT);
        EXPECT_EQ(device.write(cookie, mib, "", 1), ENOENT);  // Nor is its length given away.
        EXPECT_EQ(device.attach(cookie, readable).error, ENOENT);
        EXPECT_EQ(device.check(cookie), ENOENT);
        EXPECT_EQ(device.destroy(cookie), ENOENT);
    }

    static void become_alice() { become(alice); }

    // Makes the process's own user appear as `inside`.
    static void enter_user_namespace(uid_t inside) {
        const std::string map = std::to_string(inside) + " " + std::to_string(getuid()) + " 1";
        must(unshare(CLONE_NEWUSER));
        write_text("/proc/self/setgroups", "deny");
        write_text("/proc/self/uid_map", map);
        write_text("/proc/self/gid_map", map);
        ASSERT_EQ(getuid(), inside);
    }
};

TEST_F(Access, TheSameUserMayUseARegionButNotManageIt) {
    const Owner owner(device, page, become_alice);
    EXPECT_IN_CHILD({
        become(alice);
        EXPECT_EQ(device.destroy(owner.cookie()), EPERM);
        EXPECT_EQ(device.check(owner.cookie()), EPERM);
        EXPECT_TRUE(device.holds(owner.cookie(), pattern(), page));
        EXPECT_TRUE(same(device.attach(owner.cookie()).map().data, pattern(), page));
    });
}

TEST_F(Access, AnotherUserFindsNothingAndNeitherDoesRoot) {
    const Owner owner(device, page, become_alice);
    EXPECT_IN_CHILD(become(bob); expect_hidden(owner.cookie()));
    expect_hidden(owner.cookie());
}

TEST_F(Access, EveryIdOfThePeerMustMatch) {
    const Owner owner(device, page, become_alice);
    for (int odd = 0; odd < 6; ++odd) {
        SCOPED_TRACE(odd);
        const auto id = [odd](int index) { return index == odd ? bob : alice; };
        EXPECT_IN_CHILD({
            must(setresgid(id(0), id(1), id(2)));
            must(setresuid(id(3), id(4), id(5)));
            expect_hidden(owner.cookie());
        });
    }
}

TEST_F(Access, AUserNamespaceChangesNobodysIdentity) {
    const Owner of_alice(device, page, become_alice);
    const Owner of_root(device, page);
    EXPECT_IN_CHILD(become(bob); enter_user_namespace(alice); expect_hidden(of_alice.cookie()));
    EXPECT_IN_CHILD({
        become(alice);
        enter_user_namespace(0);
        expect_hidden(of_root.cookie());
        EXPECT_TRUE(device.holds(of_alice.cookie(), pattern(), page));
    });
}

TEST_F(Access, ASetuidOrUndumpableProcessCannotRegister) {
    const Memory memory(page);
    EXPECT_IN_CHILD({
        must(setresuid(alice, 0, 0));
        must(prctl(PR_SET_DUMPABLE, 1));
        EXPECT_EQ(device.try_add(memory.data, page).error, EPERM);
    });
    EXPECT_IN_CHILD({
        must(prctl(PR_SET_DUMPABLE, 0));
        EXPECT_EQ(device.try_add(memory.data, page).error, EPERM);
    });
}

TEST_F(Access, AnOwnerThatTurnsUndumpableHidesItsRegions) {
    const Owner owner(
        device, page, [] {}, [] { must(prctl(PR_SET_DUMPABLE, 0)); });
    expect_hidden(owner.cookie());
}

TEST_F(Access, AnOwnerThatChangesUserHidesItsRegionsAndCanStillDestroyThem) {
    EXPECT_IN_CHILD({
        const Memory memory(page);
        const Cookie cookie = device.add(memory);
        const Gate changed;
        Child old_user([&] {
            changed.wait();
            expect_hidden(cookie);
        });
        must(setresgid(alice, alice, alice));
        must(setresuid(alice, alice, alice));
        changed.open();
        EXPECT_EQ(old_user.wait(), 0);
        EXPECT_IN_CHILD(expect_hidden(cookie));
        EXPECT_EQ(device.destroy(cookie), 0);
    });
}

TEST_F(Access, AnAttachmentThatIsHandedToAnotherUserCannotBeMapped) {
    const Memory memory(page);
    const Attachment attachment = device.attach(device.add(memory));
    EXPECT_IN_CHILD(EXPECT_EQ(attachment.map().error, 0));
    EXPECT_IN_CHILD(become(bob); EXPECT_EQ(attachment.map().error, ENOENT));
}

}  // namespace
}  // namespace foamscope::kmod
