#include "comm/reorder/mapper.h"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <string_view>
#include <system_error>
#include <utility>

#include "comm/topology/parcel.h"

namespace foamscope::reorder {
namespace {

// posix_spawn copies no memory, which a network card may have pinned, and runs no handler of
// fork().
int spawn(std::string program, int socket, pid_t& child) {
    std::vector<char*> variables;
    for (char** variable = environ; variable != nullptr && *variable != nullptr; ++variable) {
        if (!std::string_view(*variable).starts_with("LD_PRELOAD=")) {
            variables.push_back(*variable);
        }
    }
    variables.push_back(nullptr);
    const std::array<char*, 2> arguments{program.data(), nullptr};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    if (error == 0) {
        error = posix_spawn(&child, program.c_str(), &actions, nullptr, arguments.data(),
                            variables.data());
    }
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

// A child whose standard input is a socket. Unlike a pipe, that need raise no SIGPIPE here.
class Child {
public:
    explicit Child(const std::string& program) {
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends_.numbers.data()) != 0) {
            throw std::system_error(errno, std::generic_category(), "cannot run " + program);
        }
        if (const int error = spawn(program, ends_.numbers[1], id_); error != 0) {
            throw std::system_error(error, std::generic_category(), "cannot run " + program);
        }
        close(std::exchange(ends_.numbers[1], -1));
    }

    ~Child() {
        shutdown(socket(), SHUT_RDWR);
        // This fails if the program reaps its children itself, so the answer alone tells success.
        TEMP_FAILURE_RETRY(waitpid(id_, nullptr, 0));
    }

    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;

    std::string answer_to(std::span<const std::byte> question) {
        while (!question.empty()) {
            const auto sent =
                TEMP_FAILURE_RETRY(send(socket(), question.data(), question.size(), MSG_NOSIGNAL));
            if (sent < 0) {
                break;
            }
            question = question.subspan(static_cast<std::size_t>(sent));
        }
        shutdown(socket(), SHUT_WR);
        std::string answer;
        std::array<char, 4096> part{};
        for (;;) {
            const auto got = TEMP_FAILURE_RETRY(recv(socket(), part.data(), part.size(), 0));
            if (got <= 0) {
                return answer;
            }
            answer.append(part.data(), static_cast<std::size_t>(got));
        }
    }

private:
    struct Ends {
        std::array<int, 2> numbers{-1, -1};

        ~Ends() {
            for (const int number : numbers) {
                if (number >= 0) {
                    close(number);
                }
            }
        }
    };

    [[nodiscard]] int socket() const { return ends_.numbers[0]; }

    Ends ends_;
    pid_t id_ = 0;
};

bool fills_each_slot(mapping::Placement slots) {
    std::sort(slots.begin(), slots.end());
    return slots.back() + std::size_t{1} == slots.size() &&
           std::adjacent_find(slots.begin(), slots.end()) == slots.end();
}

}  // namespace

mapping::Placement run_mapper(const std::string& program, Task& task) {
    const auto question = topology::packed(task);
    const auto answer = Child(program).answer_to(std::as_bytes(std::span(question)));
    if (answer.starts_with(Task::failed)) {
        throw std::runtime_error(answer.substr(1));
    }
    mapping::Placement slots(task.layout.placement.size());
    if (answer.size() == 1 + std::span(slots).size_bytes()) {
        std::memcpy(slots.data(), answer.data() + 1, answer.size() - 1);
        if (fills_each_slot(slots)) {
            return slots;
        }
    }
    throw std::runtime_error(program + " ended without a placement");
}

}  // namespace foamscope::reorder
