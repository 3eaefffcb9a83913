// Other ways to the same tolerances. No keyword here is tolerance, relTol, minIter or maxIter.
#include <fmt/core.h>

#include <algorithm>

#include "analysis/findings/phrases.h"
#include "analysis/findings/solver_use.h"
#include "tune/candidates.h"
#include "tune/residuals.h"

namespace foamscope::tune {
namespace {

using Keywords = std::vector<std::pair<Path, std::string>>;

// The entries of fvSolution that govern some fields: one, or one and its "Final" twin.
struct Group {
    std::string file;
    std::vector<std::string> entries;
    std::vector<std::string> fields;
    std::string region;
    std::string logged;  // The solver's name in the log.
    double share = 0;
    double iterations = 0;  // For each solve.
    Values values;
    bool is_part = false;  // The fields have another entry, which is left as it is.

    [[nodiscard]] std::string slot() const {
        return "solver " + region + " " + fields.front() + (is_part ? "/" + entries.front() : "");
    }
    [[nodiscard]] std::string name() const {
        const bool is_final = entries.front().find("Final") != std::string::npos;
        return in_region(analysis::rules::name_list(fields), region) +
               (!is_part ? "" : (is_final ? ", last solve" : ", earlier solves"));
    }
    [[nodiscard]] std::string value(const std::string& entry, const Path& keyword) const {
        Path path{"solvers", entry};
        path.insert(path.end(), keyword.begin(), keyword.end());
        return value_at(values, path);
    }
    // Where the entry keeps GAMG's settings, if it uses that.
    [[nodiscard]] std::optional<Path> gamg_in(const std::string& entry) const {
        const auto solver = value(entry, {"solver"});
        if (solver == "GAMG") {
            return Path();
        }
        return solver != "smoothSolver" &&
                       value(entry, {"preconditioner", "preconditioner"}) == "GAMG"
                   ? std::optional(Path{"preconditioner"})
                   : std::nullopt;
    }
};

std::vector<std::string> entries_of(const Values& values) {
    std::vector<std::string> entries;
    for (const auto& [path, value] : values) {
        if (path.size() == 3 && path[0] == "solvers" && path[2] == "solver") {
            entries.push_back(path[1]);
        }
    }
    return entries;
}

std::vector<Group> groups_of(const Situation& now) {
    std::vector<Group> groups;
    const auto& profile = now.diagnosis.profile;
    for (const auto& use : analysis::rules::solver_uses_of(profile, 1)) {
        const auto file = solution_file(use.region);
        // A fixed number of sweeps has no tolerance to hold another solver to.
        if (!now.subject.dictionaries.contains(file) || use.solver == "diagonal" ||
            use.setting("nSweeps", 1) < 0 || use.setting("maxIter", 1) < 1) {
            continue;
        }
        Group group{file,
                    {},
                    use.fields,
                    use.region,
                    use.solver,
                    use.cost_s / now.diagnosis.overview.wall_s.value_or(1),
                    use.iterations_per_solve(),
                    now.subject.values_with(file, now.setup.settings())};
        std::ranges::sort(group.fields);
        for (const auto* used : use.entries) {
            for (const auto& entry : entries_of(group.values)) {
                if (unquoted(entry) == analysis::rules::text_of(*used, "fields")) {
                    group.entries.push_back(entry);
                }
            }
        }
        if (!group.entries.empty()) {
            groups.push_back(std::move(group));
        }
    }
    for (auto& group : groups) {
        group.is_part = std::ranges::count_if(groups, [&](const Group& other) {
                            return other.fields == group.fields && other.region == group.region;
                        }) > 1;
    }
    return groups;
}

// A loose solve leaves an error that depends on the method, and can upset the steps that follow.
// The last, tight one can often be changed where both cannot.
std::optional<Group> last_solve_of(Group group) {
    if (group.entries.size() != 2 ||
        !(number_at(group.values, {"solvers", group.entries[1], "relTol"}, 0) <
          number_at(group.values, {"solvers", group.entries[0], "relTol"}, 0))) {
        return std::nullopt;
    }
    group.entries.erase(group.entries.begin());
    group.is_part = true;
    group.share *= 0.5;
    return group;
}

bool seems_symmetric(const Group& group) {
    if (group.logged.ends_with("PCG") || group.logged.ends_with("PPCR") ||
        group.logged.starts_with("DILU")) {
        return !group.logged.starts_with("DILU");
    }
    const auto& field = group.fields.front();
    return field.starts_with('p') || field.starts_with("Phi") || field.starts_with("cell") ||
           field.starts_with("yPsi") || field == "G";
}

class Offers {
public:
    Offers(const Situation& now, const Group& group, Candidates& candidates)
        : now_(now), group_(group), candidates_(candidates) {}

