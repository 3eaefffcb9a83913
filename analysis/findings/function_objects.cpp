#include "analysis/findings/function_objects.h"

#include "format/scope_names.h"

namespace foamscope::analysis::rules {
namespace {

constexpr std::size_t most_functions = 8;

struct Scopes {
    std::vector<std::size_t> indices;
    double time_s = 0;
};

// Each object's own scope and all below it. "function objects" is the list that holds them.
std::map<std::string, Scopes> scopes_by_object(const Profile& profile) {
    std::map<std::string, Scopes> objects;
    std::vector<Scopes*> owners(profile.scopes.size());
    for (std::size_t index = 1; index < owners.size(); ++index) {
        const auto& scope = profile.scopes[index].scope;
        auto& owner = owners[index] = owners[scope.parent];
        if (owner == nullptr && scope.kind == format::ScopeKind::function_object &&
            scope.name != format::scope_name::function_objects) {
            owner = &objects[scope.name];
        }
        if (owner != nullptr) {
            owner->indices.push_back(index);
            owner->time_s += profile.scopes[index].self.total_s();
        }
    }
    return objects;
}

}  // namespace

std::vector<FunctionCost> function_costs_of(const Review& review) {
    const auto objects = scopes_by_object(review.profile);
    std::vector<const std::pair<const std::string, Scopes>*> order;
    order.reserve(objects.size());
    for (const auto& object : objects) {
        order.push_back(&object);
    }
    std::ranges::stable_sort(order, std::greater{},
                             [](const auto* each) { return each->second.time_s; });
    order.resize(std::min(order.size(), most_functions));

    std::vector<FunctionCost> costs;
    for (const auto* object : order) {
        FunctionCost cost{object->first, &review.section("function", "name", object->first), {}, 0};
        Spread mpi;
        for (const auto& rank : review.balance.ranks) {
            const auto time = rank.time_in(object->second.indices);
            cost.busy.add(time.compute_s + time.io_s);
            mpi.add(time.mpi_s);
        }
        cost.cost_s = cost.busy.most + mpi.least;
        if (fact(*cost.facts, "type").value_or(cost.name) != "foamScope") {
            costs.push_back(std::move(cost));
        }
    }
    std::ranges::stable_sort(costs, std::greater{}, &FunctionCost::cost_s);
    return costs;
}

Change change_functions(const std::vector<std::pair<std::string, std::string>>& keywords_by_name) {
    std::string text;
    for (const auto& [name, keywords] : keywords_by_name) {
        text += dictionary(dictionary_word(name), keywords) + "\n";
    }
    return {"system/controlDict", dictionary("functions", text)};
}

}  // namespace foamscope::analysis::rules
