// foamscope-mapper: the other end of run_mapper(). Both directions go over standard input, so that
// nothing that a library prints gets into the answer.
#include <unistd.h>

#include <cstdio>
#include <stdexcept>

#include "comm/reorder/mapper.h"
#include "comm/topology/parcel.h"
#include "mapping/strategies/strategies.h"

namespace {

using foamscope::reorder::Task;
namespace mapping = foamscope::mapping;

// The whole job waits for the answer.
constexpr std::uint32_t most_ranks_at_normal_effort = 512;

Task read_task() {
    std::vector<int> words;
    for (int word = 0; std::fread(&word, sizeof word, 1, stdin) == 1;) {
        words.push_back(word);
    }
    return foamscope::topology::unpacked<Task>(words);
}

std::string answer() {
    try {
        const auto task = read_task();
        const auto& [machine, present] = task.layout;
        const mapping::Graph traffic(machine.size(), task.edges);
        const auto slots = mapping::place_multisection(
            {.traffic = traffic,
             .machine = machine,
             .present = present,
             .effort = machine.size() <= most_ranks_at_normal_effort ? mapping::Effort::normal
                                                                     : mapping::Effort::quick});
        return Task::placed + std::string(reinterpret_cast<const char*>(slots.data()),
                                          std::span(slots).size_bytes());
    } catch (const std::exception& error) {
        return Task::failed + std::string("the mapper failed: ") + error.what();
    }
}

}  // namespace

int main() {
    if (lseek(STDIN_FILENO, 0, SEEK_CUR) >= 0 || isatty(STDIN_FILENO) != 0) {
        std::fputs("This is a part of \"foamscope run --reorder\", which starts it.\n", stderr);
        return 2;
    }
    const auto text = answer();
    for (std::string_view left = text; !left.empty();) {
        const auto written = write(STDIN_FILENO, left.data(), left.size());
        if (written < 0) {
            return 1;
        }
        left.remove_prefix(static_cast<std::size_t>(written));
    }
}
