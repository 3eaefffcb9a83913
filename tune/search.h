// Tries one change after another on the best setup so far, the most promising first.
#pragma once

#include "tune/candidates.h"
#include "tune/result.h"

namespace foamscope::tune {

class Search {
public:
    /// Runs the baseline twice. Throws std::runtime_error if that fails or takes over `longest_s`;
    /// OutOfTime and Interrupted. The subject, the options and the result must outlive this.
    Search(const Subject& subject, const Options& options, const Window& window, double longest_s,
           double deadline_s, Result& result);

    /// Tries one candidate, to be over by the deadline. False if there is none, or no time for it.
    bool advance(double deadline_s);

    /// Says in the result why the kinds that were not tried were not.
    void explain_untried();

    /// Gives up the change that is likeliest to have failed a longer run, or all those to solvers,
    /// and then more until the rest passes a trial. False if nothing is left.
    bool retreat(const std::string& cause, bool all_solvers, double deadline_s);

    [[nodiscard]] const Setup& best() const { return best_.setup; }
    /// The best setup's speed-up over the baseline, by the trials.
    [[nodiscard]] double speedup() const;

private:
    struct Contender {
        Setup setup;
        std::vector<Trial> trials = {};
        std::optional<Disagreement> disagreement = {};
        std::optional<analysis::Diagnosis> diagnosis = {};
    };

    [[nodiscard]] Candidates candidates(double deadline_s);
    [[nodiscard]] bool is_wanted(const Candidate& candidate) const;
    [[nodiscard]] Limits limits_for(double deadline_s, bool is_rival) const;
    void run_best_again(double deadline_s);
    void give_up(const std::string& cause, bool all_solvers);
    /// Fills in the attempt's outcome.
    void race(const Candidate& candidate, Attempt& attempt, double deadline_s);
    [[nodiscard]] std::optional<double> quick_speedup(const Change& change,
                                                      const Trial& trial) const;

    const Subject& subject_;
    const Options& options_;
    Window window_;
    Result& result_;
    std::optional<Judge> judge_;
    Contender best_;
    bool is_repeatable_ = true;
    std::optional<std::array<double, 3>> extent_;
    bool lacks_extent_ = false;
    std::set<std::string> tried_;
    std::set<std::string> misjudged_;
    std::map<std::string, int> losses_;  ///< In a row, by slot.
    Candidates last_;
};

}  // namespace foamscope::tune
