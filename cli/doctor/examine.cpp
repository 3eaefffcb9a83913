#include <algorithm>
#include <set>

#include "cli/doctor/report.h"
#include "cli/doctor/trials.h"

namespace foamscope::doctor {
namespace {

struct Check {
    const char* name;
    Outcome (*run)(Trials&, Facts&);
    std::vector<const char*> needs;  // Earlier checks, which must be ok for this one to be tried.
    std::vector<const char*> facts;
};

const std::vector<Check>& all_checks() {
    static const std::vector<Check> checks{
        {"installation", check_installation, {}, {"folder", "missing", "left_out"}},
        {"openfoam",
         check_openfoam,
         {},
         {"folder", "fork", "version", "label_bits", "scalar_bits"}},
        {"monitor", check_monitor, {"openfoam"}, {"library", "steps", "warning"}},
        {"include-func", check_include_func, {"monitor"}, {"steps"}},
        {"mpi",
         check_mpi,
         {},
         {"pstream", "pstream_mpi", "foamscope_mpi", "launcher", "launcher_mpi"}},
        {"parallel", check_parallel, {"openfoam", "mpi"}, {"ranks", "steps"}},
        {"run", check_run, {"mpi"}, {"ranks"}},
        {"transport", check_transport, {"run"}, {"engines", "moved_bytes"}},
        {"counters", check_counters, {}, {"events", "perf_event_paranoid", "virtual_machine"}},
        {"samples", check_samples, {}, {"clock"}},
        {"plugin", check_plugin, {}, {"built_for", "paraview", "paraview_version", "loads"}}};
    return checks;
}

std::set<std::string> chosen_by(const std::vector<std::string>& asked) {
    const auto wanted = asked.empty() ? check_names() : asked;
    std::set<std::string> chosen(wanted.begin(), wanted.end());
    std::for_each(all_checks().rbegin(), all_checks().rend(), [&](const Check& check) {
        if (chosen.contains(check.name)) {
            chosen.insert(check.needs.begin(), check.needs.end());
        }
    });
    return chosen;
}

Outcome outcome_of(const Check& check, const std::vector<Checked>& earlier, Trials& trials,
                   Facts& facts) {
    for (const auto& other : earlier) {
        if (other.outcome.status != Status::ok &&
            std::ranges::find(check.needs, other.name) != check.needs.end()) {
            return {Status::note, "Not tried: see \"" + other.name + "\" above."};
        }
    }
    try {
        return check.run(trials, facts);
    } catch (const std::exception& error) {
        return {Status::problem, std::string("The check could not be made: ") + error.what() + "."};
    }
}

}  // namespace

std::vector<std::string> check_names() {
    std::vector<std::string> names;
    for (const auto& check : all_checks()) {
        names.emplace_back(check.name);
    }
    return names;
}

Report examine(const Options& options, const analysis::Progress& progress) {
    const auto chosen = chosen_by(options.checks);
    Trials trials(options);
    std::vector<Checked> done;
    for (const auto& check : all_checks()) {
        if (!chosen.contains(check.name)) {
            continue;
        }
        if (progress) {
            progress(std::string("Checking ") + check.name,
                     static_cast<double>(done.size()) / static_cast<double>(chosen.size()));
        }
        auto facts = Facts::object();
        for (const char* key : check.facts) {
            facts[key] = nullptr;
        }
        auto outcome = outcome_of(check, done, trials, facts);
        done.push_back({check.name, std::move(outcome), std::move(facts)});
    }
    return report_of(done);
}

}  // namespace foamscope::doctor
