// What `foamscope doctor` must try with MPI or the monitor, which the foamscope program does not
// link. Only "ranks" starts MPI.
#include <dlfcn.h>
#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <string>
#include <vector>

#include "monitor/probes/probes.h"

namespace {

using foamscope::monitor::Probes;

// Of the library in `file`, or else of the one that this program is linked to.
int print_name(const char* file) {
    auto* get_version = &MPI_Get_library_version;
    if (file != nullptr) {
        void* library = dlopen(file, RTLD_LAZY | RTLD_LOCAL | RTLD_DEEPBIND);
        get_version = reinterpret_cast<decltype(get_version)>(
            library == nullptr ? nullptr : dlsym(library, "PMPI_Get_library_version"));
    }
    // Another MPI's text may be longer than this one's limit.
    std::string text(std::size_t{1} << 16U, '\0');
    int length = 0;
    if (get_version == nullptr || get_version(text.data(), &length) != MPI_SUCCESS) {
        return 1;
    }
    std::puts(text.c_str());
    return 0;
}

int print_facts(const Probes& probes) {
    for (const auto& [key, value] : probes.facts()) {
        std::printf("%s=%s\n", key.c_str(), value.c_str());
    }
    return 0;
}

int take_a_sample() {
    Probes probes({.counts = false, .events = {}, .sample_hz = 1000});
    std::vector<foamscope::format::Cell> cells;
    for (std::uint64_t record = 0; !probes.facts().contains("samples_cause"); ++record) {
        for (const auto end = std::clock() + CLOCKS_PER_SEC / 100; std::clock() < end;) {
        }
        probes.close_record(record, cells);
        if (const auto resolve = probes.take_samples(); resolve && !resolve().empty()) {
            break;
        }
        if (record == 100) {
            std::puts("none came in a second of computing");
            return 1;
        }
    }
    return print_facts(probes);
}

// Twice, since the kernel module maps a buffer only when it is used again.
int send_large_messages() {
    MPI_Init(nullptr, nullptr);
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const char* fault = size == 1 ? "this rank started alone" : nullptr;
    constexpr int bytes = 1 << 20;
    std::vector<char> message(bytes);
    for (char round = 1; round <= 2 && size > 1; ++round) {
        if (rank == 0) {
            std::ranges::fill(message, round);
            MPI_Send(message.data(), bytes, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
        } else if (rank == 1) {
            MPI_Recv(message.data(), bytes, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            fault = std::ranges::count(message, round) == bytes ? fault : "a message was damaged";
        }
    }
    MPI_Finalize();
    if (fault != nullptr) {
        std::puts(fault);
    }
    return fault == nullptr ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) try {
    const std::string_view task = argc > 1 ? argv[1] : "";
    if (task == "name") {
        return print_name(argv[2]);
    }
    if (task == "counters") {
        return print_facts(Probes({.counts = true, .events = {}, .sample_hz = 0}));
    }
    if (task == "samples") {
        return take_a_sample();
    }
    if (task == "ranks") {
        return send_large_messages();
    }
    std::fputs("This is a part of \"foamscope doctor\".\n", stderr);
    return 2;
} catch (const std::exception& error) {
    std::puts(error.what());
    return 1;
}
