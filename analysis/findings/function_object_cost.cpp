// Function objects that take much of the run.
#include "analysis/findings/function_objects.h"
#include "analysis/findings/rules.h"

namespace foamscope::analysis::rules {
namespace {

// What one object may fairly take of a run.
constexpr double fair_function_share = 0.02;

// These advance in time with the flow, and go wrong if they miss a step.
bool is_physics(const FunctionCost& function) {
    const auto type = text_of(*function.facts, "type");
    return type.ends_with("Transport") || type.ends_with("Cloud") || type == "age" ||
           type == "electricPotential";
}

// `action` is "execute" or "write". Nothing if the object never does it, or only at the end.
std::string rarer(const format::Entries& facts, const std::string& action, double factor) {
    const auto control = fact(facts, action + "Control").value_or("timeStep");
    const bool counts = control == "timeStep" || control == "writeTime" || control == "outputTime";
    const double interval = real_of(facts, action + "Interval", 0);
    if (!counts && control != "always" && interval <= 0) {
        return "";
    }
    return fmt::format(
        "{0}Control {1};\n{0}Interval {2:.10g};\n", action,
        control == "always" ? "timeStep" : dictionary_word(control),
        factor * (counts || control == "always" ? std::max(interval, 1.0) : interval));
}

// A cost that comes with every step is not due to what the object does now and then, and the
// reverse.
std::string rarer_calls(const FunctionCost& function, double factor, bool is_in_each_step) {
    std::string keywords;
    for (const std::string action : {"execute", "write"}) {
        const auto control = fact(*function.facts, action + "Control").value_or("timeStep");
        const bool acts_in_each_step =
            control == "always" ||
            (control == "timeStep" && real_of(*function.facts, action + "Interval", 1) <= 1);
        keywords +=
            acts_in_each_step == is_in_each_step ? rarer(*function.facts, action, factor) : "";
    }
    return keywords;
}

void describe(const Review& review, const FunctionCost& function, Proposal& proposal) {
    const auto type = text_of(*function.facts, "type");
    proposal.evidence +=
        fmt::format("{}{}{} took {}.", proposal.evidence.empty() ? "" : " ", function.name,
                    type.empty() ? "" : " (type " + type + ")", review.cost(function.cost_s));
    if (function.busy.count > 1 && function.busy.most > 1.7 * function.busy.mean()) {
        const auto number = review.balance.ranks[function.busy.top].number;
        proposal.evidence +=
            fmt::format(" It runs mostly on rank {}, while the others wait.", number);
        if (proposal.ranks.empty()) {
            proposal.ranks = {number};
        }
    }
}

bool can_be_cut(Review& review, const FunctionCost& function) {
    if (function.cost_s < 1.5 * fair_function_share * review.wall_s ||
        review.found("slowdown-over-time", "object", function.name) != nullptr) {
        return false;
    }
    if (is_physics(function)) {
        review.rule_out("function-object-cost", case_owners,
                        fmt::format("{} takes {} of the run, but it solves an equation in time, "
                                    "and cannot skip steps.",
                                    function.name, share(function.cost_s, review.wall_s)));
    }
    return !is_physics(function);
}

void advise(const std::vector<std::string>& names, bool is_rare, Proposal& proposal) {
    const bool is_one = names.size() == 1;
    const auto* them = is_one ? "it" : "them";
    proposal.details["object"] = names.front();
    proposal.title = fmt::format("The function object{} {} take{} much of the time.",
                                 is_one ? "" : "s", name_list(names), is_one ? "s" : "");
    proposal.advice = append_to(proposal.change.where, proposal.change.text);
    if (is_rare) {
        proposal.action =
            fmt::format("Switch off {} unless you need the output.", name_list(names));
        proposal.advice += fmt::format(
            ". To make the output later, enable {} again and run the solver with -postProcess.",
            them);
        proposal.basis = "All of that time.";
    } else {
        proposal.action = fmt::format("Run {} less often.", name_list(names));
        proposal.advice +=
            ". Output and averages then rest on fewer samples. An object that reads "
            "another's field must not run more often than that one.";
        proposal.basis = "That time, in proportion to the calls left out.";
    }
}

}  // namespace

void function_object_cost(Review& review) {
    const auto runs = review.steps_with(format::ScopeKind::function_object);
    const bool is_rare = runs <= 2;
    const auto functions = function_costs_of(review);
    const double all_s = spread_of(functions, [](const auto& each) { return each.cost_s; }).sum;
    const double fair_s =
        fair_function_share * std::max(review.wall_s - all_s, review.wall_s / 100);
    Proposal proposal("function-object-cost", case_owners);
    std::vector<std::pair<std::string, std::string>> changes;
    std::vector<std::string> names;
    for (const auto& function : functions) {
        if (!can_be_cut(review, function)) {
            continue;
        }
        const double factor = round_factor(function.cost_s / fair_s, static_cast<double>(runs));
        // Several objects share the count of runs, so this one may keep the other rhythm.
        auto keywords = is_rare ? "" : rarer_calls(function, factor, 2 * runs > review.steps);
        if (keywords.empty() && !is_rare) {
            keywords = rarer_calls(function, factor, 2 * runs <= review.steps);
        }
        changes.emplace_back(function.name, keywords.empty() ? "enabled false;" : keywords);
        names.push_back(function.name);
        proposal.gain_s += function.cost_s * (keywords.empty() ? 1 : 1 - 1 / factor);
        describe(review, function, proposal);
    }
    if (names.empty()) {
        return;
    }
    proposal.change = change_functions(changes);
    advise(names, is_rare, proposal);
    if (is_rare && review.is_trial()) {
        proposal.doubt = "In a longer run that writes no more often, this would count for less.";
    }
    review.add(std::move(proposal));
}

}  // namespace foamscope::analysis::rules
