#include "kmod/tests/support.h"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <chrono>
#include <csetjmp>
#include <csignal>
#include <fstream>
#include <iostream>
#include <sstream>
#include <system_error>
#include <utility>

namespace foamscope::kmod {

int must(long result) {
    if (result < 0) {
        throw std::system_error(errno, std::generic_category(), "set-up");
    }
    return static_cast<int>(result);
}

Fd& Fd::operator=(Fd&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
}

void Fd::close() {
    if (fd_ >= 0) {
        ::close(std::exchange(fd_, -1));
    }
}

Memory::Memory(size_t bytes, int protection, int flags, int fd, size_t offset) {
    void* address = mmap(nullptr, bytes, protection, flags, fd, static_cast<off_t>(offset));
    if (address == MAP_FAILED) {
        error = errno;
    } else {
        data = static_cast<char*>(address);
        size = bytes;
    }
}

Memory::Memory(Memory&& other) noexcept
    : data(std::exchange(other.data, nullptr)), size(other.size), error(other.error) {}

Memory::~Memory() {
    if (data != nullptr) {
        munmap(data, size);
    }
}

const char* pattern(size_t shift) {
    static const Memory bytes = [] {
        // Shared, so that a fork has nothing to copy.
        Memory memory(8 * mib + page, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS);
        auto* words = reinterpret_cast<uint64_t*>(memory.data);
        uint64_t state = 1;
        for (size_t i = 0; i < memory.size / sizeof state; ++i) {
            state = state * 6364136223846793005U + 1442695040888963407U;
            words[i] = (state ^ (state >> 32)) | 0x0101010101010101U;  // No byte is 0.
        }
        return memory;
    }();
    return bytes.data + shift;
}

Memory patterned(size_t bytes) {
    Memory memory(bytes);
    std::memcpy(memory.data, pattern(), bytes);
    return memory;
}

bool same(const void* a, const void* b, size_t bytes) { return std::memcmp(a, b, bytes) == 0; }

bool all_zero(const char* data, size_t bytes) {
    return bytes == 0 || (data[0] == 0 && same(data, data + 1, bytes - 1));
}

void map_anew(char* address, size_t bytes) {
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;
    must(mmap(address, bytes, PROT_READ | PROT_WRITE, flags, -1, 0) == address ? 0 : -1);
}

Fd memory_file(size_t bytes, unsigned flags) {
    Fd file(must(memfd_create("test", flags)));
    must(ftruncate(file.get(), static_cast<off_t>(bytes)));
    return file;
}

Fd disk_file(size_t bytes) {
    Fd file(must(open("mapped-file", O_RDWR | O_CREAT | O_TRUNC, 0600)));
    must(write(file.get(), pattern(), bytes));
    return file;
}

int Device::call(unsigned long request, const void* argument) const {
    return error_of(ioctl(fd.get(), request, argument));
}

Registration Device::try_add(const void* address, size_t length, unsigned rights) const {
    foamscope_register request{reinterpret_cast<uintptr_t>(address), length, rights, 0, {}};
    const int error = call(FOAMSCOPE_REGISTER, &request);
    return {error, request.cookie};
}

Cookie Device::add(const void* address, size_t length, unsigned rights) const {
    const Registration registration = try_add(address, length, rights);
    if (registration.error != 0) {
        throw std::system_error(registration.error, std::generic_category(), "register");
    }
    return registration.cookie;
}

Cookie Device::add(const Memory& memory, unsigned rights) const {
    return add(memory.data, memory.size, rights);
}

int Device::copy(Cookie cookie, size_t offset, const void* own, size_t length, unsigned way) const {
    const foamscope_copy request{cookie, offset, reinterpret_cast<uintptr_t>(own), length, way, 0};
    return call(FOAMSCOPE_COPY, &request);
}

int Device::read(Cookie cookie, size_t offset, void* to, size_t length) const {
    return copy(cookie, offset, to, length, readable);
}

int Device::write(Cookie cookie, size_t offset, const void* from, size_t length) const {
    return copy(cookie, offset, from, length, writable);
}

int Device::peek(Cookie cookie) const {
    char byte = 0;
    return read(cookie, 0, &byte, 1);
}

bool Device::holds(Cookie cookie, const void* expected, size_t length) const {
    const Memory copied(length);
    return read(cookie, 0, copied.data, length) == 0 && same(copied.data, expected, length);
}

Attachment Device::attach(Cookie cookie, unsigned rights) const {
    foamscope_attach request{cookie, rights, 0, 0, 0};
    const int result = ioctl(fd.get(), FOAMSCOPE_ATTACH, &request);
    return {error_of(result), Fd(result), request.offset, request.length};
}

unsigned Device::max_regions() const {
    foamscope_info info{};
    must(ioctl(fd.get(), FOAMSCOPE_INFO, &info));
    return info.max_regions;
}

Child::Child(const std::function<void()>& body) {
    std::fflush(nullptr);
    pid_ = must(fork());
    if (pid_ == 0) {
        try {
            body();
        } catch (const std::exception& error) {
            ADD_FAILURE() << error.what();
        }
        std::fflush(nullptr);
        _exit(testing::Test::HasFailure() ? 1 : 0);
    }
}

Child::~Child() {
    if (pid_ != 0) {
        ::kill(pid_, SIGKILL);
        waitpid(pid_, nullptr, 0);
    }
}

int Child::wait() {
    int status = 0;
    if (!eventually([&] { return waitpid(pid_, &status, WNOHANG) == pid_; })) {
        throw std::runtime_error("a process does not end");
    }
    pid_ = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

int Child::kill() {
    must(::kill(pid_, SIGKILL));
    return wait();
}

void Gate::wait() const {
    if (!eventually([this] { return is_open_->load(); })) {
        throw std::runtime_error("the other process does not arrive");
    }
}

Owner::Owner(const Device& device, size_t bytes, const std::function<void()>& before,
             const std::function<void()>& after)
    : child_([&] {
          before();
          const Memory memory = patterned(bytes);
          *cookie_ = device.add(memory);
          after();
          registered_.open();
          pause();
      }) {
    registered_.wait();
}

bool eventually(const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline) {
            return false;
        }
        usleep(2000);
    }
    return true;
}

