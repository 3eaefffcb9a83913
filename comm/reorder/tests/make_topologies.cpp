// Makes the virtual topologies that the file calls.RANK lists, one to a line:
//
//     KIND COLOUR KEY REORDER ARRAY...
//
// The parent is the world if COLOUR is -1, and else a split of it. An array is its length and its
// numbers; the length -1 stands for MPI_UNWEIGHTED, and -2 for MPI_WEIGHTS_EMPTY. For each line,
// made.RANK gets what MPI says of the result, as JSON, and who answered from each neighbour.
#include <mpi.h>

#include <array>
#include <cfenv>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

namespace {

using Ints = std::vector<int>;

Ints room_for(int count) { return Ints(static_cast<std::size_t>(count)); }

struct Array {
    int length = 0;
    Ints numbers;

    explicit Array(std::istream& in) {
        in >> length;
        numbers = room_for(std::max(length, 0) + 1);
        for (int index = 0; index < length; ++index) {
            in >> numbers[static_cast<std::size_t>(index)];
        }
    }

    [[nodiscard]] const int* data() const {
        return length == -1 ? MPI_UNWEIGHTED : length == -2 ? MPI_WEIGHTS_EMPTY : numbers.data();
    }
};

int handled_errors = 0;

void count_error(MPI_Comm* /*comm*/, int* /*code*/, ...) { ++handled_errors; }

int make(const std::string& kind, MPI_Comm parent, int reorder, std::istream& in, MPI_Comm* made) {
    const std::array arrays{Array(in), Array(in), Array(in), Array(in)};
    const auto& [a, b, c, d] = arrays;
    if (kind == "cart") {
        return MPI_Cart_create(parent, a.length, a.data(), b.data(), reorder, made);
    }
    if (kind == "graph") {
        return MPI_Graph_create(parent, a.length, a.data(), b.data(), reorder, made);
    }
    MPI_Info info = MPI_INFO_NULL;
    MPI_Info_create(&info);
    MPI_Info_set(info, "unknown_to_mpi", "yes");
    const int code =
        kind == "adjacent"
            ? MPI_Dist_graph_create_adjacent(parent, a.length, a.data(), b.data(), c.length,
                                             c.data(), d.data(), info, reorder, made)
            : MPI_Dist_graph_create(parent, a.length, a.data(), b.data(), c.data(), d.data(), info,
                                    reorder, made);
    MPI_Info_free(&info);
    return code;
}

struct Vertex {
    int rank = 0;
    int weighted = 0;
    Ints in;
    Ints in_weights;
    Ints out;
    Ints out_weights;
};

void ask_dist_graph(MPI_Comm comm, Vertex& vertex) {
    int in = 0;
    int out = 0;
    MPI_Dist_graph_neighbors_count(comm, &in, &out, &vertex.weighted);
    // MPI takes no null pointer, even for an empty list.
    vertex.in = vertex.in_weights = room_for(in + 1);
    vertex.out = vertex.out_weights = room_for(out + 1);
    const bool weighted = vertex.weighted != 0;
    MPI_Dist_graph_neighbors(
        comm, in, vertex.in.data(), weighted ? vertex.in_weights.data() : MPI_UNWEIGHTED, out,
        vertex.out.data(), weighted ? vertex.out_weights.data() : MPI_UNWEIGHTED);
    for (auto* list : {&vertex.in, &vertex.in_weights, &vertex.out, &vertex.out_weights}) {
        list->pop_back();
    }
}

Vertex ask(MPI_Comm comm) {
    Vertex vertex;
    int kind = MPI_UNDEFINED;
    int count = 0;
    MPI_Comm_rank(comm, &vertex.rank);
    MPI_Topo_test(comm, &kind);
    if (kind == MPI_DIST_GRAPH) {
        ask_dist_graph(comm, vertex);
        return vertex;
    }
    if (kind == MPI_GRAPH) {
        MPI_Graph_neighbors_count(comm, vertex.rank, &count);
        vertex.out = room_for(count + 1);
        MPI_Graph_neighbors(comm, vertex.rank, count, vertex.out.data());
        vertex.out.pop_back();
    } else {
        MPI_Cartdim_get(comm, &count);
        for (int axis = 0; axis < count; ++axis) {
            int lower = 0;
            int upper = 0;
            MPI_Cart_shift(comm, axis, 1, &lower, &upper);
            vertex.out.insert(vertex.out.end(), {lower, upper});
        }
        std::erase(vertex.out, MPI_PROC_NULL);
    }
    vertex.in = vertex.out;
    return vertex;
}

// The world rank of each neighbour that sends.
Ints exchange(MPI_Comm comm, const Vertex& vertex, int world_rank) {
    Ints heard(vertex.in.size());
    std::vector<MPI_Request> requests(vertex.in.size() + vertex.out.size());
    auto* request = requests.data();
    for (std::size_t index = 0; index < heard.size(); ++index) {
        MPI_Irecv(&heard[index], 1, MPI_INT, vertex.in[index], 0, comm, request++);
    }
    for (const int neighbour : vertex.out) {
        MPI_Isend(&world_rank, 1, MPI_INT, neighbour, 0, comm, request++);
    }
    std::vector<MPI_Status> statuses(requests.size());
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), statuses.data());
    return heard;
}

void put(std::ostream& out, const char* key, const Ints& numbers) {
    out << ", \"" << key << "\": [";
    const char* separator = "";
    for (const int number : numbers) {
        out << separator << number;
        separator = ", ";
    }
    out << ']';
}

void describe(MPI_Comm comm, int world_rank, MPI_Errhandler parents, std::ostream& out) {
    const auto vertex = ask(comm);
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Comm_get_errhandler(comm, &handler);
    out << ", \"rank\": " << vertex.rank << ", \"weighted\": " << vertex.weighted
        << ", \"inherits\": " << (handler == parents);
    MPI_Errhandler_free(&handler);
    put(out, "in", vertex.in);
    put(out, "in_weights", vertex.in_weights);
    put(out, "out", vertex.out);
    put(out, "out_weights", vertex.out_weights);
    put(out, "heard", exchange(comm, vertex, world_rank));
}

}  // namespace

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    std::ifstream calls("calls." + std::to_string(rank));
    std::ofstream out("made." + std::to_string(rank));
    for (std::string line; std::getline(calls, line);) {
        std::istringstream in(line);
        std::string kind;
        int colour = 0;
        int key = 0;
        int reorder = 0;
        in >> kind >> colour >> key >> reorder;
        MPI_Comm parent = MPI_COMM_WORLD;
        if (colour >= 0) {
            MPI_Comm_split(MPI_COMM_WORLD, colour, key, &parent);
        }
        MPI_Comm made = MPI_COMM_NULL;
        int error = 0;
        handled_errors = 0;
        MPI_Error_class(make(kind, parent, reorder, in, &made), &error);
        out << "{\"error\": " << error << ", \"handled\": " << handled_errors;
        if (error == MPI_SUCCESS && made != MPI_COMM_NULL) {
            describe(made, rank, handler, out);
            MPI_Comm_free(&made);
        }
        out << "}\n";
        if (colour >= 0) {
            MPI_Comm_free(&parent);
        }
    }
    MPI_Errhandler_free(&handler);
    MPI_Finalize();
}