    void add_methods() {
        const bool is_symmetric = seems_symmetric(group_) != now_.misjudged.contains(group_.slot());
        const std::string factors = is_symmetric ? "DIC" : "DILU";
        const std::string krylov = is_symmetric ? "PCG" : "PBiCGStab";
        const auto smoothed = [&](const std::string& solver, const std::string& smoother,
                                  double gain) {
            method(solver + " with " + smoother, {{{"solver"}, solver}, {{"smoother"}, smoother}},
                   gain);
        };
        // Multigrid pays where another solver needs many iterations, and not where it needs few.
        const bool has_levels = group_.gamg_in(group_.entries.front()).has_value();
        const double levels = has_levels ? 1 : std::clamp((group_.iterations - 3) / 20, 0.0, 1.5);
        smoothed("GAMG", is_symmetric ? "DIC" : "GaussSeidel", 0.4 * levels);
        smoothed("GAMG", is_symmetric ? "GaussSeidel" : "DILU", 0.3 * levels);
        smoothed("GAMG", factors + "GaussSeidel", 0.12 * levels);
        for (const auto& [smoother, gain] :
             {std::pair(std::string("GaussSeidel"), 0.25), {factors, 0.2}}) {
            method(fmt::format("{} with GAMG and {}", krylov, smoother),
                   {{{"solver"}, krylov},
                    {{"preconditioner", "preconditioner"}, "GAMG"},
                    {{"preconditioner", "smoother"}, smoother},
                    {{"preconditioner", "nVcycles"}, "1"}},
                   gain * levels * (is_symmetric ? 1 : 0.2));
        }
        method(krylov + " with " + factors, {{{"solver"}, krylov}, {{"preconditioner"}, factors}},
               0.3);
        if (is_symmetric) {
            method("PCG with FDIC", {{{"solver"}, "PCG"}, {{"preconditioner"}, "FDIC"}},
                   group_.logged == "DICPCG" ? 0.05 : 0);
        }
        const double sweeps = is_symmetric && (has_levels || group_.iterations > 5) ? 0 : 1;
        smoothed("smoothSolver", "GaussSeidel", 0.25 * sweeps);
        smoothed("smoothSolver", "symGaussSeidel", 0.2 * sweeps);
        smoothed("smoothSolver", factors, 0.1 * sweeps);
    }

    void add_refinements() {
        const auto& entry = group_.entries.front();
        if (group_.logged == "smoothSolver") {
            for (const int sweeps : {1, 2, 4}) {
                refine(Kind::solver, {}, {{"nSweeps", std::to_string(sweeps), "1"}},
                       group_.iterations > 2.0 * sweeps - 1 ? 0.15 : 0);
            }
        }
        const auto place = group_.gamg_in(entry);
        if (!place) {
            return;
        }
        const auto tweak = [&](const std::vector<Tweak>& tweaks, double gain) {
            refine(Kind::gamg, *place, tweaks, gain);
        };
        tweak({{"nPostSweeps", "1", "2"}, {"maxPostSweeps", "2", "4"}}, 0.2);
        tweak({{"nFinestSweeps", "1", "2"}}, 0.15);
        tweak({{"nFinestSweeps", "3", "2"}}, 0.08);
        tweak({{"nPreSweeps", "0", "0"}}, 0.2);
        tweak({{"nPreSweeps", "1", "0"}}, 0.04);
        if (!place->empty()) {
            tweak({{"nVcycles", "1", "2"}}, 0.2);
        }
        tweak({{"cacheAgglomeration", "true", "true"}}, 0.4);
        const double coarsest = now_.found("gamg-coarsest-level") / group_.share;
        const bool is_parallel = now_.subject.launch.ranks > 1;
        levels({"mergeLevels", "2", "1"}, 0.14);
        levels({"nCellsInCoarsestLevel", "100", "10"}, (is_parallel ? 0.1 : 0.06) + coarsest);
        levels({"nCellsInCoarsestLevel", "10", "10"}, 0.06 + coarsest);
        if (is_parallel) {
            levels({"processorAgglomerator", "masterCoarsest", "none"}, 0.07 + coarsest);
        }
    }

private:
    struct Tweak {
        std::string keyword;
        std::string value;
        std::string fallback;  // OpenFOAM's, where the keyword is absent.
    };

