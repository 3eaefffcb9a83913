#include "analysis/tests/generator/model.h"

namespace foamscope::generator {
namespace {

using std::to_string;

format::Facts case_facts(const Options& options) {
    return {{"run",
             {{"generated", "yes"},
              {"case", "generated"},
              {"decomposition", "hierarchical"},
              {"dimensions", "3"},
              {"foamscope", FOAMSCOPE_VERSION},
              {"monitor", "function object"},
              {"mpi", "Open MPI v4.1.4"},
              {"openfoam", "v2412"},
              {"openfoam_build", "v2412"},
              {"program", "simpleFoam"},
              {"start_time", "0"}}},
            {"control",
             {{"adjustTimeStep", "false"},
              {"commsType", "nonBlocking"},
              {"deltaT", "1"},
              {"endTime", to_string(options.steps)},
              {"fileHandler", "uncollated"},
              {"floatTransfer", "false"},
              {"nPollProcInterfaces", "0"},
              {"nProcsSimpleSum", "0"},
              {"purgeWrite", "0"},
              {"runTimeModifiable", "true"},
              {"writeCompression", "false"},
              {"writeControl", "timeStep"},
              {"writeFormat", "binary"},
              {"writeInterval", to_string(options.write_interval)},
              {"writePrecision", "6"}}},
            {"function", {{"name", "forces"}, {"type", "forces"}}},
            {"function", {{"name", "foamScope"}, {"type", "foamScope"}}},
            {"mesh", {{"region", ""}, {"type", "staticFvMesh"}}},
            {"solver",
             {{"region", ""},
              {"fields", "p"},
              {"set.solver", "GAMG"},
              {"set.smoother", "GaussSeidel"},
              {"set.relTol", "0.1"},
              {"set.tolerance", "1e-06"}}},
            {"solver",
             {{"region", ""},
              {"fields", "(U|k|epsilon)"},
              {"set.solver", "smoothSolver"},
              {"set.smoother", "symGaussSeidel"},
              {"set.relTol", "0.1"},
              {"set.tolerance", "1e-05"}}},
            {"algorithm",
             {{"region", ""},
              {"name", "SIMPLE"},
              {"set.consistent", "yes"},
              {"set.nNonOrthogonalCorrectors", "0"}}}};
}

// A cube of 1 m, which touches those of the rank's peers.
format::Section subdomain_of(const Model& model, std::uint32_t rank) {
    const auto side = model.side();
    const auto point = [&](double offset) {
        const auto row = rank / side;
        const auto layer = row / side;
        return to_string(rank % side + offset) + " " + to_string(row % side + offset) + " " +
               to_string(layer + offset);
    };
    return {"subdomain",
            {{"region", ""},
             {"cells", to_string(model.cells_of(rank, 0))},
             {"centre", point(0.5)},
             {"min", point(0)},
             {"max", point(1)}}};
}

}  // namespace

std::string host_name(std::uint32_t host) {
    const auto number = to_string(host);
    return "node" + std::string(number.size() < 3 ? 3 - number.size() : 0, '0') + number;
}

format::Facts first_facts(const Model& model, std::uint32_t rank) {
    const auto& options = model.options();
    const auto host = host_name(model.host_of(rank));
    const auto place = rank % options.ranks_per_host;
    auto facts = rank == 0 ? case_facts(options) : format::Facts();
    if (place == 0) {
        facts.push_back({"host",
                         {{"name", host},
                          {"cpu_model", "generated"},
                          {"kernel", "Linux"},
                          {"cores", to_string(options.cores_per_host)},
                          {"threads", to_string(options.cores_per_host)}}});
    }
    facts.push_back(subdomain_of(model, rank));
    facts.push_back({"rank",
                     {{"host", host},
                      {"cpus", options.unbound ? "0-" + to_string(options.cores_per_host - 1)
                                               : to_string(place % options.cores_per_host)},
                      {"world_rank", to_string(rank)},
                      {"before_monitor_ns", "300000000"},
                      {"sample_hz", "100"},
                      {"sample_clock", "cpu"},
                      {"scheduler", "yes"},
                      {"migrations", "yes"},
                      {"counters", "PAPI_TOT_CYC,PAPI_TOT_INS,PAPI_L3_TCM,PAPI_DP_OPS"}}});
    return facts;
}

}  // namespace foamscope::generator
