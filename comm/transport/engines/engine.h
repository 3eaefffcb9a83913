// A way to copy between this process and another on its host.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <system_error>

namespace foamscope::transport {

/// All that a peer needs to reach a buffer. It is sent as bytes.
struct Ticket {
    std::uint64_t address = 0;         ///< In its owner's memory, as is the next.
    std::uint64_t region_address = 0;  ///< Of the module's region that holds the buffer.
    std::array<std::uint64_t, 2> cookie{};
    std::int64_t pid = 0;
};

/// The ticket is good for as long as this lasts.
struct Exposure {
    Ticket ticket;
    bool is_reused = false;  ///< The memory was registered already.
    std::shared_ptr<const void> hold;
};

/// What the one who holds a ticket does to its buffer.
enum class Access : std::uint8_t { read, write };

/// Any thread may call an engine.
class Engine {
public:
    Engine() = default;
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    virtual ~Engine() = default;

    virtual std::error_code expose(std::span<std::byte> buffer, Access access,
                                   Exposure& exposure) noexcept = 0;

    /// Between `local` and the ticket's buffer from `offset` on. A failure may leave a part copied.
    virtual std::error_code copy(const Ticket& ticket, std::size_t offset,
                                 std::span<std::byte> local, Access access) noexcept = 0;
};

inline std::uint64_t address_of(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

}  // namespace foamscope::transport
