// What the writers of JSON share. No header includes it: nlohmann compiles slowly.
#pragma once

#include <nlohmann/json.hpp>

#include "analysis/diagnosis.h"
#include "analysis/render/cost.h"

namespace foamscope::analysis::json {

using Json = nlohmann::ordered_json;

template <typename T>
Json or_null(const std::optional<T>& value) {
    return value ? Json(*value) : Json(nullptr);
}

inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

inline Json object_of(const auto& map) { return Json::object_t(map.begin(), map.end()); }

/// The members of two objects that share no key.
inline Json joined(Json first, Json second) {
    // An ordered object that grows copies its members deeply, so they are moved to a new one.
    Json::object_t both;
    both.reserve(first.size() + second.size());
    for (auto* part : {&first, &second}) {
        for (auto& [key, value] : part->get_ref<Json::object_t&>()) {
            both.emplace_back(key, std::move(value));
        }
    }
    return both;
}

/// A list of `item_json(item)` for each of `items`.
Json list(const auto& items, auto item_json) {
    auto all = Json::array();
    for (const auto& item : items) {
        all.push_back(item_json(item));
    }
    return all;
}

/// What render_json() prints, and how.
Json report_json(const Diagnosis& diagnosis);
std::string text_of(const Json& report);

Json cost_json(const Cost& cost);

/// The report's keys for the findings, the waits, the counters and samples, and the back-ends.
Json findings_json(const Diagnosis& diagnosis);
Json traces_json(const Diagnosis& diagnosis);
Json probes_json(const Diagnosis& diagnosis);
Json backends_json(const Diagnosis& diagnosis);
Json transport_json(const Diagnosis& diagnosis);

/// What the rank received through each engine; null without the transport.
Json rank_engines_json(const Rank& rank);

/// The keys of one rank that come from the traces.
Json rank_waits_json(const std::optional<Waits>& waits, std::uint32_t rank);

}  // namespace foamscope::analysis::json
