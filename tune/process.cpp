#include "tune/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstring>
#include <optional>
#include <thread>

#include "analysis/render/words.h"
#include "mapping/launchers/shell.h"
#include "tune/signals.h"

namespace foamscope::tune {
namespace {

constexpr std::size_t kept_output = std::size_t{16} << 20U;

[[noreturn]] void become(const Job& job, int output) {
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    if (const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC); nothing >= 0) {
        dup2(nothing, STDIN_FILENO);
    }
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    setenv("PWD", job.folder.c_str(), 1);
    unsetenv("FOAM_CASE");
    // Or Open MPI takes two seconds to stop a trial.
    setenv("OMPI_MCA_odls_base_sigkill_timeout", "0", 0);
    auto words = job.words;
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (auto& word : words) {
        arguments.push_back(word.data());
    }
    arguments.push_back(nullptr);
    if (chdir(job.folder.c_str()) == 0) {
        execvp(arguments[0], arguments.data());
    }
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", arguments[0], std::strerror(errno));
    _exit(127);
}

// The leader of a session of its own.
class Child {
public:
    explicit Child(const Job& job) {
        std::array<int, 2> ends{};
        if (pipe2(ends.data(), O_CLOEXEC) != 0) {
            throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
        }
        pid_ = fork();
        if (pid_ == 0) {
            become(job, ends[1]);
        }
        close(ends[1]);
        output_ = ends[0];
        if (pid_ < 0) {
            close(output_);
            throw std::system_error(errno, std::generic_category(), "cannot start a process");
        }
    }

    // SIGTERM first, since only the launcher can end the ranks on other hosts.
    ~Child() {
        if (!status()) {
            kill(pid_, SIGTERM);
            kill(-pid_, SIGTERM);
            for (const auto end_s = now_s() + 3; !status() && now_s() < end_s;) {
                read_some();
            }
        }
        kill_session();
        if (!status_) {
            waitpid(pid_, nullptr, 0);
        }
        close(output_);
    }

    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;

    std::optional<int> status() {
        if (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG) == pid_) {
            status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
        }
        return status_;
    }

    // Waits a moment at most. The result holds until the next call.
    std::string_view read_some() {
        pollfd wanted{output_, POLLIN, 0};
        if (poll(&wanted, 1, 20) <= 0) {
            return {};
        }
        const auto got = read(output_, buffer_.data(), buffer_.size());
        if (got <= 0) {
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
            return {};
        }
        return {buffer_.data(), static_cast<std::size_t>(got)};
    }

private:
    // Launchers give each rank a process group of its own.
    void kill_session() const {
        std::error_code error;
        for (std::filesystem::directory_iterator entry("/proc", error), end; !error && entry != end;
             entry.increment(error)) {
            const auto pid =
                static_cast<pid_t>(std::strtol(entry->path().filename().c_str(), nullptr, 10));
            if (pid > 0 && getsid(pid) == pid_) {
                kill(pid, SIGKILL);
            }
        }
    }

    pid_t pid_ = 0;
    int output_ = -1;
    std::optional<int> status_;
    std::array<char, 65536> buffer_{};
};

// Without the "[3] " before a rank's lines, and without blanks at either end.
std::string_view bare(std::string_view line) {
    if (line.starts_with('[') && line.find(']') != std::string_view::npos) {
        line.remove_prefix(line.find(']') + 1);
    }
    line.remove_prefix(std::min(line.find_first_not_of(" \t\r"), line.size()));
    return line.substr(0, line.find_last_not_of(" \t\r") + 1);
}

}  // namespace

double now_s() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

std::string command_line(const Words& words) {
    std::string line;
    for (const auto& word : words) {
        line += (line.empty() ? "" : " ") + mapping::shell_word(word);
    }
    return line;
}

std::string Ended::cause() const {
    constexpr std::size_t longest = 300;
    const auto fatal = output.find("FOAM FATAL");
    if (fatal == std::string::npos && output.find("sigFpe::sigHandler") != std::string::npos) {
        return "a floating-point exception";
    }
    std::string cause;
    const auto tail = output.size() - std::min<std::size_t>(output.size(), 4096);
    const auto lines = analysis::lines_of(
        std::string_view(output).substr(fatal == std::string::npos ? tail : fatal, 4096));
    for (std::size_t index = fatal == std::string::npos ? 0 : 1; index < lines.size(); ++index) {
        const auto line = bare(lines[index]);
        if (line.find_first_not_of('-') == std::string_view::npos) {
            continue;
        }
        if (fatal == std::string::npos) {
            cause = line;
        } else if (line.starts_with("From ") || line.starts_with("Valid ")) {
            break;
        } else {
            cause.append(cause.empty() ? "" : " ").append(line);
        }
    }
    cause.resize(std::min(cause.size(), longest));
    return fatal == std::string::npos
               ? fmt::format("exit status {}{}{}", status, cause.empty() ? "" : ": ", cause)
               : cause;
}

Ended run_job(const Job& job) {
    throw_if_interrupted();
    Child child(job);
    Ended ended;
    std::size_t line_begin = 0;
    for (;;) {
        const auto status = child.status();
        const auto text = child.read_some();
        ended.output += text;
        for (auto end = ended.output.find('\n', ended.output.size() - text.size());
             end != std::string::npos; end = ended.output.find('\n', line_begin)) {
            if (job.on_line) {
                job.on_line(std::string_view(ended.output).substr(line_begin, end - line_begin));
            }
            line_begin = end + 1;
        }
        if (ended.output.size() > 2 * kept_output) {
            ended.output.erase(0, kept_output);
            line_begin -= std::min(line_begin, kept_output);
        }
        throw_if_interrupted();
        if (status && text.empty()) {
            ended.status = *status;
            ended.ending = *status == 0 ? Ending::done : Ending::failed;
            return ended;
        }
        if (const bool is_late = now_s() > job.deadline_s;
            is_late || (!status && job.should_stop && job.should_stop())) {
            ended.ending = is_late ? Ending::late : Ending::stopped;
            return ended;
        }
    }
}

std::string run_tool(const Words& words, const std::filesystem::path& folder, double deadline_s) {
    auto ended = run_job({words, folder, deadline_s});
    if (ended.ending == Ending::late) {
        throw OutOfTime();
    }
    if (ended.ending != Ending::done) {
        throw Failure(command_line(words) + " failed: " + ended.cause());
    }
    return std::move(ended.output);
}

}  // namespace foamscope::tune