    [[nodiscard]] std::vector<Setting> settings_for(const std::string& entry,
                                                    const Keywords& keywords) const {
        std::vector<Setting> settings;
        for (const auto& [keyword, value] : keywords) {
            settings.push_back({group_.file, {"solvers", entry}, value});
            settings.back().path.insert(settings.back().path.end(), keyword.begin(), keyword.end());
        }
        return settings;
    }

    // What the group's first entry solves with now, without the refinements.
    [[nodiscard]] std::string present() const {
        const auto& entry = group_.entries.front();
        return group_.logged + group_.value(entry, {"smoother"}) +
               group_.value(entry, {"preconditioner", "smoother"});
    }

    void method(const std::string& title, const Keywords& keywords, double gain) {
        Change change{Kind::solver, group_.slot(), group_.name() + ": " + title};
        bool is_new = false;
        for (const auto& entry : group_.entries) {
            for (const auto& setting : settings_for(entry, keywords)) {
                is_new |= value_at(group_.values, setting.path) != setting.value;
                change.settings.push_back(setting);
            }
        }
        const double blamed = now_.found("linear-solver-cost") + now_.found("max-iterations-hit");
        (is_new ? candidates_.open : candidates_.in_force)
            .push_back({std::move(change), group_.share * gain * (1 + 2 * blamed)});
    }

    // False if it is so already.
    bool add_tweak(Change& change, const std::string& entry, Path place, const Tweak& tweak) const {
        place.push_back(tweak.keyword);
        const auto value = group_.value(entry, place);
        const auto setting = settings_for(entry, {{place, tweak.value}}).front();
        change.settings.push_back(setting);
        return tweak.value == "true" ? !switch_at(group_.values, setting.path, true)
                                     : (value.empty() ? tweak.fallback : value) != tweak.value;
    }

    void refine(Kind kind, const Path& place, const std::vector<Tweak>& tweaks, double gain) {
        Change change{kind, group_.slot() + "/" + tweaks.front().keyword, group_.name() + ":"};
        bool is_new = false;
        for (const auto& tweak : tweaks) {
            change.title += fmt::format("{} {} {}", &tweak == tweaks.data() ? "" : ",",
                                        tweak.keyword, tweak.value);
            for (const auto& entry : group_.entries) {
                is_new |= add_tweak(change, entry, group_.gamg_in(entry).value_or(place), tweak);
            }
        }
        if (is_new) {
            candidates_.open.push_back({std::move(change), group_.share * gain, present()});
        }
    }

    // The first entry to run makes the levels for all of the region's.
    void levels(const Tweak& tweak, double gain) {
        Change change{Kind::gamg, group_.slot() + "/" + tweak.keyword,
                      fmt::format("{}: {} {}", group_.name(), tweak.keyword, tweak.value)};
        bool is_new = false;
        for (const auto& entry : entries_of(group_.values)) {
            if (const auto place = group_.gamg_in(entry)) {
                is_new |=
                    add_tweak(change, entry, *place, tweak) && entry == group_.entries.front();
            }
        }
        if (is_new) {
            candidates_.open.push_back({std::move(change), group_.share * gain, present()});
        }
    }

    const Situation& now_;
    const Group& group_;
    Candidates& candidates_;
};

}  // namespace

void add_solver_candidates(const Situation& now, Candidates& candidates) {
    const auto groups = groups_of(now);
    for (const auto& group : groups) {
        Offers offers(now, group, candidates);
        offers.add_methods();
        offers.add_refinements();
        if (const auto last = last_solve_of(group)) {
            Offers(now, *last, candidates).add_methods();
        }
    }
    if (groups.empty()) {
        candidates.closed[Kind::solver] = "no equation is solved by iterating to a tolerance";
    }
    if (std::ranges::none_of(groups, [](const Group& each) {
            return each.gamg_in(each.entries.front()).has_value();
        })) {
        candidates.closed[Kind::gamg] = "no equation is solved with GAMG";
    }
}

}  // namespace foamscope::tune
