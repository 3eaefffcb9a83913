#include "comm/transport/board.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>

namespace foamscope::transport {

OwnBoard::OwnBoard() : file_(memfd_create("foamscope-transport", MFD_CLOEXEC)) {
    struct stat status {};
    if (file_.number() >= 0 && ftruncate(file_.number(), sizeof(Board)) == 0 &&
        fstat(file_.number(), &status) == 0) {
        board_ = map_shared<Board>(file_, sizeof(Board), PROT_READ | PROT_WRITE);
    }
    if (!board_) {
        throw std::system_error(last_error(), "there is no shared memory");
    }
    address_ = {getpid(), file_.number(), status.st_dev, status.st_ino};
}

Mapped<Board> open_board(const BoardAddress& address) noexcept {
    std::array<char, 64> path{};
    std::snprintf(path.data(), path.size(), "/proc/%d/fd/%d", address.pid, address.descriptor);
    // In another PID namespace the number is some other process's, whose file we must not open.
    struct stat status {};
    if (stat(path.data(), &status) != 0 || status.st_dev != address.device ||
        status.st_ino != address.inode) {
        return nullptr;
    }
    const Descriptor file(open(path.data(), O_RDWR | O_CLOEXEC));
    return map_shared<Board>(file, sizeof(Board), PROT_READ | PROT_WRITE);
}

}  // namespace foamscope::transport
