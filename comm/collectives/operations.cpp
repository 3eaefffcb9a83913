#include "comm/collectives/operations.h"

#include "comm/collectives/flows.h"

namespace foamscope::collectives {
namespace {

Pattern pattern_between_hosts(const Group::Tree& tree, const Cut& cut, bool commutes) {
    return tree.backend == Backend::binomial || !commutes
               ? Pattern::binomial
               : pattern_for(tree.hierarchy.hosts, cut.segments);
}

// Only on the way down. A reduction's bits must not depend on whether memory could be shared.
Pattern spreading_pattern(const Group& group) {
    return group.shares_memory() ? Pattern::wide : Pattern::binomial;
}

void broadcast(Group& group, const Group::Tree& tree, const Operation& operation) {
    const auto& elements = operation.elements;
    const auto root = static_cast<std::uint32_t>(operation.root);
    const Cut cut(elements.bytes, 1);
    const Shape shape{spreading_pattern(group), pattern_between_hosts(tree, cut, true)};
    const Payload payload(group.wire(), operation.receive, elements, is_dense(elements.type));
    if (group.rank() == root) {
        payload.load();
    }
    Downflow down(group, group.route(Way::down, tree, shape, root), cut,
                  group.take_numbers(cut.segments));
    for (std::size_t index = 0; index < cut.segments; ++index) {
        down.pass(payload.bytes(), index);
    }
    if (group.rank() != root) {
        payload.store();
    }
    down.finish();
}

class Reduction {
public:
    Reduction(Group& group, const Group::Tree& tree, const Operation& operation)
        : group_(group),
          tree_(tree),
          root_(static_cast<std::uint32_t>(operation.root)),
          is_dense_(operation.call == Call::barrier || is_dense(operation.elements.type)),
          gets_result_(operation.call != Call::reduce || group.rank() == root_),
          cut_(operation.elements.bytes,
               operation.elements.bytes /
                   static_cast<std::size_t>(std::max(operation.elements.count, 1))),
          shape_{Pattern::binomial, pattern_between_hosts(tree, cut_, operation.commutes)},
          combine_(group.wire(), operation.elements, operation.op, is_dense_),
          own_(group.wire(), operation.send == MPI_IN_PLACE ? operation.receive : operation.send,
               operation.elements, is_dense_),
          result_(group.wire(), operation.receive, operation.elements, is_dense_ || !gets_result_) {
    }

    void run(Call call) {
        own_.load();
        if (call == Call::reduce) {
            to_root();
        } else if (cut_.segments == 1) {
            to_all_at_once();
        } else {
            to_all_in_segments();
        }
        if (gets_result_) {
            result_.store();
        }
    }

private:
    void to_root() {
        Upflow up(group_, group_.route(Way::up, tree_, shape_, root_), cut_,
                  group_.take_numbers(cut_.segments));
        for (std::size_t index = 0; index < cut_.segments; ++index) {
            up.pass(combine_, own_.bytes(), result_.bytes(), index);
        }
        up.finish();
    }

    // The exchange at the top crosses the slowest links once, where up and down would do so twice.
    void to_all_at_once() {
        const auto number = group_.take_numbers(max_exchanges);
        Upflow up(group_,
                  group_.route(Way::up, tree_, {Pattern::binomial, Pattern::binomial, true}, 0),
                  cut_, number);
        up.pass(combine_, own_.bytes(), result_.bytes(), 0);
        const Shape shape{spreading_pattern(group_), Pattern::binomial, true};
        Downflow down(group_, group_.route(Way::down, tree_, shape, 0), cut_, number);
        down.pass(result_.bytes(), 0);
        up.finish();
        down.finish();
    }

    // Early segments come down while later ones go up. Each rank sends further ahead than its
    // parent, to cover the round trip to it; by less than a window, or both would wait for room.
    void to_all_in_segments() {
        auto& route = group_.route(Way::up, tree_, shape_, 0);
        if (!route.depth) {
            route.depth = depth_of(tree_.hierarchy, shape_, 0, group_.rank());
        }
        const auto lead = std::min(*route.depth * (window / 2), cut_.segments);
        const auto number = group_.take_numbers(cut_.segments);
        Upflow up(group_, route, cut_, number);
        Downflow down(group_, route, cut_, number);
        for (std::size_t index = 0; index < cut_.segments + lead; ++index) {
            if (index < cut_.segments) {
                up.pass(combine_, own_.bytes(), result_.bytes(), index);
            }
            if (index >= lead) {
                // In place, the later segments still hold our own operands.
                down.pass(result_.bytes(), index - lead, index + 1);
            }
        }
        up.finish();
        down.finish();
    }

    Group& group_;
    const Group::Tree& tree_;
    std::uint32_t root_;
    bool is_dense_;
    bool gets_result_;
    Cut cut_;
    Shape shape_;
    Combiner combine_;
    Payload own_;
    Payload result_;
};

}  // namespace

int run_natively(const Native& native, const Operation& operation, MPI_Comm comm) {
    auto [call, send, receive, elements, op, root, commutes] = operation;
    switch (call) {
    case Call::bcast:
        return native.bcast(receive, elements.count, elements.type, root, comm);
    case Call::reduce:
        return native.reduce(send, receive, elements.count, elements.type, op, root, comm);
    case Call::allreduce:
        return native.allreduce(send, receive, elements.count, elements.type, op, comm);
    case Call::barrier:
        break;
    }
    return native.barrier(comm);
}

void run_on_tree(Group& group, Backend backend, const Operation& operation) {
    group.prepare(operation.elements.bytes);
    if (operation.call == Call::bcast) {
        broadcast(group, group.tree(backend), operation);
    } else {
        Reduction(group, group.tree(backend), operation).run(operation.call);
    }
}

}  // namespace foamscope::collectives
