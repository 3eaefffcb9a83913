#include "analysis/log/files.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "analysis/log/reader.h"
#include "analysis/log/syntax.h"
#include "format/location.h"
#include "format/scanner.h"

namespace foamscope::analysis::logs {
namespace {

namespace fs = std::filesystem;

bool is_standard_input(const fs::path& path) { return path == "-" || path == "/dev/stdin"; }

class InputFile {
public:
    // To open a named pipe in the usual way would wait for a writer for ever.
    explicit InputFile(const fs::path& path)
        : descriptor_(is_standard_input(path)
                          ? dup(STDIN_FILENO)
                          : open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
        if (descriptor_ < 0) {
            throw Refused(std::generic_category().message(errno));
        }
        wait_for_data(2000);
    }
    ~InputFile() { close(descriptor_); }
    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;

    [[nodiscard]] std::size_t read_into(std::span<char> buffer) const {
        for (;; wait_for_data(-1)) {
            if (const auto got = read(descriptor_, buffer.data(), buffer.size()); got >= 0) {
                return static_cast<std::size_t>(got);
            }
            if (errno != EAGAIN && errno != EINTR) {
                throw Refused(std::generic_category().message(errno));
            }
        }
    }

private:
    void wait_for_data(int milliseconds) const {
        pollfd wanted{descriptor_, POLLIN, 0};
        poll(&wanted, 1, milliseconds);
    }

    int descriptor_;
};

// Whether one of the file's first lines is as wanted. Throws Refused.
bool begins_with(const fs::path& path, const std::function<bool(const line::Line&)>& is_wanted) {
    const InputFile file(path);
    std::uint64_t done = 0;
    // Or a file without line ends would be read up to the limit on a line.
    Lines lines([&](std::span<char> buffer) {
        const auto got = done > 2 * bytes_to_recognise ? 0 : file.read_into(buffer);
        done += got;
        return got;
    });
    for (auto text = lines.next(); text && lines.text_bytes() <= bytes_to_recognise;
         text = lines.next()) {
        if (is_wanted(line::parse(*text))) {
            return true;
        }
    }
    return false;
}

bool has_a_step(const fs::path& path) try {
    bool has_begun = false;
    return begins_with(path, [&](const line::Line& line) {
        has_begun |= std::holds_alternative<line::StepStart>(line);
        return has_begun && std::holds_alternative<line::Clocks>(line);
    });
} catch (const Refused&) {
    return false;
}

}  // namespace

bool is_log(const fs::path& path) {
    std::error_code ignored;
    if (is_standard_input(path) || fs::is_fifo(path, ignored)) {
        return true;
    }
    if (!fs::is_regular_file(path, ignored)) {
        return false;
    }
    if (std::ifstream in(path, std::ios::binary); !in || format::first_header(in)) {
        return false;
    }
    try {
        return begins_with(path, line::marks_a_log);
    } catch (const Refused&) {
        // Reading it as a log will give the cause. A capture may have lost any amount of its start.
        return !format::has_capture_extension(path);
    }
}

std::vector<fs::path> solver_logs_in(const fs::path& directory) {
    constexpr std::size_t most_examined = 50;
    std::vector<std::pair<fs::file_time_type, fs::path>> files;
    std::error_code error;
    for (fs::directory_iterator at(directory, error), end; !error && at != end;
         at.increment(error)) {
        const auto name = at->path().filename().string();
        std::error_code ignored;
        if ((name.find("log") != std::string::npos || name.find("out") != std::string::npos) &&
            at->is_regular_file(ignored)) {
            files.emplace_back(at->last_write_time(ignored), at->path().lexically_normal());
        }
    }
    std::ranges::sort(files, std::greater{});
    files.resize(std::min(files.size(), most_examined));
    std::vector<fs::path> found;
    for (const auto& [written, file] : files) {
        if (has_a_step(file)) {
            found.push_back(file);
        }
    }
    return found;
}

Log load_log(const fs::path& path, const Selection& selection, bool keeps_step_equations,
             const Progress& progress) try {
    const InputFile file(path);
    std::error_code has_no_size;
    const auto size = static_cast<double>(fs::file_size(path, has_no_size));
    double done = 0;
    const auto source = [&](std::span<char> buffer) {
        const auto got = file.read_into(buffer);
        done += static_cast<double>(got);
        if (progress && !has_no_size) {
            progress("Reading the log", std::min(done / (size + 1), 1.0));
        }
        return got;
    };
    return read_log(source, selection, keeps_step_equations);
} catch (const Refused& refusal) {
    throw format::CaptureError(path, refusal.what());
}

}  // namespace foamscope::analysis::logs
