// Writing results too often, or as text.
#include <cmath>

#include "analysis/findings/rules.h"

namespace foamscope::analysis::rules {
namespace {

// What writing may fairly take of a run.
constexpr double fair_write_share = 0.03;
// Binary files take about this share of the time of text, and plain ones of compressed ones.
constexpr double binary_share = 0.2;
constexpr double plain_share = 0.4;

std::uint64_t bytes_written(const Profile& profile) {
    std::uint64_t bytes = 0;
    for (const auto& [number, rank] : profile.ranks) {
        bytes += rank.usage.written_bytes;
    }
    return bytes;
}

// Without steps, nothing is known of what is read or written, or why.
void report_file_time(Review& review) {
    const auto io = spread_of(review.balance.ranks, [](const RankWork& rank) {
        return rank.rank->usage.time.io_s * rank.scale;
    });
    Proposal proposal("write-cost", everyone);
    proposal.details["cause"] = "files";
    proposal.title = "The program spends much of its time on files.";
    proposal.action = "Have it write less often, or to a faster disk.";
    proposal.evidence = fmt::format("Rank {} spent {} reading and writing; all ranks wrote {}.",
                                    review.balance.ranks[io.top].number, review.cost(io.most),
                                    byte_size(bytes_written(review.profile)));
    proposal.advice = "Write less often, in larger pieces, or to a local or parallel scratch disk.";
    proposal.gain_s = io.most / 2;
    proposal.basis = "An assumed half of that time.";
    review.add(std::move(proposal));
}

struct Plan {
    std::string entries;
    std::vector<std::string> actions;
    double time_left = 1;
    double factor = 1;  // By which the interval grows.
};

// The format comes first, because it loses nothing.
Plan plan_for(const Review& review, double cost_s, double writes) {
    const auto& control = review.section("control");
    Plan plan;
    if (text_of(control, "writeFormat") == "ascii") {
        plan.entries += "writeFormat binary;\n";
        plan.actions.emplace_back("in binary");
        plan.time_left *= binary_share;
    }
    if (switch_of(control, "writeCompression", false)) {
        plan.entries += "writeCompression off;\n";
        plan.actions.emplace_back("without compression");
        plan.time_left *= plain_share;
    }
    // An older capture has no settings, but shows how many steps lie between its writes.
    const double interval = control.empty() ? std::ceil(ratio(review.steps, writes))
                                            : real_of(control, "writeInterval", 0);
    plan.factor =
        round_factor(ratio(cost_s * plan.time_left, fair_write_share * (review.wall_s - cost_s)),
                     interval > 0 ? writes : 1);
    if (plan.factor > 1) {
        plan.entries += control.empty() ? "writeControl timeStep;\n" : "";
        plan.entries += fmt::format("writeInterval {:.10g};\n", interval * plan.factor);
        plan.actions.push_back(fmt::format("{:g} times less often", plan.factor));
        plan.time_left /= plan.factor;
    }
    if (!plan.entries.empty()) {
        plan.entries.pop_back();
    }
    return plan;
}

}  // namespace

void write_cost(Review& review) {
    if (review.steps == 0) {
        report_file_time(review);
        return;
    }
    const double cost_s = review.balance.length_of(format::ScopeKind::write);
    const auto writes = review.steps_with(format::ScopeKind::write);
    const auto plan = plan_for(review, cost_s, static_cast<double>(writes));

    Proposal proposal("write-cost", everyone);
    proposal.details["cause"] = plan.factor > 1 ? "interval" : "format";
    proposal.title = "Writing the results takes much of the time.";
    proposal.action = fmt::format("Write the results {}.", name_list(plan.actions));
    proposal.evidence = fmt::format("{} in {} took {}; the run wrote {}.", counted(writes, "write"),
                                    counted(review.steps, "step"), review.cost(cost_s),
                                    byte_size(bytes_written(review.profile)));
    proposal.change = {"system/controlDict", plan.entries};
    proposal.advice = append_to(proposal.change.where, proposal.change.text) + ".";
    if (plan.factor > 1) {
        proposal.advice += " That keeps fewer times: see that endTime is still one of them.";
    }
    if (review.profile.rank_count >= 256 &&
        text_of(review.section("control"), "fileHandler") == "uncollated") {
        proposal.advice +=
            " With this many ranks, `-fileHandler collated` also spares the file system.";
    }
    proposal.gain_s = cost_s * (1 - plan.time_left);
    proposal.basis = fmt::format(
        "Writing would take {} of its time: binary takes about a fifth as long as text, and the "
        "rest goes with the number of writes.",
        share(plan.time_left, 1));
    if (writes <= 2 && review.is_trial()) {
        proposal.doubt = "In a longer run that writes no more often, this would count for less.";
    }
    if (!review.add(std::move(proposal)) && writes > 0 && cost_s < review.wall_s / 10) {
        review.rule_out("write-cost", everyone,
                        fmt::format("Writing less would gain little: it takes {} of the run.",
                                    share(cost_s, review.wall_s)));
    }
}

}  // namespace foamscope::analysis::rules
