// Ranks that exchange much are on different hosts, and that is where the time goes.
#include "analysis/findings/rules.h"
#include "analysis/placement/saving.h"
#include "analysis/placement/traffic.h"
#include "mapping/strategies/strategies.h"

namespace foamscope::analysis::rules {
namespace {

bool has_choice_of_hosts(const Review& review) {
    std::size_t located = 0;
    for (const auto& host : review.hosts) {
        located += host.ranks.size();
    }
    return review.hosts.size() > 1 && located > review.hosts.size() &&
           located == review.profile.rank_count && located <= mapping::max_ranks &&
           review.network.messages > 0;
}

// A path that needs quoting is quoted, and one that could pass for more than a path is left out.
std::string map_command(const Profile& profile) {
    const auto& path = profile.path;
    if (path.empty() || printable(path) != path || path.find_first_of("'`") != std::string::npos) {
        return "foamscope map CAPTURE";
    }
    const auto word = (path.starts_with('-') ? "./" : "") + path;
    auto letters = word;
    std::erase(letters, '/');
    return "foamscope map " + (shell_word(letters) == letters ? word : "'" + word + "'");
}

void advise_mapping(const Review& review, bool is_linear_enough, Proposal& proposal) {
    const auto& profile = review.profile;
    proposal.details["cause"] = is_linear_enough ? "launcher" : "numbering";
    proposal.title = "Neighbouring parts of the run are on different machines.";
    proposal.action = "Start the run so that neighbours share a machine.";
    proposal.change = {"command line", map_command(profile)};
    proposal.advice =
        fmt::format("Run {}: it writes the launcher's file, and prints the command that takes it.",
                    backquoted(proposal.change.text));
    if (is_linear_enough) {
        proposal.advice += fmt::format(
            " Filling one host after another does about as well: {}, without round-robin flags; "
            "under Slurm, `--distribution=block`.",
            backquoted(launch(profile, profile.rank_count, binding_flags(profile)).text));
    }
}

}  // namespace

void poor_placement(Review& review) {
    if (!has_choice_of_hosts(review)) {
        return;
    }
    const auto& diagnosis = review.whole;
    const auto job = job_of(review.profile, {}, JobDetail::hosts);
    const auto bytes = traffic_of(diagnosis, Weight::bytes).graph;
    const auto crossing = [&](const mapping::Placement& placement) {
        return share(crossing_of(bytes, job.machine, placement).share, 1);
    };
    const double between_s = saving_of(diagnosis, job, job.present).between_hosts_s;
    if (between_s < review.wall_s / 20) {
        review.rule_out("poor-placement", job_owners,
                        fmt::format("Moving the parts to other machines would not help: {} of the "
                                    "data crosses between machines, but that costs {} of the run.",
                                    crossing(job.present), share(between_s, review.wall_s)));
        return;
    }
    const auto times = traffic_of(diagnosis, Weight::time).graph;
    const mapping::Problem problem{times, job.machine, job.present, 1, mapping::Effort::quick};
    const auto best = mapping::place_multisection(problem);
    const auto saving = saving_of(diagnosis, job, best);
    const double linear_s = saving_of(diagnosis, job, mapping::place_linear(problem)).time_s;

    Proposal proposal("poor-placement", job_owners);
    proposal.evidence = fmt::format(
        "Messages between the {} hosts cost {}, {}. Of all bytes, {} left their host; with "
        "neighbours together, {} would.",
        count(job.hosts.size()), review.cost(between_s), review.network.source,
        crossing(job.present), crossing(best));
    advise_mapping(review, linear_s > 0.9 * saving.time_s, proposal);
    proposal.gain_s = saving.time_s;
    proposal.basis = saving.basis;
    review.allow_for_chance(proposal, 0.1);
    if (!review.add(std::move(proposal))) {
        review.rule_out(
            "poor-placement", job_owners,
            fmt::format("Moving the parts to other machines would not help: data between machines "
                        "costs {} of the run, but the best placement found would save {}.",
                        share(between_s, review.wall_s),
                        saving.time_s > 0 ? share(saving.time_s, review.wall_s) : "nothing"));
    }
}

}  // namespace foamscope::analysis::rules