int signal_from(const std::function<void()>& access) {
    static thread_local sigjmp_buf escape;
    struct sigaction action {};
    action.sa_handler = [](int signal) { siglongjmp(escape, signal); };
    action.sa_flags = SA_RESETHAND;
    sigaction(SIGBUS, &action, nullptr);
    sigaction(SIGSEGV, &action, nullptr);
    const int raised = sigsetjmp(escape, 1);
    if (raised == 0) {
        access();
    }
    std::signal(SIGBUS, SIG_DFL);
    std::signal(SIGSEGV, SIG_DFL);
    return raised;
}

int signal_from_reading(const char* address) {
    return signal_from(
        [address] { std::ignore = char{*static_cast<const volatile char*>(address)}; });
}

void become(uid_t user) {
    must(setresgid(user, user, user));
    must(setresuid(user, user, user));
    must(prctl(PR_SET_DUMPABLE, 1));
}

void run_on_cpu(int cpu) {
    cpu_set_t set{};
    CPU_SET(static_cast<size_t>(cpu), &set);
    must(sched_setaffinity(0, sizeof set, &set));
}

const std::atomic<int>& start_profiler_ticks(long microseconds) {
    static std::atomic<int> ticks;
    struct sigaction action {};
    action.sa_handler = [](int) { ++ticks; };
    must(sigaction(SIGPROF, &action, nullptr));
    sigevent event{};
    event.sigev_notify = SIGEV_SIGNAL;
    event.sigev_signo = SIGPROF;
    timer_t timer = nullptr;
    must(timer_create(CLOCK_MONOTONIC, &event, &timer));
    const itimerspec period{{0, microseconds * 1000}, {0, microseconds * 1000}};
    must(timer_settime(timer, 0, &period, nullptr));
    return ticks;
}

std::string read_text(const std::string& path) {
    const std::ifstream file(path);
    must(file ? 0 : -1);
    std::ostringstream text;
    text << file.rdbuf();
    return text.str();
}

void write_text(const std::string& path, const std::string& text) {
    const Fd file(must(open(path.c_str(), O_WRONLY)));
    must(write(file.get(), text.data(), text.size()));
}

long number_in(const std::string& path, const std::string& label) {
    const std::string text = read_text(path);
    const size_t at = text.find(label);
    if (at == std::string::npos) {
        throw std::runtime_error(path + " has no " + label);
    }
    return std::stol(text.substr(at + label.size()));
}

size_t pinned_bytes() {
    return static_cast<size_t>(number_in("/proc/self/status", "VmPin:")) * 1024;
}

long pinned_pages() {
    write_text("/proc/sys/vm/stat_refresh", "1");
    return number_in("/proc/vmstat", "nr_foll_pin_acquired") -
           number_in("/proc/vmstat", "nr_foll_pin_released");
}

// The count is the whole kernel's. Writing the test's name to a 9p file may still hold a page.
void Module::SetUp() {
    ASSERT_TRUE(eventually([] { return pinned_pages() == 0; }));
}

void Module::TearDown() {
    device.fd.close();
    EXPECT_EQ(pinned_bytes(), 0);
    EXPECT_EQ(pinned_pages(), 0);
    EXPECT_EQ(number_in("/sys/module/foamscope/refcnt"), 0);
    // They are freed after a grace period.
    EXPECT_TRUE(
        eventually([] { return number_in("/sys/kernel/slab/foamscope_region/objects") == 0; }));
}

}  // namespace foamscope::kmod

int main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
    if (std::getenv("FOAMSCOPE_GUEST_MODULE") == nullptr && !GTEST_FLAG_GET(list_tests)) {
        std::cerr << "These tests change the kernel's settings. Run them in a guest: pytest kmod\n";
        return 2;
    }
    foamscope::kmod::pattern();  // Once, for all children.
    return RUN_ALL_TESTS();
}
