// What the module's tests share. They run as root in a guest that is theirs alone.
#pragma once

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>
#include <functional>
#include <string>

#include "kmod/foamscope.h"

namespace foamscope::kmod {

using Cookie = foamscope_cookie;

constexpr size_t page = 4096;
constexpr size_t mib = size_t{1} << 20;
constexpr size_t huge_page = 2 * mib;
constexpr unsigned readable = FOAMSCOPE_READ;
constexpr unsigned writable = FOAMSCOPE_WRITE;
constexpr unsigned read_write = readable | writable;
constexpr uid_t alice = 1001;
constexpr uid_t bob = 1002;

/// 0, or the errno of a call that has just returned `result`.
inline int error_of(long result) { return result < 0 ? errno : 0; }

/// For a step of a test's set-up: throws if it has failed.
int must(long result);

class Fd {
public:
    explicit Fd(int fd = -1) : fd_(fd) {}
    Fd(Fd&& other) noexcept { std::swap(fd_, other.fd_); }
    Fd& operator=(Fd&& other) noexcept;
    ~Fd() { close(); }
    void close();
    int get() const { return fd_; }

private:
    int fd_ = -1;
};

/// A mapping. If mmap() fails, `error` says why.
struct Memory {
    explicit Memory(size_t bytes, int protection = PROT_READ | PROT_WRITE,
                    int flags = MAP_PRIVATE | MAP_ANONYMOUS, int fd = -1, size_t offset = 0);
    Memory(Memory&& other) noexcept;
    ~Memory();

    char* data = nullptr;
    size_t size = 0;
    int error = 0;
};

/// Up to 8 MiB of fixed random bytes. Each `shift`, below 4096, gives other ones.
const char* pattern(size_t shift = 0);
Memory patterned(size_t bytes);
bool same(const void* a, const void* b, size_t bytes);
bool all_zero(const char* data, size_t bytes);
/// Puts new, empty pages at these addresses.
void map_anew(char* address, size_t bytes);
Fd memory_file(size_t bytes, unsigned flags = 0);
/// Holds pattern(), on a file system that writes pages back.
Fd disk_file(size_t bytes);

/// A value that forked processes share.
template <class T>
class Shared {
public:
    Shared() { new (memory_.data) T{}; }
    T& operator*() const { return *reinterpret_cast<T*>(memory_.data); }
    T* operator->() const { return &**this; }

private:
    Memory memory_{sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS};
};

struct Registration {
    int error;
    Cookie cookie;
};

struct Attachment {
    Memory map(int protection = PROT_READ | PROT_WRITE, int flags = MAP_SHARED) const {
        return Memory(length, protection, flags, fd.get());
    }

    int error;
    Fd fd;
    size_t offset;
    size_t length;
};

/// The requests return 0 or an errno.
struct Device {
    int call(unsigned long request, const void* argument) const;
    Registration try_add(const void* address, size_t length, unsigned rights = read_write) const;
    Cookie add(const void* address, size_t length, unsigned rights = read_write) const;
    Cookie add(const Memory& memory, unsigned rights = read_write) const;
    int destroy(Cookie cookie) const { return call(FOAMSCOPE_DESTROY, &cookie); }
    int check(Cookie cookie) const { return call(FOAMSCOPE_CHECK, &cookie); }
    int copy(Cookie cookie, size_t offset, const void* own, size_t length, unsigned way) const;
    int read(Cookie cookie, size_t offset, void* to, size_t length) const;
    int write(Cookie cookie, size_t offset, const void* from, size_t length) const;
    /// Reads the first byte.
    int peek(Cookie cookie) const;
    /// Whether the region begins with these bytes.
    bool holds(Cookie cookie, const void* expected, size_t length) const;
    Attachment attach(Cookie cookie, unsigned rights = read_write) const;
    unsigned max_regions() const;

    Fd fd{must(open(FOAMSCOPE_DEVICE, O_RDWR | O_CLOEXEC))};
};

/// A forked process, which exits with 1 if an expectation fails in it. It is killed if left.
class Child {
public:
    explicit Child(const std::function<void()>& body);
    Child(const Child&) = delete;
    ~Child();
    /// The exit status, or minus the signal that ended it. Throws if it does not end.
    int wait();
    int kill();
    pid_t pid() const { return pid_; }

private:
    pid_t pid_;
};

#define EXPECT_IN_CHILD(...) EXPECT_EQ(Child([&] { __VA_ARGS__; }).wait(), 0)

/// Lets one process wait for another.
class Gate {
public:
    void open() const { *is_open_ = true; }
    void wait() const;

private:
    Shared<std::atomic<bool>> is_open_;
};

/// A process that registers `bytes` of pattern() after `before`, and then runs `after` and sleeps.
class Owner {
public:
    explicit Owner(
        const Device& device, size_t bytes, const std::function<void()>& before = [] {},
        const std::function<void()>& after = [] {});
    Cookie cookie() const { return *cookie_; }
    int kill() { return child_.kill(); }

private:
    Shared<Cookie> cookie_;
    Gate registered_;
    Child child_;
};

/// Polls. False if `condition` has not come true in a time that is ample even on a busy host.
bool eventually(const std::function<bool()>& condition);
/// The signal that an access raises, or 0.
int signal_from(const std::function<void()>& access);
int signal_from_reading(const char* address);
/// Sets all ids, and makes the process dumpable again, as exec() would.
void become(uid_t user);
void run_on_cpu(int cpu);
/// Interrupts the process every `microseconds`, without SA_RESTART. Returns the count so far.
const std::atomic<int>& start_profiler_ticks(long microseconds);
std::string read_text(const std::string& path);
void write_text(const std::string& path, const std::string& text);
/// The number that follows `label`.
long number_in(const std::string& path, const std::string& label = "");
/// Charged to this process.
size_t pinned_bytes();
/// Held in the whole guest.
long pinned_pages();

/// Checks after each test that the module has let go of everything.
class Module : public testing::Test {
protected:
    void SetUp() override;
    void TearDown() override;
    Device device;
};

}  // namespace foamscope::kmod
