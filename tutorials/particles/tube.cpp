// Charged particles in a tube, which is decomposed along its axis. See README.md.
#include <foamscope/particles.h>
#include <foamscope/scope.h>
#include <mpi.h>

#include <charconv>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <optional>
#include <string>

#include "plasma.h"

template <>
struct foamscope::particles::Description<Ion>
    : Members<&Ion::position, &Ion::velocity, &Ion::mass, &Ion::charge, &Ion::id> {};

namespace {

using foamscope::particles::Exchange;
using foamscope::particles::Method;

struct Settings {
    Method method = Method::automatic;
    int steps = 400;
    int ions = 200'000;
};

std::optional<Settings> read_settings(const std::vector<std::string>& words) {
    Settings settings;
    bool is_good = words.empty() || words[0] == "auto";
    for (const auto method : {Method::automatic, Method::datatype, Method::pack, Method::bytes}) {
        if (!words.empty() && words[0] == name_of(method)) {
            settings.method = method;
            is_good = true;
        }
    }
    for (std::size_t index = 1; index < words.size(); ++index) {
        int& number = index == 1 ? settings.steps : settings.ions;
        const char* end = words[index].data() + words[index].size();
        const auto [stop, error] = std::from_chars(words[index].data(), end, number);
        is_good = is_good && index <= 2 && error == std::errc() && stop == end && number > 0;
    }
    return is_good ? std::optional(settings) : std::nullopt;
}

// Rank 0 collects all ions, and sums them in the order of their ids.
void print_state(const char* when, Exchange<Ion>& exchange, std::vector<Ion> ions, int rank,
                 int ranks) {
    FOAMSCOPE_SCOPE("output");
    if (rank > 0) {
        exchange.send(ions, 0);
        return;
    }
    std::vector<Ion> theirs;
    for (int from = 1; from < ranks; ++from) {
        exchange.receive(theirs, from);
        ions.insert(ions.end(), theirs.begin(), theirs.end());
    }
    std::sort(ions.begin(), ions.end(), [](const Ion& a, const Ion& b) { return a.id < b.id; });
    std::int64_t charge = 0;
    long double energy = 0;
    double radius = 0;
    std::uint64_t checksum = 0;
    for (const auto& ion : ions) {
        charge += ion.charge;
        energy += ion.mass * dot(ion.velocity, ion.velocity) / 2;
        radius = std::max(radius, std::hypot(ion.position[1], ion.position[2]));
        std::array<std::uint64_t, 6> bits{};
        std::memcpy(bits.data(), ion.position.data(), sizeof(Vector));
        std::memcpy(&bits[3], ion.velocity.data(), sizeof(Vector));
        for (const auto word : bits) {
            checksum = Random(checksum ^ word).bits();
        }
    }
    std::printf("%-5s ions %zu  charge %" PRId64
                "  energy %.16Lg  radius %.6f  checksum %016" PRIx64 "\n",
                when, ions.size(), charge, energy, radius, checksum);
}

void simulate(const Settings& settings, int rank, int ranks) {
    const int left = (rank + ranks - 1) % ranks;
    const int right = (rank + 1) % ranks;
    Exchange<Ion> exchange(MPI_COMM_WORLD, {left, right}, settings.method);
    const auto owner_of = [ranks](const Ion& ion) { return cell_of(ion) * ranks / cells; };

    // Rank 0 stands for the one that reads an input file.
    std::vector<Ion> ions;
    for (int id = 0; rank == 0 && id < settings.ions; ++id) {
        ions.push_back(make_ion(id));
    }
    exchange.broadcast(ions, 0);
    const auto is_foreign = [&](const Ion& ion) { return owner_of(ion) != rank; };
    ions.erase(std::remove_if(ions.begin(), ions.end(), is_foreign), ions.end());
    print_state("start", exchange, ions, rank, ranks);

    std::array<std::int64_t, 3> counts{};
    auto& [bounces, crossings, collisions] = counts;
    for (int step = 0; step < settings.steps; ++step) {
        {
            FOAMSCOPE_SCOPE("flight");
            for (auto& ion : ions) {
                bounces += advance(ion);
            }
        }
        {
            FOAMSCOPE_SCOPE("migration");
            crossings += static_cast<std::int64_t>(exchange.migrate(ions, owner_of).sent);
        }
        FOAMSCOPE_SCOPE("collisions");
        collisions += collide_in_cells(ions, step);
    }

    print_state("end", exchange, ions, rank, ranks);
    MPI_Allreduce(MPI_IN_PLACE, counts.data(), 3, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) {
        std::printf("method %s  crossings %" PRId64 "  bounces %" PRId64 "  collisions %" PRId64
                    "\n",
                    name_of(exchange.method()), crossings, bounces, collisions);
    }
}

}  // namespace

int main(int argc, char** argv) try {
    MPI_Init(&argc, &argv);
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const auto settings = read_settings({argv + 1, argv + argc});
    const bool can_run = settings && ranks <= cells;
    if (can_run) {
        simulate(*settings, rank, ranks);
    } else if (rank == 0) {
        std::fprintf(stderr,
                     "usage: tube [auto|datatype|pack|bytes [STEPS [IONS]]], on at most %d ranks\n",
                     cells);
    }
    MPI_Finalize();
    return can_run ? 0 : 2;
} catch (const std::exception& error) {
    std::fprintf(stderr, "tube: %s\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
}
