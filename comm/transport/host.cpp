#include "comm/transport/host.h"

#include <sys/stat.h>

#include <fstream>

#include "kmod/foamscope.h"

namespace foamscope::transport {

std::uint64_t own_pid_namespace() {
    struct stat status {};
    return stat("/proc/self/ns/pid", &status) == 0 ? status.st_ino : 0;
}

std::string obstacle_to_module(const std::vector<Card>& cards) {
    for (const auto& card : cards) {
        if (card.module_error == ENOENT) {
            return "the kernel module is not loaded (there is no " FOAMSCOPE_DEVICE ")";
        }
        if (card.module_error != 0) {
            return "the kernel module cannot be used (" FOAMSCOPE_DEVICE ": " +
                   std::generic_category().message(card.module_error) + ")";
        }
    }
    return {};
}

std::string obstacle_to_cma(Engine& cma, const std::vector<Card>& cards, std::size_t self) {
    for (const auto& card : cards) {
        // A process's number would then mean another process to its peers.
        if (card.pid_namespace == 0 || card.pid_namespace != cards[self].pid_namespace) {
            return "cross-memory attach needs the ranks in one PID namespace";
        }
    }
    const auto& next = cards[(self + 1) % cards.size()];
    std::byte scratch{};
    const auto error = cma.copy({.address = next.readable_address, .pid = next.board.pid}, 0,
                                {&scratch, 1}, Access::read);
    if (!error) {
        return {};
    }
    int scope = 0;
    std::ifstream("/proc/sys/kernel/yama/ptrace_scope") >> scope;
    return "cross-memory attach is forbidden (" + error.message() +
           (scope > 0 ? "; kernel.yama.ptrace_scope is " + std::to_string(scope) : "") + ")";
}

}  // namespace foamscope::transport
