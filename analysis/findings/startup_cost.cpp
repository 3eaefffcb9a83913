// A long time before the first step.
#include "analysis/findings/rules.h"

namespace foamscope::analysis::rules {
namespace {

// Loading the libraries and starting MPI takes this long in any run.
constexpr double unavoidable_s = 0.5;

void advise_on_startup(const Review& review, Proposal& proposal) {
    const auto& control = review.section("control");
    const auto ranks = review.profile.rank_count;
    const auto utility = [&](std::string_view command) {
        return ranks > 1 ? fmt::format("{} {} -parallel", launcher(review.profile, ranks), command)
                         : std::string(command);
    };
    if (text_of(control, "writeFormat") == "ascii") {
        proposal.details["cause"] = "ascii";
        proposal.evidence += " The case is kept as text.";
        proposal.action = "Convert the mesh and the fields to binary.";
        proposal.change = {"command line", "echo 'writeFormat binary;' >> system/controlDict\n" +
                                               utility("foamFormatConvert -constant")};
        proposal.advice =
            fmt::format("Set `writeFormat binary;` in system/controlDict, and run {}.",
                        backquoted(utility("foamFormatConvert -constant")));
        proposal.basis =
            "An assumed half of the start-up beyond 0.5 s, if the mesh is text as the results are.";
    } else if (ranks >= 64 && text_of(control, "fileHandler") == "uncollated") {
        proposal.details["cause"] = "many-files";
        proposal.evidence += " Each rank reads files of its own.";
        proposal.action = "Keep the case in a few large files.";
        proposal.change = {"system/controlDict",
                           dictionary("OptimisationSwitches", "fileHandler collated;")};
        proposal.advice = append_to(proposal.change.where, proposal.change.text) +
                          ", and decompose the case again.";
        proposal.basis = "An assumed half of the start-up beyond 0.5 s.";
    } else {
        proposal.details["cause"] = "other";
        proposal.action = "Make fewer and longer runs, from a fast disk.";
        proposal.advice =
            "Make fewer and longer runs. Keep the case on a fast file system, and keep its "
            "dynamicCode folder, so that coded entries are not compiled again.";
        proposal.basis = "An assumed half of the start-up beyond 0.5 s.";
    }
}

}  // namespace

void startup_cost(Review& review) {
    const double startup_s = review.startup_s.value_or(0);
    if (startup_s < 2 * unavoidable_s || !review.profile.selection.has_all_steps()) {
        return;
    }
    Proposal proposal("startup-cost", everyone, Reach::startup);
    proposal.title = "Starting up takes much of the time.";
    proposal.evidence = fmt::format("Start-up took {}{}, and all that followed {}.",
                                    review.is_log() ? "an estimated " : "", duration(startup_s),
                                    duration(review.wall_s));
    advise_on_startup(review, proposal);
    proposal.gain_s = (startup_s - unavoidable_s) / 2;
    if ((review.steps > 0 && review.steps < 100) || startup_s < 30 || !review.profile.complete) {
        proposal.doubt = "It is paid once, so it matters only if your runs are all this short.";
    }
    review.add(std::move(proposal));
}

}  // namespace foamscope::analysis::rules
