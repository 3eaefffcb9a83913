#include "comm/topology/topology.h"

#include <set>

#include "comm/topology/parcel.h"
#include "comm/topology/team.h"
#include "comm/untrapped.h"
#include "mapping/read/read.h"

namespace foamscope::topology {
namespace {

// Without hwloc's answer, the ranks of a host are all equally close.
std::vector<mapping::Core> load_cores() {
    try {
        return mapping::parse_hwloc_xml(xml_of(load_hardware()), "this host",
                                        mapping::Disallowed::keep);
    } catch (const std::runtime_error&) {
        return {};
    }
}

// Never destroyed: MPI may be in use until the very end.
std::vector<mapping::Core> own_cores() {
    static const auto& cores = *new std::vector(load_cores());
    return cores;
}

std::vector<Whereabouts> gather_ranks(const Team& team, const Whereabouts* pretended) {
    std::vector<int> words;
    team.each([&] {
        auto here = pretended != nullptr ? *pretended : Whereabouts{host_name(), allowed_cpus()};
        words = packed(here);
    });
    Lists all;
    team.gather(words, all);
    std::vector<Whereabouts> ranks;
    team.on_leader([&] {
        for (std::size_t rank = 0; rank < all.size(); ++rank) {
            ranks.push_back(unpacked<Whereabouts>(all[rank]));
        }
    });
    return ranks;
}

// The first rank of each host is asked for its cores.
std::vector<mapping::Host> gather_hosts(const Team& team, const std::vector<Whereabouts>& ranks) {
    Lists lists;
    team.on_leader([&] {
        std::set<std::string_view> seen;
        for (const auto& rank : ranks) {
            lists.add(std::array{seen.insert(rank.host).second ? 1 : 0});
        }
    });
    std::vector<int> is_asked;
    team.scatter(lists, is_asked);
    std::vector<int> words;
    team.each([&] {
        if (is_asked[0] != 0) {
            auto cores = own_cores();
            words = packed(cores);
        }
    });
    team.gather(words, lists);
    std::vector<mapping::Host> hosts;
    team.on_leader([&] {
        for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
            if (!lists[rank].empty()) {
                hosts.push_back(
                    {ranks[rank].host, unpacked<std::vector<mapping::Core>>(lists[rank])});
            }
        }
    });
    return hosts;
}

void survey_on_leader(const Team& team, const std::string& file, const Whereabouts* pretended,
                      Survey& survey) {
    const auto ranks = gather_ranks(team, pretended);
    const auto hosts = gather_hosts(team, ranks);
    team.on_leader([&] {
        try {
            if (!file.empty()) {
                survey.layout = layout_of(ranks, hosts, mapping::read_switches(file));
                return;
            }
        } catch (const std::runtime_error& error) {
            survey.warning = std::string(error.what()) + ". Going on without the topology file";
        }
        survey.layout = layout_of(ranks, hosts);
    });
}

void share(const Team& team, Survey& survey) {
    std::vector<int> words;
    team.on_leader([&] { words = packed(*survey.layout); });
    team.broadcast(words);
    team.each([&] { survey.layout = unpacked<Layout>(words); });
}

}  // namespace

Survey locate(MPI_Comm comm, const std::string& file, const Whereabouts* pretended) noexcept {
    const Untrapped untrapped;
    const Team team(comm);
    Survey survey;
    try {
        survey_on_leader(team, file, pretended, survey);
        share(team, survey);
    } catch (const SharedFailure& failure) {
        survey.layout.reset();
        try {
            survey.warning = team.leads() ? failure.what() : "";
        } catch (const std::bad_alloc&) {
            survey.warning = "out of memory";  // Short enough to need none.
        }
    }
    return survey;
}

Survey locate_world(const std::string& file) noexcept { return locate(MPI_COMM_WORLD, file); }

}  // namespace foamscope::topology
