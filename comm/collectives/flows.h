// Segments on their way down a tree, and up it.
#pragma once

#include "comm/collectives/group.h"
#include "comm/collectives/payload.h"

namespace foamscope::collectives {

/// How a payload is cut; the same on all ranks. An empty payload has one empty segment.
struct Cut {
    /// Between whole `unit`s, of at most segment_bytes.
    Cut(std::size_t payload_bytes, std::size_t unit) : bytes(payload_bytes), length(bytes) {
        if (bytes > segment_bytes) {
            length = segment_bytes / unit * unit;
            segments = (bytes + length - 1) / length;
        }
    }
    [[nodiscard]] std::size_t size_of(std::size_t index) const {
        return std::min(length, bytes - index * length);
    }
    [[nodiscard]] auto piece(auto payload, std::size_t index) const {
        return payload.subspan(index * length, size_of(index));
    }

    std::size_t bytes;
    std::size_t length;
    std::size_t segments = 1;
};

/// One rank's part in one direction of one call.
class Flow {
public:
    /// `first_number` is that of the first segment in the outboxes.
    Flow(Group& group, const Route& route, const Cut& cut, std::uint64_t first_number)
        : group_(group),
          route_(route),
          cut_(cut),
          first_number_(first_number),
          in_(group.wire()),
          out_(group.wire()) {}

    void finish() { out_.finish_all(); }

protected:
    Group& group_;
    const Route& route_;
    const Cut& cut_;
    std::uint64_t first_number_;
    Window in_;
    Window out_;
};

class Downflow : public Flow {
public:
    using Flow::Flow;

    /// Gets a segment of `payload` from the parent, if there is one, and passes it on. In order.
    /// Only the first `vacant` segments may be received into.
    void pass(Bytes payload, std::size_t index, std::size_t vacant = SIZE_MAX);
};

class Upflow : public Flow {
public:
    using Flow::Flow;

    /// Combines a segment of `own` with the children's, and passes that on. A rank without a
    /// parent puts it into `result`, after its exchanges. In order. `own` may be `result`.
    void pass(const Combiner& combine, ConstBytes own, Bytes result, std::size_t index);

private:
    void post_receives();
    void take(const Combiner& combine, const Peer& from, std::uint64_t number);
    void join(const Combiner& combine, ConstBytes theirs, bool comes_first);
    void give(std::span<const Peer> targets, std::uint64_t number);

    ConstBytes partial_;
    // The next message to post a receive for.
    std::size_t next_segment_ = 0;
    std::size_t next_child_ = 0;
};

}  // namespace foamscope::collectives
