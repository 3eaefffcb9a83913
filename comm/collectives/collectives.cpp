// Who serves each call. The choice must be the same on all ranks, so it rests only on what MPI
// requires to be the same: a broadcast's size in bytes, and a reduction's count, type and operator.
#include "comm/collectives/collectives.h"

#include "comm/collectives/job.h"
#include "comm/collectives/ledger.h"
#include "comm/collectives/trial.h"

namespace foamscope::collectives {
namespace {

// MPI_Pack counts in int.
constexpr std::uint64_t max_payload_bytes = INT32_MAX;

// In floating point even the maximum depends on the order, through NaN and the sign of zero. Two
// ranks have only one sum.
bool order_matters(const KnownType& type, MPI_Op op, int ranks) {
    return (type.family & family::floating) != 0 &&
           (ranks > 2 || op != MPI_SUM || type.family != family::real);
}

// A negative count gives more than max_payload_bytes, or 0.
std::uint64_t bytes_of(int count, const KnownType& type) {
    return std::uint64_t{static_cast<std::uint32_t>(count)} * type.size;
}

// The path of most calls under `auto`: a predefined type, in a class that is left to native MPI.
[[gnu::always_inline]] inline bool stays_native(Communicator& communicator, SizeClass size_class) {
    auto& choice = communicator.choices[size_class.index()];
    if (choice.backend != Backend::native || choice.calls_left == 0) {
        return false;
    }
    --choice.calls_left;
    ledger::count(size_class, communicator.reach, Backend::native);
    return true;
}

[[gnu::always_inline]] inline bool stays_native(Call call, int count, MPI_Datatype handle,
                                                MPI_Op op, MPI_Comm comm) {
    auto* const communicator = registry::find_quickly(comm);
    const auto& type = predefined.type(handle);
    const auto bytes = bytes_of(count, type);
    if (communicator == nullptr || bytes == 0 || bytes > max_payload_bytes) {
        return false;
    }
    if (call == Call::bcast) {
        return stays_native(*communicator, {call, false, bytes});
    }
    return (Predefined::families_of(op) & type.family) != 0 &&
           stays_native(*communicator, {call, order_matters(type, op, communicator->size), bytes});
}

// 0 if the arguments are wrong, or the size is more than we serve.
std::size_t payload_bytes(const Elements& elements) {
    MPI_Count size = predefined.type(elements.type).size;
    if (size == 0 && elements.type != MPI_DATATYPE_NULL && elements.type != MPI_Datatype{}) {
        PMPI_Type_size_x(elements.type, &size);
    }
    constexpr auto most = static_cast<MPI_Count>(max_payload_bytes);
    if (elements.count < 0 || size < 0 || size > most || size * elements.count > most) {
        return 0;
    }
    return static_cast<std::size_t>(size * elements.count);
}

// What is wrong goes to native MPI, which knows how to complain.
bool has_valid_buffers(const Operation& operation, int rank) {
    const bool is_plain = predefined.type(operation.elements.type).size != 0;
    const bool receives = operation.call != Call::reduce || rank == operation.root;
    if (receives &&
        (operation.receive == MPI_IN_PLACE || (is_plain && operation.receive == nullptr))) {
        return false;
    }
    return operation.call == Call::bcast ||
           (operation.send == MPI_IN_PLACE ? receives : !is_plain || operation.send != nullptr);
}

// Sets the size of `operation`, and whether it commutes.
bool is_supported(Operation& operation, const Communicator& communicator) {
    if (communicator.is_native || operation.call == Call::barrier) {
        return !communicator.is_native;
    }
    auto& elements = operation.elements;
    elements.bytes = payload_bytes(elements);
    if (elements.bytes == 0 || operation.root < 0 || operation.root >= communicator.size ||
        !has_valid_buffers(operation, communicator.rank)) {
        return false;
    }
    if (operation.call == Call::bcast) {
        return true;
    }
    const auto families = Predefined::families_of(operation.op);
    if (families != Predefined::user_defined) {
        return (families & predefined.type(elements.type).family) != 0;
    }
    // Nothing tells whether the order matters to it, and no trial may call it on made-up data.
    if (job->world.mode == Mode::automatic) {
        return false;
    }
    int commutes = 0;
    check(PMPI_Op_commutative(operation.op, &commutes));
    operation.commutes = commutes != 0;
    return elements.bytes <= segment_bytes * static_cast<std::size_t>(elements.count);
}

int serve_as_chosen(Operation& operation, MPI_Comm comm) {
    auto& communicator = registry::find(comm, job->first_choices);
    if (!is_supported(operation, communicator)) {
        return serve_by(communicator, {operation.call, false, 0}, Backend::native, operation);
    }
    const bool is_reduction = operation.op != MPI_OP_NULL;
    const auto& type = predefined.type(operation.elements.type);
    const SizeClass size_class(operation.call,
                               is_reduction && order_matters(type, operation.op, communicator.size),
                               operation.elements.bytes);
    auto& choice = communicator.choices[size_class.index()];
    if (choice.calls_left > 0) {
        --choice.calls_left;
    } else if (job->world.mode == Mode::automatic &&
               !(size_class.order_matters() && size_class.max_bytes() > max_rehearsed_bytes)) {
        return serve_in_trial(communicator, size_class, operation);
    }
    const bool has_tree =
        choice.backend != Backend::native && communicator.has_group(job->world) &&
        (operation.commutes || communicator.group->tree(choice.backend).hierarchy.is_in_rank_order);
    return serve_by(communicator, size_class, has_tree ? choice.backend : Backend::native,
                    operation);
}

[[gnu::noinline]] int serve(Call call, const void* send, void* receive, int count,
                            MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm) {
    Operation operation{call, send, receive, {count, type}, op, root};
    if (job == nullptr || comm == MPI_COMM_NULL || comm == MPI_Comm{}) {
        return run_natively(next, operation, comm);
    }
    int code = MPI_ERR_NO_MEM;
    try {
        return serve_as_chosen(operation, comm);
    } catch (const MpiError& error) {
        code = error.code;
    } catch (const std::bad_alloc&) {
        // The others are in the tree already, so it is too late for native MPI.
    }
    PMPI_Comm_call_errhandler(comm, code);
    return code;
}

}  // namespace

int bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
    if (stays_native(Call::bcast, count, type, MPI_OP_NULL, comm)) {
        return next.bcast(buffer, count, type, root, comm);
    }
    return serve(Call::bcast, nullptr, buffer, count, type, MPI_OP_NULL, root, comm);
}

int reduce(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op, int root,
           MPI_Comm comm) {
    if (stays_native(Call::reduce, count, type, op, comm)) {
        return next.reduce(send, receive, count, type, op, root, comm);
    }
    return serve(Call::reduce, send, receive, count, type, op, root, comm);
}

int allreduce(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op,
              MPI_Comm comm) {
    if (stays_native(Call::allreduce, count, type, op, comm)) {
        return next.allreduce(send, receive, count, type, op, comm);
    }
    return serve(Call::allreduce, send, receive, count, type, op, 0, comm);
}

int barrier(MPI_Comm comm) {
    auto* const communicator = registry::find_quickly(comm);
    if (communicator != nullptr && stays_native(*communicator, {Call::barrier, false, 0})) {
        return next.barrier(comm);
    }
    return serve(Call::barrier, nullptr, nullptr, 0, MPI_DATATYPE_NULL, MPI_OP_NULL, 0, comm);
}

}  // namespace foamscope::collectives
