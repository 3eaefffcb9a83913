#include "kmod/tests/support.h"

namespace foamscope::kmod {
namespace {

using Arguments = Module;

TEST_F(Arguments, InfoGivesTheVersionAndTheLimit) {
    foamscope_info info{};
    ASSERT_EQ(device.call(FOAMSCOPE_INFO, &info), 0);
    EXPECT_EQ(info.abi_version, FOAMSCOPE_ABI_VERSION);
    EXPECT_EQ(info.max_regions, 1024);
}

TEST_F(Arguments, TheNumbersOfVersion1NeverChange) {
    EXPECT_EQ(FOAMSCOPE_INFO, 0x8008FC00);
    EXPECT_EQ(FOAMSCOPE_REGISTER, 0xC028FC01);
    EXPECT_EQ(FOAMSCOPE_DESTROY, 0x4010FC02);
    EXPECT_EQ(FOAMSCOPE_CHECK, 0x4010FC03);
    EXPECT_EQ(FOAMSCOPE_COPY, 0x4030FC04);
    EXPECT_EQ(FOAMSCOPE_ATTACH, 0xC028FC05);
}

TEST_F(Arguments, AnUnknownRequestOrSizeIsRefused) {
    const Memory argument(page);
    EXPECT_EQ(device.call(_IO(FOAMSCOPE_IOCTL_TYPE, 6), argument.data), ENOTTY);
    EXPECT_EQ(device.call(_IOR(FOAMSCOPE_IOCTL_TYPE, 0, Cookie), argument.data), ENOTTY);
}

TEST_F(Arguments, AnArgumentThatIsNotMappedIsAFault) {
    for (const unsigned long request : {FOAMSCOPE_INFO, FOAMSCOPE_REGISTER, FOAMSCOPE_DESTROY,
                                        FOAMSCOPE_CHECK, FOAMSCOPE_COPY, FOAMSCOPE_ATTACH}) {
        EXPECT_EQ(device.call(request, nullptr), EFAULT) << request;
    }
}

TEST_F(Arguments, AResultThatCannotBeWrittenLeavesNothingBehind) {
    const Memory memory(page);
    const Memory argument(page);
    const auto call_read_only = [&](unsigned long request, const auto& value) {
        must(mprotect(argument.data, page, PROT_WRITE));
        std::memcpy(argument.data, &value, sizeof value);
        must(mprotect(argument.data, page, PROT_READ));
        return device.call(request, argument.data);
    };
    const auto address = reinterpret_cast<uintptr_t>(memory.data);
    EXPECT_EQ(
        call_read_only(FOAMSCOPE_REGISTER, foamscope_register{address, page, readable, 0, {}}),
        EFAULT);
    EXPECT_EQ(pinned_bytes(), 0);

    const Cookie cookie = device.add(memory);
    EXPECT_EQ(call_read_only(FOAMSCOPE_ATTACH, foamscope_attach{cookie, readable, 0, 0, 0}),
              EFAULT);
    EXPECT_EQ(number_in("/sys/module/foamscope/refcnt"), 1);
}

TEST_F(Arguments, ReservedFieldsMustBeZero) {
    const Memory memory(page);
    const auto address = reinterpret_cast<uintptr_t>(memory.data);
    const Cookie cookie = device.add(memory);
    foamscope_register registration{address, page, readable, 1, {}};
    foamscope_copy copy{cookie, 0, address, 1, readable, 1};
    foamscope_attach attach{cookie, readable, 1, 0, 0};
    EXPECT_EQ(device.call(FOAMSCOPE_REGISTER, &registration), EINVAL);
    EXPECT_EQ(device.call(FOAMSCOPE_COPY, &copy), EINVAL);
    EXPECT_EQ(device.call(FOAMSCOPE_ATTACH, &attach), EINVAL);
}

TEST_F(Arguments, RightsAndDirectionsMustBeKnown) {
    const Memory memory(page);
    const Cookie cookie = device.add(memory);
    for (const unsigned rights : {0U, 4U, 5U, ~0U}) {
        EXPECT_EQ(device.try_add(memory.data, page, rights).error, EINVAL) << rights;
        EXPECT_EQ(device.copy(cookie, 0, memory.data, 1, rights), EINVAL) << rights;
        EXPECT_EQ(device.attach(cookie, rights).error, EINVAL) << rights;
    }
    EXPECT_EQ(device.copy(cookie, 0, memory.data, 1, read_write), EINVAL);
    EXPECT_EQ(device.attach(cookie, writable).error, EINVAL);
}

TEST_F(Arguments, ARegionMustBeTheCallersOwnMemory) {
    const auto register_range = [&](uint64_t address, uint64_t length) {
        foamscope_register request{address, length, readable, 0, {}};
        return device.call(FOAMSCOPE_REGISTER, &request);
    };
    const Memory memory = patterned(3 * page);
    const auto address = reinterpret_cast<uintptr_t>(memory.data);
    EXPECT_EQ(register_range(address, 0), EINVAL);
    EXPECT_EQ(register_range(address, UINT64_MAX), EINVAL);
    EXPECT_EQ(register_range(address, page - address), EINVAL);
    EXPECT_EQ(register_range(1, UINT64_MAX - 1), EFAULT);
    EXPECT_EQ(register_range(0, page), EFAULT);
    EXPECT_EQ(register_range(0xffffffff81000000, page), EFAULT);
    EXPECT_EQ(register_range(page, uint64_t{1} << 46), ENOMEM);  // Even the list is too long.
    must(munmap(memory.data + 2 * page, page));
    EXPECT_EQ(register_range(address, 2 * page + 1), EFAULT);
    EXPECT_EQ(pinned_bytes(), 0);
}

TEST_F(Arguments, ACopyMustLieInsideTheRegion) {
    const Memory memory = patterned(page);
    const Memory own(page);
    const Cookie cookie = device.add(memory.data + 100, 200);
    const std::pair<size_t, size_t> outside[] = {{0, 201},
                                                 {200, 1},
                                                 {201, 0},
                                                 {SIZE_MAX, 2},
                                                 {SIZE_MAX - 99, 100},
                                                 {size_t{1} << 32, 1},
                                                 {0, (size_t{1} << 32) + 1},
                                                 {2, SIZE_MAX}};
    for (const auto& [offset, length] : outside) {
        EXPECT_EQ(device.read(cookie, offset, own.data, length), EINVAL) << offset << " " << length;
        EXPECT_EQ(device.write(cookie, offset, own.data, length), EINVAL);
    }
    EXPECT_EQ(device.read(cookie, 200, own.data, 0), 0);
    EXPECT_TRUE(all_zero(own.data, page));
    EXPECT_TRUE(same(memory.data, pattern(), page));
}

TEST_F(Arguments, ACopyNeverReachesTheKernelsMemory) {
    const Memory memory(page);
    const Cookie cookie = device.add(memory);
    for (const unsigned direction : {readable, writable}) {
        foamscope_copy request{cookie, 0, 0xffffffff81000000, 8, direction, 0};
        EXPECT_EQ(device.call(FOAMSCOPE_COPY, &request), EFAULT);
        request.address = UINT64_MAX - 3;
        EXPECT_EQ(device.call(FOAMSCOPE_COPY, &request), EINVAL);
    }
    EXPECT_TRUE(all_zero(memory.data, page));
}

TEST_F(Arguments, EveryBitOfACookieCounts) {
    const Memory memory(page);
    const Cookie cookie = device.add(memory);
    for (unsigned bit = 0; bit < 128; ++bit) {
        Cookie wrong = cookie;
        wrong.word[bit / 64] ^= uint64_t{1} << (bit % 64);
        EXPECT_EQ(device.peek(wrong), ENOENT);
        EXPECT_EQ(device.attach(wrong).error, ENOENT);
        EXPECT_EQ(device.check(wrong), ENOENT);
        EXPECT_EQ(device.destroy(wrong), ENOENT);
    }
    EXPECT_EQ(device.peek({}), ENOENT);
    EXPECT_EQ(device.peek(cookie), 0);
}

TEST_F(Arguments, CookiesAreNotReusedAndAllTheirBitsVary) {
    const Memory memory(page);
    Cookie last{};
    Cookie flipped{};
    for (int round = 0; round < 64; ++round) {
        const Cookie cookie = device.add(memory);
        EXPECT_EQ(device.peek(last), ENOENT);
        EXPECT_EQ(device.destroy(cookie), 0);
        EXPECT_EQ(device.destroy(cookie), ENOENT);
        for (int word = 0; word < 2 && round > 0; ++word) {
            flipped.word[word] |= cookie.word[word] ^ last.word[word];
        }
        last = cookie;
    }
    EXPECT_EQ(flipped.word[0] & flipped.word[1], UINT64_MAX);
}

}  // namespace
}  // namespace foamscope::kmod
