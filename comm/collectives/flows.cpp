#include "comm/collectives/flows.h"

namespace foamscope::collectives {
namespace {

// Where in the group's buffers.
constexpr std::size_t first_incoming = 0;
constexpr std::size_t first_outgoing = window;
constexpr std::size_t first_partial = 2 * window;

}  // namespace

void Downflow::pass(Bytes payload, std::size_t index, std::size_t vacant) {
    const auto piece = cut_.piece(payload, index);
    const auto number = first_number_ + index;
    if (const auto& parent = route_.parent; parent && parent->seat) {
        group_.outboxes().read(*parent->seat, Way::down, number, piece.size(),
                               [&](ConstBytes data) { std::ranges::copy(data, piece.begin()); });
    } else if (parent) {
        while (in_.started() < std::min(cut_.segments, vacant) && !in_.is_full()) {
            in_.receive(cut_.piece(payload, in_.started()), group_.incoming(*parent));
        }
        in_.finish_oldest();
    }
    // The farthest first, since it has the longest way.
    std::uint32_t readers = 0;
    for (auto left = route_.children.size(); left > 0; --left) {
        if (const auto& child = route_.children[left - 1]; child.seat) {
            ++readers;
        } else {
            out_.send(piece, child.address);
        }
    }
    if (readers > 0) {
        group_.outboxes().write(Way::down, number, piece, readers);
    }
}

void Upflow::pass(const Combiner& combine, ConstBytes own, Bytes result, std::size_t index) {
    const auto number = first_number_ + index;
    partial_ = cut_.piece(own, index);
    // Always in the same order, whoever is ready first: the bits depend on it.
    for (const auto& child : route_.children) {
        if (!child.seat) {
            post_receives();
        }
        take(combine, child, number);
    }
    if (route_.parent) {
        give({&*route_.parent, 1}, number);
        return;
    }
    for (const auto& exchange : route_.exchanges) {
        if (!exchange.source.seat) {
            in_.receive(group_.buffer(first_incoming + in_.started() % window, partial_.size()),
                        group_.incoming(exchange.source));
        }
        give(exchange.targets, number + exchange.step);
        take(combine, exchange.source, number + exchange.step);
    }
    std::ranges::copy(partial_, cut_.piece(result, index).begin());
}

void Upflow::post_receives() {
    while (next_segment_ < cut_.segments && !in_.is_full()) {
        if (const auto& child = route_.children[next_child_]; !child.seat) {
            in_.receive(
                group_.buffer(first_incoming + in_.started() % window, cut_.size_of(next_segment_)),
                group_.incoming(child));
        }
        if (++next_child_ == route_.children.size()) {
            next_child_ = 0;
            ++next_segment_;
        }
    }
}

void Upflow::take(const Combiner& combine, const Peer& from, std::uint64_t number) {
    const auto use = [&](ConstBytes theirs) { join(combine, theirs, from.comes_first); };
    if (from.seat) {
        group_.outboxes().read(*from.seat, Way::up, number, partial_.size(), use);
        return;
    }
    const auto theirs = group_.buffer(first_incoming + in_.finished() % window, partial_.size());
    in_.finish_oldest();
    use(theirs);
}

// The operands keep their sides even if the operator commutes: max(0, -0) is not max(-0, 0), and
// both partners of an exchange must get the same.
void Upflow::join(const Combiner& combine, ConstBytes theirs, bool comes_first) {
    if (theirs.empty()) {
        return;
    }
    const auto left = comes_first ? theirs : partial_;
    const auto right = comes_first ? partial_ : theirs;
    auto target = group_.buffer(first_partial, theirs.size());
    if (const auto other = group_.buffer(first_partial + 1, theirs.size());
        target.data() == left.data() || other.data() == right.data()) {
        target = other;
    }
    if (target.data() != right.data()) {
        std::ranges::copy(right, target.begin());
    }
    combine(left, target);
    partial_ = target;
}

void Upflow::give(std::span<const Peer> targets, std::uint64_t number) {
    std::uint32_t readers = 0;
    for (const auto& target : targets) {
        if (target.seat) {
            ++readers;
            continue;
        }
        out_.make_room();
        const auto copy = group_.buffer(first_outgoing + out_.started() % window, partial_.size());
        std::ranges::copy(partial_, copy.begin());
        out_.send(copy, target.address);
    }
    if (readers > 0) {
        group_.outboxes().write(Way::up, number, partial_, readers);
    }
}

}  // namespace foamscope::collectives
