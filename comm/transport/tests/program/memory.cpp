// The kinds of memory that messages lie in, and what happens to it between them.
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "comm/transport/tests/program/checks.h"

namespace checks {
namespace {

Bytes new_pages(std::size_t size, void* at = nullptr, int sharing = MAP_PRIVATE) {
    void* pages = mmap(at, size, PROT_READ | PROT_WRITE,
                       sharing | MAP_ANONYMOUS | (at != nullptr ? MAP_FIXED : 0), -1, 0);
    if (pages == MAP_FAILED) {
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    return {static_cast<std::uint8_t*>(pages), size};
}

}  // namespace

// Each time, the addresses are the same and the pages behind them are not.
void reused_buffers() {
    const auto buffer = new_pages(mib);
    std::uint64_t seed = 0;
    // The second message finds the region kept, and the third its mapping too.
    const auto pass_thrice = [&](Bytes bytes) {
        for (int round = 0; round < 3; ++round) {
            pass_fresh(bytes, ++seed);
        }
    };
    pass_thrice(buffer);
    for (const bool on_this_side : {sends(), !sends(), true}) {
        if (on_this_side) {
            new_pages(mib, buffer.data());
        }
        pass_thrice(buffer);
        if (on_this_side) {
            new_pages(4096, &buffer[mib / 2]);
        }
        pass_thrice(buffer);
        if (on_this_side) {
            madvise(buffer.data(), mib, MADV_DONTNEED);
        }
        pass_thrice(buffer);
    }
    pass_thrice(buffer.subspan(5000, mib / 2));

    // A child shares the pages until one of the two writes.
    const pid_t child = fork();
    if (child == 0) {
        pause();
    }
    pass_thrice(buffer);
    expect(child > 0 && kill(child, SIGKILL) == 0 && waitpid(child, nullptr, 0) == child, "fork");
    munmap(buffer.data(), mib);

    for (int round = 0; round < 4; ++round) {
        std::vector<std::uint8_t> from_malloc(round % 2 == 0 ? 100'000 : 2 * mib);
        pass_thrice(from_malloc);
    }
}

void unusual_memory() {
    // Pages that were never written are all one page of zeros, until they are.
    const auto blank = new_pages(mib);
    if (!sends()) {
        fill(blank, 1);
    }
    pass(blank);
    expect(std::ranges::count(blank, 0) == mib, "zeros arrive");
    pass_fresh(blank, 2);

    if (sends()) {
        fill(blank, 3);
        mprotect(blank.data(), mib, PROT_READ);
    }
    pass(blank);
    expect(holds(blank, 3), "a read-only buffer arrives");
    munmap(blank.data(), mib);

    const auto shared = new_pages(mib, nullptr, MAP_SHARED);
    pass_fresh(shared, 4);
    munmap(shared.data(), mib);

    const auto huge = new_pages(4 * mib);
    madvise(huge.data(), huge.size(), MADV_HUGEPAGE);
    pass_fresh(huge, 5);
    munmap(huge.data(), huge.size());
}

void beyond_2_gib() {
    const auto buffer = new_pages(2049 * mib);
    madvise(buffer.data(), buffer.size(), MADV_HUGEPAGE);
    const int count = static_cast<int>(buffer.size() / 8);
    if (sends()) {
        fill(buffer, 1);
        MPI_Send(buffer.data(), count, MPI_UINT64_T, partner(), 0, MPI_COMM_WORLD);
    } else {
        MPI_Recv(buffer.data(), count, MPI_UINT64_T, partner(), 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
        check_arrival(buffer, 1);
    }
    munmap(buffer.data(), buffer.size());
}

}  // namespace checks
