#include "monitor/core/io_hooks.h"

#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>

#include "comm/intercept/clock.h"
#include "comm/intercept/tally.h"

namespace foamscope::monitor {
namespace {

using intercept::tally;

std::atomic<std::uint64_t> written_bytes{0};

// One instance for each wrapped function, told apart by Id.
template <int Id, typename Signature>
struct Timed;

template <int Id, typename Result, typename... Parameters>
struct Timed<Id, Result(Parameters...)> {
    static inline void* previous = nullptr;

    static Result untimed(Parameters... arguments) {
        return reinterpret_cast<Result (*)(Parameters...)>(previous)(arguments...);
    }

    static Result call(Parameters... arguments) {
        if (!intercept::on_owner_thread() || tally.busy) {
            return untimed(arguments...);
        }
        const intercept::Raised busy(tally.busy);
        const auto begin = intercept::ticks();
        const Result result = untimed(arguments...);
        tally.totals.io_ticks += intercept::elapsed(begin, intercept::ticks());
        return result;
    }
};

bool is_data_file(int descriptor) {
    const int saved_errno = errno;
    struct stat status {};
    const bool is_file =
        descriptor > STDERR_FILENO && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    errno = saved_errno;
    return is_file;
}

template <int Id, typename... Rest>
struct Writing : Timed<Id, ssize_t(int, Rest...)> {
    static ssize_t call(int descriptor, Rest... rest) {
        const auto bytes = Timed<Id, ssize_t(int, Rest...)>::call(descriptor, rest...);
        // MPI's own writes are messages, and must not cost a second system call each.
        const bool inside_mpi = intercept::on_owner_thread() && tally.busy;
        if (bytes > 0 && !inside_mpi && is_data_file(descriptor)) {
            written_bytes += static_cast<std::uint64_t>(bytes);
        }
        return bytes;
    }
};

// The log goes through here a word at a time, and its real cost is in fflush.
struct StreamWriting : Timed<0, std::size_t(const void*, std::size_t, std::size_t, FILE*)> {
    static std::size_t call(const void* data, std::size_t size, std::size_t count, FILE* stream) {
        if (stream == stdout || stream == stderr) {
            return untimed(data, size, count, stream);
        }
        const auto items = Timed::call(data, size, count, stream);
        written_bytes += items * size;
        return items;
    }
};

template <typename Wrapper>
intercept::Hook hook(const char* symbol) {
    return {symbol, reinterpret_cast<void*>(&Wrapper::call), &Wrapper::previous};
}

}  // namespace

std::vector<intercept::Hook> io_hooks() {
    using std::size_t;
    return {
        hook<StreamWriting>("fwrite"),
        hook<Writing<__LINE__, const void*, size_t>>("write"),
        hook<Writing<__LINE__, const iovec*, int>>("writev"),
        hook<Writing<__LINE__, const void*, size_t, off_t>>("pwrite"),
        hook<Writing<__LINE__, const void*, size_t, off_t>>("pwrite64"),
        hook<Writing<__LINE__, const iovec*, int, off_t>>("pwritev"),
        hook<Timed<__LINE__, ssize_t(int, void*, size_t)>>("read"),
        hook<Timed<__LINE__, ssize_t(int, const iovec*, int)>>("readv"),
        hook<Timed<__LINE__, ssize_t(int, void*, size_t, off_t)>>("pread"),
        hook<Timed<__LINE__, ssize_t(int, void*, size_t, off_t)>>("pread64"),
        hook<Timed<__LINE__, ssize_t(int, const iovec*, int, off_t)>>("preadv"),
        hook<Timed<__LINE__, size_t(void*, size_t, size_t, FILE*)>>("fread"),
        hook<Timed<__LINE__, FILE*(const char*, const char*)>>("fopen"),
        hook<Timed<__LINE__, FILE*(const char*, const char*)>>("fopen64"),
        hook<Timed<__LINE__, int(FILE*)>>("fflush"),
        hook<Timed<__LINE__, int(FILE*)>>("fclose"),
        hook<Timed<__LINE__, int(int)>>("close"),
        hook<Timed<__LINE__, int(int)>>("fsync"),
        hook<Timed<__LINE__, int(int)>>("fdatasync"),
        hook<Timed<__LINE__, int(const char*, mode_t)>>("mkdir"),
        hook<Timed<__LINE__, int(const char*)>>("rmdir"),
        hook<Timed<__LINE__, int(const char*)>>("remove"),
        hook<Timed<__LINE__, int(const char*)>>("unlink"),
        hook<Timed<__LINE__, int(const char*, const char*)>>("rename"),
    };
}

std::uint64_t take_written_bytes() { return written_bytes.exchange(0); }

bool is_monitored_object(std::string_view path) {
    const auto name = intercept::file_name_of(path);
    return !name.starts_with("libc.so") && !name.starts_with("ld-") &&
           !name.starts_with("libfoamScope.so") && !name.starts_with("libfoamscope-preload.so");
}

}  // namespace foamscope::monitor
