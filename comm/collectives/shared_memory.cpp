#include "comm/collectives/shared_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <string_view>

namespace foamscope::collectives {
namespace {

std::atomic<int> mapped_memories{0};

class File {
public:
    File() = default;
    ~File() {
        if (descriptor >= 0) {
            close(descriptor);
        }
    }
    File(const File&) = delete;
    File& operator=(const File&) = delete;

    int descriptor = -1;
};

// How to find the file. Both are empty if it could not be made.
struct Invitation {
    std::array<char, 48> path{};
    std::array<char, 32> name{};
};

Invitation create_file(File& file, std::size_t bytes) {
    // To pass the limit on a file's size is a fatal signal.
    rlimit limit{};
    std::uint64_t nonce = 0;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < bytes ||
        getrandom(&nonce, sizeof nonce, GRND_NONBLOCK) < 0) {
        return {};
    }
    Invitation invitation;
    std::snprintf(invitation.name.data(), invitation.name.size(), "foamscope-%016" PRIx64, nonce);
    file.descriptor = memfd_create(invitation.name.data(), MFD_CLOEXEC);
    if (file.descriptor < 0 || ftruncate(file.descriptor, static_cast<off_t>(bytes)) != 0) {
        return {};
    }
    std::snprintf(invitation.path.data(), invitation.path.size(), "/proc/%d/fd/%d", getpid(),
                  file.descriptor);
    return invitation;
}

// Between containers, or hosts that share a name, the path leads to something else.
void open_file(File& file, const Invitation& invitation) {
    std::array<char, 128> target{};
    if (readlink(invitation.path.data(), target.data(), target.size() - 1) > 0 &&
        std::string_view(target.data()).find(invitation.name.data()) != std::string_view::npos) {
        file.descriptor = open(invitation.path.data(), O_RDWR | O_CLOEXEC);
    }
}

SharedMemory map_file(const File& file, std::size_t seats, std::size_t seat,
                      std::size_t bytes_each) {
    void* memory = MAP_FAILED;
    // To reserve its own part puts that near the rank, and leaves no page to fail on first use.
    if (++mapped_memories <= max_shared_memories &&
        fallocate(file.descriptor, FALLOC_FL_KEEP_SIZE, static_cast<off_t>(seat * bytes_each),
                  static_cast<off_t>(bytes_each)) == 0) {
        memory = mmap(nullptr, seats * bytes_each, PROT_READ | PROT_WRITE, MAP_SHARED,
                      file.descriptor, 0);
    }
    if (memory == MAP_FAILED) {
        --mapped_memories;
        return nullptr;
    }
    return {static_cast<std::byte*>(memory), {seats * bytes_each}};
}

}  // namespace

void Unmap::operator()(std::byte* memory) const noexcept {
    munmap(memory, bytes);
    --mapped_memories;
}

SharedMemory share_memory(MPI_Comm comm, const Wire& wire, std::span<const Address> mates,
                          std::size_t seat, std::size_t bytes_each) {
    if (mates.size() == 1) {
        on_all_ranks(true, comm);
        return nullptr;
    }
    File file;
    Invitation invitation;
    const auto letter = std::as_writable_bytes(std::span(&invitation, 1));
    Window post(wire);
    if (seat == 0) {
        invitation = create_file(file, mates.size() * bytes_each);
        for (const auto mate : mates.subspan(1)) {
            post.send(letter, mate);
        }
        post.finish_all();
    } else {
        post.receive(letter, {mates[0].world_rank, mates[seat].tag});
        post.finish_all();
        open_file(file, invitation);
    }
    auto memory =
        invitation.path[0] != 0 ? map_file(file, mates.size(), seat, bytes_each) : nullptr;
    // This also keeps the file open until all have mapped it.
    return on_all_ranks(memory != nullptr, comm) ? std::move(memory) : nullptr;
}

}  // namespace foamscope::collectives
