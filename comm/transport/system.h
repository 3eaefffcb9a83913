// Owners for what the kernel hands out.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <memory>
#include <system_error>

namespace foamscope::transport {

inline std::error_code last_error() { return {errno, std::generic_category()}; }

class Descriptor {
public:
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() {
        if (number_ >= 0) {
            close(number_);
        }
    }

    [[nodiscard]] int number() const { return number_; }

private:
    int number_;
};

struct Unmap {
    std::size_t size = 0;
    void operator()(void* address) const { munmap(address, size); }
};

template <typename Content>
using Mapped = std::unique_ptr<Content, Unmap>;

/// Null if it fails, and errno says why.
template <typename Content>
Mapped<Content> map_shared(const Descriptor& file, std::size_t size, int protection) {
    void* address = mmap(nullptr, size, protection, MAP_SHARED, file.number(), 0);
    return {address == MAP_FAILED ? nullptr : static_cast<Content*>(address), Unmap{size}};
}

}  // namespace foamscope::transport
