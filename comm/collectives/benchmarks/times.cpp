// collective_times ROUNDS MODE[,MODE...] WORKLOAD[xREPEATS][@ROOT]...
//
// Times each workload under each mode, on ranks that share this machine's clock. The mode "off" is
// MPI itself, and under "auto" MPI itself is timed by turns as well. A round takes each root in
// turn. The first trial is hurried, and left out of the times.
// Rank 0 prints a line of JSON for each. $TEST_CLUSTER/topology.conf gives the sites.
#include <dlfcn.h>
#include <execinfo.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <sstream>

#include "comm/collectives/benchmarks/workload.h"
#include "comm/topology/topology.h"

namespace foamscope::collectives {
namespace {

double seconds() {
    const std::chrono::duration<double> now = std::chrono::steady_clock::now().time_since_epoch();
    return now.count();
}

// Open MPI's `han` hands a communicator that it cannot serve to another component, in silence. So
// this looks at the stack from within Open MPI's progress engine.
int saw_han = 0;

int look_for_han() {
    std::array<void*, 32> frames{};
    const int depth = backtrace(frames.data(), static_cast<int>(frames.size()));
    for (void* frame : std::span(frames).first(static_cast<std::size_t>(depth))) {
        Dl_info info{};
        if (dladdr(frame, &info) != 0 &&
            std::string_view(info.dli_fname).ends_with("mca_coll_han.so")) {
            saw_han = 1;
        }
    }
    return 0;
}

bool han_serves(Workload& workload) {
    using Registrar = int (*)(int (*)());
    const auto add = reinterpret_cast<Registrar>(dlsym(RTLD_DEFAULT, "opal_progress_register"));
    const auto drop = reinterpret_cast<Registrar>(dlsym(RTLD_DEFAULT, "opal_progress_unregister"));
    if (add == nullptr || drop == nullptr) {
        return false;
    }
    saw_han = 0;
    add(look_for_han);
    workload.run({}, 0);
    drop(look_for_han);
    PMPI_Allreduce(MPI_IN_PLACE, &saw_han, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    return saw_han != 0;
}

int number_after(char mark, const std::string& text, int otherwise) {
    const auto place = text.find(mark);
    return place == std::string::npos ? otherwise : std::stoi(text.substr(place + 1));
}

class Measurement {
public:
    Measurement(Mode mode, const std::string& text, int ranks)
        : mode_(mode),
          workload_(text),
          repeats_(number_after('x', text, 1)),
          first_root_(number_after('@', text, 0)),
          roots_(text.find('@') == std::string::npos && has_root() ? ranks : 1) {
        json_ << R"({"mode": ")" << name_of(mode) << R"(", "workload": ")" << text << '"';
    }

    // With no rounds it makes just the calls of one, for the links' counters.
    std::string run(int rounds) {
        if (rounds == 0) {
            time_round(through_trees);
        } else {
            warm_up();
            time_rounds(rounds);
        }
        for (const auto& trial : trials()) {  // A later trial may have changed the first choice.
            json_ << R"(, "chosen": ")" << name_of(trial.chosen) << '"';
        }
        json_ << R"(, "tree_calls": )" << tree_calls() << "}";
        return json_.str();
    }

private:
    [[nodiscard]] bool has_root() const {
        return workload_.call() == Call::bcast || workload_.call() == Call::reduce;
    }

    [[nodiscard]] std::uint64_t tree_calls() const {
        std::uint64_t calls = 0;
        for (const auto backend : std::span(all_backends).subspan(1)) {
            calls += served(workload_.call(), backend);
        }
        return calls;
    }

    void warm_up() {
        workload_.run(through_trees, 0, repeats_);
        if (mode_ == Mode::off) {
            json_ << R"(, "han": )" << han_serves(workload_);
        }
        if (mode_ == Mode::automatic) {
            for (int root = 0; trials().empty(); root = (root + 1) % roots_) {
                workload_.run(through_trees, first_root_ + root);
            }
            const auto trial = trials().front();
            json_ << R"(, "trial_s": )" << static_cast<double>(trial.cost_ns) * 1e-9;
        }
    }

    double time_round(const Native& with) {
        double sum = 0;
        for (int root = first_root_; root < first_root_ + roots_; ++root) {
            sum += time_on_all_ranks(seconds, [&] { workload_.run(with, root, repeats_); });
        }
        return sum / roots_ / repeats_;
    }

    void time_rounds(int rounds) {
        std::ostringstream ours;
        std::ostringstream native;
        for (int round = 0; round < rounds; ++round) {
            const auto* const comma = round > 0 ? ", " : "";
            for (const int turn : {round % 2, 1 - round % 2}) {
                if (turn == 0) {
                    ours << comma << time_round(mode_ == Mode::off ? Native{} : through_trees);
                } else if (mode_ == Mode::automatic) {
                    native << comma << time_round({});
                }
            }
        }
        json_ << R"(, "s": [)" << ours.str() << R"(], "native_s": [)" << native.str() << "]";
    }

    Mode mode_;
    Workload workload_;
    int repeats_;
    int first_root_;
    int roots_;
    std::ostringstream json_;
};

topology::Layout find_layout() {
    const char* const cluster = std::getenv("TEST_CLUSTER");
    const auto file = cluster != nullptr ? std::string(cluster) + "/topology.conf" : "";
    return topology::locate(MPI_COMM_WORLD, file).layout.value();
}

// Open MPI connects two ranks at their first message, which should not fall into a timed call.
void connect_all(int ranks) {
    const std::vector<int> ones(static_cast<std::size_t>(ranks), 1);
    std::vector<int> places(ones.size());
    std::iota(places.begin(), places.end(), 0);
    std::vector<int> received(ones.size());
    MPI_Alltoallv(ones.data(), ones.data(), places.data(), MPI_INT, received.data(), ones.data(),
                  places.data(), MPI_INT, MPI_COMM_WORLD);
}

void measure_all(const std::vector<std::string>& arguments) {
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    connect_all(ranks);
    const auto [machine, placement] = arguments[1] == "off" ? topology::Layout{} : find_layout();
    for (std::size_t index = 2; index < arguments.size(); ++index) {
        std::istringstream modes(arguments[1]);
        for (std::string name; std::getline(modes, name, ',');) {
            const auto mode = mode_named(name).value();
            if (const auto reason = start({.mode = mode, .trial_percent = 100}, machine, placement);
                !reason.empty()) {
                throw std::runtime_error(reason);
            }
            const auto line =
                Measurement(mode, arguments[index], ranks).run(std::stoi(arguments[0]));
            if (rank == 0) {
                std::puts(line.c_str());
            }
        }
    }
}

}  // namespace
}  // namespace foamscope::collectives

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    try {
        foamscope::collectives::measure_all({argv + 1, argv + argc});
    } catch (const std::exception& error) {
        std::fprintf(stderr, "collective_times: %s\n", error.what());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    MPI_Finalize();
}
