#include "analysis/view/geometry.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "analysis/profile.h"
#include "analysis/render/words.h"

namespace foamscope::analysis::view {
namespace {

// Viewers draw in single precision, and square distances.
constexpr double farthest = 1e18;
// A region is a directory.
constexpr std::size_t longest_name = 255;

std::optional<Point> point_fact(const format::Entries& section, const std::string& key) {
    const auto text = fact(section, key).value_or("");
    const char* next = text.data();
    const char* const end = next + text.size();
    Point point{};
    for (auto& coordinate : point) {
        next = std::find_if(next, end, [](char letter) { return letter != ' '; });
        const auto [after, error] = std::from_chars(next, end, coordinate);
        if (error != std::errc() || !(std::abs(coordinate) < farthest)) {
            return std::nullopt;
        }
        next = after;
    }
    return point;
}

}  // namespace

void GeometryBuilder::add(std::uint32_t rank, const format::Entries& section) {
    const auto cells = number_fact(section, "cells");
    const auto centre = point_fact(section, "centre");
    if (!cells || (*cells > 0 && !centre)) {
        return;
    }
    const auto middle = centre.value_or(Point{});
    regions_[printable(fact(section, "region").value_or("").substr(0, longest_name))][rank] = {
        *cells,
        middle,
        {point_fact(section, "min").value_or(middle), point_fact(section, "max").value_or(middle)}};
}

Regions GeometryBuilder::regions(std::uint32_t rank_count) const {
    Regions regions;
    for (const auto& [name, subdomains] : regions_) {
        if ((regions.size() + 1) * rank_count > max_subdomains) {
            break;
        }
        auto& by_rank = regions[name];
        by_rank.resize(rank_count);
        for (const auto& [rank, subdomain] : subdomains) {
            by_rank.at(rank) = subdomain;
        }
    }
    return regions;
}

}  // namespace foamscope::analysis::view
