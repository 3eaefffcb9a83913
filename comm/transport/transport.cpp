#include "comm/transport/transport.h"

#include <bit>
#include <utility>

#include "comm/transport/engines/cma.h"
#include "comm/transport/engines/module_map.h"

namespace foamscope::transport {
namespace {

constexpr auto map_index = index_of(EngineKind::kmod_map);
constexpr auto copy_index = index_of(EngineKind::kmod_copy);
constexpr auto cma_index = index_of(EngineKind::cma);

// Such a failure is this one buffer's: it is device memory, say, or too large to pin.
bool is_passing(std::error_code error) {
    return error == std::errc::bad_address || error == std::errc::not_enough_memory ||
           error == std::errc::no_space_on_device;
}

std::string shortfall_of(Mode mode, const std::string& no_module, const std::string& no_cma) {
    const std::string own_path = ", so messages take MPI's own path.";
    if (mode == Mode::cma) {
        return no_cma.empty() ? "" : no_cma + own_path;
    }
    if (!no_module.empty() && !no_cma.empty()) {
        return no_module + " and " + no_cma + own_path;
    }
    return mode == Mode::kmod && !no_module.empty()
               ? no_module + ", so large messages go by cross-memory attach."
               : "";
}

}  // namespace

Transport::Transport(Settings settings, Status& status)
    : settings_(std::move(settings)),
      status_(status),
      card_{board_.address(), address_of(&card_), own_pid_namespace(), ENOENT} {
    engines_[cma_index] = std::make_unique<CmaEngine>();
    if (settings_.mode == Mode::cma) {
        return;
    }
    try {
        const auto regions = std::make_shared<Regions>();
        engines_[map_index] = std::make_unique<ModuleMapEngine>(regions);
        engines_[copy_index] = std::make_unique<ModuleCopyEngine>(regions);
        card_.module_error = 0;
    } catch (const std::system_error& error) {
        card_.module_error = error.code().value();
    }
}

void Transport::join(const std::vector<Card>& cards, std::size_t self) {
    self_ = self;
    for (const auto& card : cards) {
        peers_.push_back({card});
    }
    const auto no_module = obstacle_to_module(cards);
    const auto no_cma = obstacle_to_cma(*engines_[cma_index], cards, self);
    status_.mode = settings_.mode;
    status_.two_copies_from = settings_.two_copies_from;
    for (const auto engine : all_engines) {
        status_.min_bytes[index_of(engine)] = settings_.min_bytes[index_of(engine)];
        if (!(engine == EngineKind::cma ? no_cma : no_module).empty()) {
            retire(engine, *board_);
        }
    }
    const auto shortfall = shortfall_of(settings_.mode, no_module, no_cma);
    set_shortfall(status_, shortfall);
    // Whoever cannot reach the first process leaves the word to it.
    if (!shortfall.empty() && settings_.warns_at_start && board_of(0) != nullptr) {
        warn_once(shortfall);
    }
}

bool Transport::wants(EngineKind engine, std::uint64_t size) {
    auto& min_bytes = status_.min_bytes[index_of(engine)];
    if (size < min_bytes.load(std::memory_order_relaxed)) {
        return false;
    }
    if (is_retired(engine)) {
        min_bytes = never;
        return false;
    }
    return true;
}

std::optional<Offered> Transport::offer(std::span<std::byte> message) noexcept {
    const bool may_copy_in_kernel = wants(EngineKind::kmod_copy, message.size());
    bool pinning_has_failed = false;
    for (auto kind : all_engines) {
        if (!wants(kind, message.size()) || (pinning_has_failed && kind != EngineKind::cma)) {
            continue;
        }
        Exposure exposure;
        if (const auto error = engines_[index_of(kind)]->expose(message, Access::read, exposure)) {
            pinning_has_failed = true;
            report_failure(kind, error);
            continue;
        }
        // A mapping costs more than one copy saves.
        if (kind == EngineKind::kmod_map && !exposure.is_reused) {
            if (may_copy_in_kernel) {
                kind = EngineKind::kmod_copy;
            } else if (status_.min_bytes[map_index] > 0) {
                continue;
            }
        }
        const auto slot = lend_slot({engines_[index_of(kind)].get(), message});
        return Offered{{exposure.ticket, static_cast<std::uint32_t>(self_), slot, kind},
                       std::move(exposure.hold)};
    }
    return std::nullopt;
}

std::uint8_t Transport::lend_slot(const Loan& loan) {
    if (!can_help_) {
        return Offer::no_slot;
    }
    const std::lock_guard lock(mutex_);
    const auto slot = static_cast<std::uint8_t>(std::countr_one(lent_slots_));
    if (slot != Offer::no_slot) {
        lent_slots_ |= std::uint64_t{1} << slot;
        loans_[slot] = loan;
    }
    return slot;
}

void Transport::withdraw(const Offer& offer) noexcept {
    if (offer.slot != Offer::no_slot) {
        const std::lock_guard lock(mutex_);
        lent_slots_ &= ~(std::uint64_t{1} << offer.slot);
    }
}

bool Transport::fetch(const Offer& offer, std::uint64_t offset,
                      std::span<std::byte> destination) noexcept {
    auto* senders = board_of(offer.sender);
    auto* engine = engines_[index_of(offer.engine)].get();
    const Fetch fetch{offer.source, offset, destination};
    // A process keeps to its end whichever way the data goes, which suits the caches when a buffer
    // is sent back.
    const auto own_end = self_ < offer.sender ? End::front : End::back;
    const auto [error, helped_bytes] =
        senders == nullptr || offer.slot == Offer::no_slot ||
                !is_worth_asking(offer.sender, destination.size())
            ? fetch_alone(*engine, fetch)
            : fetch_with_help(*engine, fetch, *senders, offer.slot, own_end);
    if (error) {
        if (!is_passing(error) && senders != nullptr) {
            retire(offer.engine, *senders);
        }
        report_failure(offer.engine, error);
        return false;
    }
    note_help(offer.sender, helped_bytes > 0);
    auto& moved = status_.moved[index_of(offer.engine)];
    moved.messages.fetch_add(offset == 0 ? 1 : 0, std::memory_order_relaxed);
    moved.bytes.fetch_add(destination.size(), std::memory_order_relaxed);
    moved.helped_bytes.fetch_add(helped_bytes, std::memory_order_relaxed);
    return true;
}

// Leaving a half to a sender that does not come costs one more system call, which shows on a short
// message. So one that was busy, as in a halo exchange, is asked only now and then.
bool Transport::is_worth_asking(std::size_t sender, std::uint64_t size) {
    const std::lock_guard lock(mutex_);
    const auto unhelped = peers_[sender].unhelped;
    return size > block_bytes * Claims::min_blocks * 2 || unhelped < 2 || unhelped % 8 == 0;
}

void Transport::note_help(std::size_t sender, bool has_helped) {
    const std::lock_guard lock(mutex_);
    auto& unhelped = peers_[sender].unhelped;
    unhelped = has_helped ? 0 : unhelped + 1;
}

bool Transport::help_receivers() noexcept {
    for (auto open = board_->open_slots.exchange(0, std::memory_order_acquire); open != 0;
         open &= open - 1) {
        const auto slot = static_cast<std::size_t>(std::countr_zero(open));
        if (const auto error = help(board_->slots[slot], loans_[slot]);
            error && !is_passing(error)) {
            stop_helping(error);
        }
    }
    return true;
}

// Each failure makes a receiver copy its message anew.
void Transport::stop_helping(std::error_code error) noexcept {
    can_help_ = false;
    try {
        warn_once("a sender could not write to its receiver (" + error.message() +
                  "), so its receivers copy alone.");
    } catch (const std::bad_alloc&) {
        // The warning is lost, and no message.
    }
}

Board* Transport::board_of(std::size_t process) {
    if (process == self_) {
        return &*board_;
    }
    const std::lock_guard lock(mutex_);
    auto& peer = peers_[process];
    if (!std::exchange(peer.is_looked_up, true)) {
        peer.board = open_board(peer.card.board);
    }
    return peer.board.get();
}

void Transport::retire(EngineKind engine, Board& board) {
    board.is_refused[index_of(engine)] = true;
    if (&board == &*board_) {
        status_.min_bytes[index_of(engine)] = never;
    }
}

void Transport::report_failure(EngineKind engine, std::error_code error) noexcept {
    if (!is_passing(error)) {
        retire(engine, *board_);
    }
    try {
        const bool is_over_limit =
            engine != EngineKind::cma && error == std::errc::not_enough_memory;
        warn_once("the engine " + std::string(name_of(engine)) + " failed (" + error.message() +
                  (is_over_limit ? "; see ulimit -l" : "") +
                  "). What it cannot carry goes by the next engine, or by MPI's own path.");
    } catch (const std::bad_alloc&) {
        // Then the warning is all that is lost.
    }
}

void Transport::warn_once(const std::string& message) {
    auto* first = board_of(0);
    if (!(first != nullptr ? *first : *board_).host_has_warned.exchange(true)) {
        settings_.warn(message);
    }
}

}  // namespace foamscope::transport
