#include "comm/collectives/job.h"

#include <bit>
#include <utility>

#include "comm/collectives/ledger.h"
#include "comm/collectives/payload.h"

namespace foamscope::collectives {
namespace {

Choices first_choices_of(const World& world) {
    Choices choices;
    for (unsigned index = 0; index < SizeClass::count; ++index) {
        choices[index] = world.mode == Mode::automatic
                             ? Choice{calls_before_trial(SizeClass(index))}
                             : Choice{UINT32_MAX, backend_of(world.mode)};
    }
    return choices;
}

// Null if this rank cannot take part.
std::unique_ptr<Job> prepare_job(const Settings& settings, const mapping::Machine& machine,
                                 const mapping::Placement& placement) noexcept try {
    int size = 0;
    check(PMPI_Comm_size(MPI_COMM_WORLD, &size));
    if (placement.size() != static_cast<std::size_t>(size) ||
        std::ranges::max(placement) >= machine.size() || !packs_plainly(MPI_COMM_WORLD)) {
        return nullptr;
    }
    auto made = std::make_unique<Job>();
    made->world = {{MPI_COMM_NULL, settings.is_simulated}, machine, placement, settings.mode};
    made->first_choices = first_choices_of(made->world);
    made->start_ns = now_ns();
    made->trial_percent = settings.trial_percent;
    predefined.load();
    registry::open();
    return made;
} catch (const std::exception&) {
    return nullptr;
}

// Not by MPI_Comm_dup, which would run the callbacks that copy the user's attributes.
bool open_wire(Wire& wire) {
    MPI_Group everyone = MPI_GROUP_NULL;
    PMPI_Comm_group(MPI_COMM_WORLD, &everyone);
    const int code = PMPI_Comm_create(MPI_COMM_WORLD, everyone, &wire.comm);
    PMPI_Group_free(&everyone);
    return code == MPI_SUCCESS &&
           PMPI_Comm_set_errhandler(wire.comm, MPI_ERRORS_RETURN) == MPI_SUCCESS;
}

// Why the ranks cannot go on together, or nothing.
const char* agree_to_start(Mode mode) {
    const int setting =
        2 * static_cast<int>(mode) + (std::endian::native == std::endian::big ? 1 : 0);
    std::array<int, 3> highest{job != nullptr ? 0 : 1, setting, -setting};
    check(PMPI_Allreduce(MPI_IN_PLACE, highest.data(), static_cast<int>(highest.size()), MPI_INT,
                         MPI_MAX, MPI_COMM_WORLD));
    if (highest[0] != 0 || job == nullptr) {
        return "a rank could not set them up";
    }
    if (highest[1] != -highest[2]) {
        return "the ranks differ in their setting, or in their byte order";
    }
    return on_all_ranks(open_wire(job->world.wire), MPI_COMM_WORLD)
               ? ""
               : "MPI has no communicator to spare";
}

}  // namespace

std::string start(const Settings& settings, const mapping::Machine& machine,
                  const mapping::Placement& placement) noexcept {
    stop();
    ledger::clear();
    next = settings.native;
    if (settings.mode == Mode::off) {
        return {};
    }
    int threads = MPI_THREAD_SINGLE;
    PMPI_Query_thread(&threads);
    ledger::has_threads = threads == MPI_THREAD_MULTIPLE;
    job = prepare_job(settings, machine, placement).release();
    std::string reason;
    try {
        reason = agree_to_start(settings.mode);
    } catch (const std::exception&) {
        reason = "MPI failed";
    }
    if (!reason.empty()) {
        stop();
    }
    return reason;
}

void stop() noexcept {
    registry::close();
    const std::unique_ptr<Job> ended(std::exchange(job, nullptr));
    if (!ended || ended->world.wire.comm == MPI_COMM_NULL) {
        return;
    }
    int is_finalized = 0;
    PMPI_Finalized(&is_finalized);
    if (is_finalized == 0) {
        PMPI_Comm_free(&ended->world.wire.comm);
    }
}

}  // namespace foamscope::collectives
