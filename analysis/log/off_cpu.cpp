// ExecutionTime far below ClockTime. MPI libraries spin while they wait, so that is seldom the
// cause.
#include "analysis/log/rules.h"

namespace foamscope::analysis::logs {

void off_cpu(rules::Review& review, const Log& log, double explained_s) {
    // Three ticks of ClockTime.
    constexpr double least_s = 3;
    const double cpu_s = log.sum(&LoggedRun::cpu_s);
    const double lost_s = review.wall_s - cpu_s - explained_s;
    if (lost_s < least_s || lost_s < review.wall_s / 10) {
        return;
    }
    const auto off = rules::spread_of(log.steps, [](const LoggedStep& step) {
        return step.wall_s > step.cpu_s ? step.wall_s - step.cpu_s : 0;
    });
    rules::Proposal proposal("oversubscribed", rules::job_owners, rules::Reach::everything);
    proposal.details["cause"] = "off-cpu";
    proposal.title = "The solver was kept off its core for much of the time.";
    proposal.action =
        "Give each part of the run a core of its own, and keep the case on a fast disk.";
    proposal.evidence =
        fmt::format("The master had {} of CPU time (ExecutionTime) in {} of wall time (ClockTime).",
                    duration(cpu_s), duration(review.wall_s));
    proposal.change = {"command line", "ps -eo pcpu,stat,psr,user,comm --sort=-pcpu | head"};
    proposal.advice = fmt::format(
        "A log cannot tell whether it shared its core, or slept waiting for a disk, for swapping "
        "or in MPI. Run {} meanwhile: the state D is a wait for a disk. Start no more ranks "
        "than there are free cores.",
        rules::backquoted(proposal.change.text));
    proposal.gain_s = lost_s;
    proposal.basis = "All of the master's time off the CPU: at best.";
    if (off.most > lost_s / 2 && log.steps.size() > 4) {
        proposal.details["cause"] = "pause";
        proposal.title = "The run stood still for a while.";
        proposal.doubt =
            fmt::format("Of that, step {} alone lost {}: the job may have been suspended.",
                        log.steps[off.top].number, duration(off.most));
    }
    review.allow_for_chance(proposal, 0.25);
    review.add(std::move(proposal));
}

}  // namespace foamscope::analysis::logs
