#include "comm/transport/btl/cards.h"

#include <cstring>
#include <map>

namespace foamscope::transport::btl {
namespace {

char* card_key() {
    static std::string key = "foamscope.transport." FOAMSCOPE_VERSION;
    return key.data();
}

std::optional<Card> card_of(opal_proc_t& proc) {
    int result = OPAL_ERROR;
    void* bytes = nullptr;
    std::size_t size = 0;
    OPAL_MODEX_RECV_STRING(result, card_key(), &proc.proc_name, reinterpret_cast<uint8_t**>(&bytes),
                           &size);
    const std::unique_ptr<void, decltype(&std::free)> owner(bytes, std::free);
    if (result != OPAL_SUCCESS || size != sizeof(Card)) {
        return std::nullopt;
    }
    return *static_cast<const Card*>(bytes);
}

}  // namespace

bool publish(const Card& card) {
    int result = OPAL_ERROR;
    OPAL_MODEX_SEND_STRING(result, OPAL_PMIX_LOCAL, card_key(), &card, sizeof card);
    return result == OPAL_SUCCESS;
}

std::optional<Neighbours> collect_cards(std::span<opal_proc_t*> procs) {
    const auto own_name = opal_proc_local_get()->proc_name;
    std::map<opal_vpid_t, Card> cards;
    for (auto* proc : procs) {
        // Vader reaches just these.
        if (proc->proc_name.jobid == own_name.jobid && OPAL_PROC_ON_LOCAL_NODE(proc->proc_flags)) {
            const auto card = card_of(*proc);
            if (!card) {
                return std::nullopt;
            }
            cards[proc->proc_name.vpid] = *card;
        }
    }
    if (cards.size() != static_cast<std::size_t>(opal_process_info.num_local_peers) + 1) {
        return std::nullopt;
    }
    Neighbours neighbours;
    for (const auto& [rank, card] : cards) {
        neighbours.self += rank < own_name.vpid ? 1 : 0;
        neighbours.cards.push_back(card);
    }
    return neighbours;
}

}  // namespace foamscope::transport::btl
