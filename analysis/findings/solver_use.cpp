#include "analysis/findings/solver_use.h"

#include <fmt/core.h>
#include <regex.h>

#include "analysis/findings/numbers.h"
#include "analysis/findings/phrases.h"
#include "analysis/metrics.h"

namespace foamscope::analysis::rules {
namespace {

// These bound the work on a damaged capture. No equation further down can hold 5% of the time.
constexpr std::size_t most_parts = 32;
constexpr std::size_t most_entries = 64;

bool is_pattern(std::string_view key) {
    return key.find_first_of("()|*+?[]^") != std::string::npos;
}

// regcomp can take exponential time on repetitions of repetitions, which no real key has.
bool matches_pattern(const std::string& key, const std::string& field) {
    const auto repeats = std::ranges::count_if(key, [](char letter) {
        return letter == '*' || letter == '+' || letter == '?' || letter == '^';
    });
    regex_t pattern;
    if (key.size() > 200 || field.size() > 200 || repeats > 6 ||
        key.find_first_of("{\\$") != std::string::npos || !is_pattern(key) ||
        regcomp(&pattern, ("^(" + key + ")$").c_str(), REG_EXTENDED | REG_NOSUB) != 0) {
        return false;
    }
    const bool matches = regexec(&pattern, field.c_str(), 0, nullptr, 0) == 0;
    regfree(&pattern);
    return matches;
}

using EntryList = std::vector<const format::Entries*>;

EntryList entries_in(const Profile& profile, const std::string& region) {
    EntryList entries;
    for (const auto& entry : profile.solvers) {
        if (entries.size() < most_entries && text_of(entry, "region") == region) {
            entries.push_back(&entry);
        }
    }
    return entries;
}

// As OpenFOAM looks a field up: by its name, and then by the patterns from the last to the first.
const format::Entries* look_up(const EntryList& entries, const std::string& field) {
    for (const auto* entry : entries) {
        if (text_of(*entry, "fields") == field) {
            return entry;
        }
    }
    const auto match = std::find_if(entries.rbegin(), entries.rend(), [&](const auto* entry) {
        return matches_pattern(text_of(*entry, "fields"), field);
    });
    return match == entries.rend() ? nullptr : *match;
}

bool names_solver(const format::Entries& entry, const std::string& logged) {
    const auto solver = text_of(entry, "set.solver");
    return logged == solver || logged == text_of(entry, "set.preconditioner") + solver ||
           logged == text_of(entry, "set.preconditioner.preconditioner") + solver;
}

// "Ux" is solved with the entry of "U", and each species with that of "Yi".
EntryList entries_for(const Profile& profile, const format::Equation& equation) {
    const auto all = entries_in(profile, equation.region);
    const auto& field = equation.field;
    const auto whole = field.substr(0, field.find_last_not_of("xyz") + 1);
    for (const auto& name : {field, whole, std::string("Yi")}) {
        EntryList entries;
        for (const auto* entry : {look_up(all, name), look_up(all, name + "Final")}) {
            if (entry != nullptr && names_solver(*entry, equation.solver) &&
                (entries.empty() || entries.front() != entry)) {
                entries.push_back(entry);
            }
        }
        if (!entries.empty()) {
            return entries;
        }
    }
    return {};
}

std::vector<EquationPart> costliest_parts(const Profile& profile) {
    std::vector<EquationPart> parts;
    for (const auto& row : equations_of(profile)) {
        parts.insert(parts.end(), row.parts.begin(), row.parts.end());
    }
    std::ranges::stable_sort(parts, std::greater{},
                             [](const EquationPart& part) { return part.solves.time_s; });
    parts.resize(std::min(parts.size(), most_parts));
    return parts;
}

}  // namespace

double SolverUse::iterations_per_solve() const { return ratio(solves.iterations, solves.solves); }

double SolverUse::setting(const std::string& keyword, double otherwise) const {
    return entries.empty() ? otherwise : real_of(*entries.front(), "set." + keyword, otherwise);
}

Change SolverUse::change(std::string_view keywords) const {
    // An entry of a new name would replace one that matches by a pattern, with its tolerances.
    if (logged) {
        return {fmt::format("each entry for {} in {}", dictionary_word(logged->entry),
                            case_file("system", region, "fvSolution")),
                std::string(keywords)};
    }
    const format::Entries own{{"fields", fields.front()}};
    return change_solvers(entries.empty() ? EntryList{&own} : entries, region, keywords);
}

std::vector<SolverUse> solver_uses_of(const Profile& profile, double transfer_share) {
    std::vector<SolverUse> uses;
    for (const auto& part : costliest_parts(profile)) {
        const auto& equation = part.equation;
        const auto entries = entries_for(profile, equation);
        auto use = std::ranges::find_if(uses, [&](const SolverUse& other) {
            return !entries.empty() && other.entries == entries && other.solver == equation.solver;
        });
        if (use == uses.end()) {
            use = uses.insert(use, {equation.region, equation.solver, {}, entries, {}, 0});
            use->solves.final_residual = part.solves.final_residual;
        }
        use->fields.push_back(equation.field);
        use->solves.solves += part.solves.solves;
        use->solves.iterations += part.solves.iterations;
        use->solves.limit_hits += part.solves.limit_hits;
        use->solves.time_s += part.solves.time_s;
        use->solves.mpi_s += part.solves.mpi_s;
        use->cost_s += std::max(part.solves.time_s - part.solves.mpi_s * (1 - transfer_share), 0.0);
    }
    std::ranges::stable_sort(uses, std::greater{}, &SolverUse::cost_s);
    return uses;
}

Change change_solvers(const EntryList& entries, std::string_view region,
                      std::string_view keywords) {
    std::string text;
    for (const auto* entry : entries) {
        std::string own(keywords);
        // Repeated, so that they stay as they are if the text is put in place of the old entry.
        for (const std::string keyword : {"solver", "tolerance", "relTol"}) {
            const auto value = fact(*entry, "set." + keyword);
            if (value && !contains(keywords, keyword + " ")) {
                own += fmt::format("\n{} {};", keyword, dictionary_word(*value));
            }
        }
        const auto key = dictionary_word(text_of(*entry, "fields"));
        text += dictionary(is_pattern(key) ? '"' + key + '"' : key, own) + "\n";
    }
    return {case_file("system", region, "fvSolution"), dictionary("solvers", text)};
}

Change change_gamg_levels(const Profile& profile, const SolverUse& use, std::string_view keywords) {
    if (use.solver != "GAMG") {
        return use.change(dictionary("preconditioner", keywords));
    }
    auto entries = entries_in(profile, use.region);
    std::erase_if(entries, [](const auto* entry) { return !names_solver(*entry, "GAMG"); });
    return entries.empty() ? use.change(keywords) : change_solvers(entries, use.region, keywords);
}

}  // namespace foamscope::analysis::rules
