#include "tune/change.h"

#include <algorithm>

namespace foamscope::tune {
namespace {

template <typename Item>
std::vector<Item> gathered(const Setup& setup, std::vector<Item> Change::*member) {
    std::vector<Item> all;
    for (const auto& change : setup.changes()) {
        all.insert(all.end(), (change.*member).begin(), (change.*member).end());
    }
    return all;
}

}  // namespace

std::vector<Change> Setup::changes() const {
    std::vector<Change> standing;
    for (auto change : history) {
        std::erase_if(standing, [&](const Change& earlier) {
            const bool is_replaced = (earlier.slot + "/").starts_with(change.slot + "/");
            change.trial_speedup *= is_replaced ? earlier.trial_speedup : 1;
            return is_replaced;
        });
        standing.push_back(std::move(change));
    }
    return standing;
}

bool Setup::has_mesh_steps() const {
    return std::ranges::any_of(history,
                               [](const Change& change) { return change.step != MeshStep::none; });
}

std::vector<Setting> Setup::settings() const { return gathered(*this, &Change::settings); }

Words Setup::flags() const { return gathered(*this, &Change::flags); }

Words Setup::wrapper() const { return gathered(*this, &Change::wrapper); }

}  // namespace foamscope::tune
