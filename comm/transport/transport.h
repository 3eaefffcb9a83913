// One process's end of the transport. No MPI: whoever uses it carries the cards and the offers.
#pragma once

#include <functional>
#include <mutex>
#include <optional>

#include "comm/transport/host.h"
#include "comm/transport/shared_copy.h"
#include "comm/transport/status.h"

namespace foamscope::transport {

struct Settings {
    Mode mode = Mode::automatic;
    ByEngine<std::uint64_t> min_bytes{default_min_bytes, default_min_bytes, default_min_bytes};
    std::uint64_t two_copies_from = never;
    bool warns_at_start = true;  ///< The status has the same words.
    std::function<void(const std::string&)> warn;
};

/// What a receiver needs to fetch a message. It is sent as bytes.
struct Offer {
    static constexpr std::uint8_t no_slot = Board::slot_count;

    Ticket source;
    std::uint32_t sender = 0;  ///< The index of its card.
    std::uint8_t slot = no_slot;
    EngineKind engine = EngineKind::cma;
};

/// The sender keeps it until the message is fetched, and then withdraws it.
struct Offered {
    Offer offer;
    std::shared_ptr<const void> hold;
};

/// After join(), any thread may call it.
class Transport {
public:
    /// Throws if there is no memory. `status` must outlive it.
    Transport(Settings settings, Status& status);

    [[nodiscard]] const Card& card() const { return card_; }

    /// With the cards of all processes of the host, in the same order for each.
    void join(const std::vector<Card>& cards, std::size_t self);

    /// Empty if the message is too small, or no engine can take it.
    std::optional<Offered> offer(std::span<std::byte> message) noexcept;
    void withdraw(const Offer& offer) noexcept;

    /// Copies the message, from `offset` on. If it is false, the message has to come another way.
    bool fetch(const Offer& offer, std::uint64_t offset, std::span<std::byte> destination) noexcept;

    /// Helps those who are fetching our messages now, and says whether there were any.
    bool progress() noexcept {
        return board_->open_slots.load(std::memory_order_relaxed) != 0 && help_receivers();
    }

    /// For a message that no engine takes.
    [[nodiscard]] bool prefers_two_copies(std::uint64_t size) const {
        return size >= status_.two_copies_from.load(std::memory_order_relaxed);
    }
    [[nodiscard]] bool cma_is_forbidden() const { return is_retired(EngineKind::cma); }

private:
    [[nodiscard]] bool is_retired(EngineKind engine) const {
        return board_->is_refused[index_of(engine)].load(std::memory_order_relaxed);
    }
    bool wants(EngineKind engine, std::uint64_t size);
    std::uint8_t lend_slot(const Loan& loan);
    bool is_worth_asking(std::size_t sender, std::uint64_t size);
    void note_help(std::size_t sender, bool has_helped);
    bool help_receivers() noexcept;
    void stop_helping(std::error_code error) noexcept;
    Board* board_of(std::size_t process);
    void retire(EngineKind engine, Board& board);
    void report_failure(EngineKind engine, std::error_code error) noexcept;
    void warn_once(const std::string& message);

    Settings settings_;
    Status& status_;
    OwnBoard board_;
    Card card_;
    ByEngine<std::unique_ptr<Engine>> engines_;

    struct Peer {
        Card card;
        bool is_looked_up = false;
        Mapped<Board> board = nullptr;
        std::uint32_t unhelped = 0;  ///< Of the last messages from it, in a row.
    };
    std::size_t self_ = 0;
    std::atomic<bool> can_help_ = true;
    std::mutex mutex_;  ///< For the peers and the lent slots.
    std::vector<Peer> peers_;
    std::uint64_t lent_slots_ = 0;
    std::array<Loan, Board::slot_count> loans_;
};

}  // namespace foamscope::transport
