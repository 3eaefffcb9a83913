// The `subdomain` sections of a capture's facts.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "analysis/view/run.h"
#include "format/facts.h"

namespace foamscope::analysis::view {

class GeometryBuilder {
public:
    /// Of regions x ranks. Further regions are left out.
    static constexpr std::size_t max_subdomains = std::size_t{1} << 20U;

    /// A section that lacks a number, or has one that is not finite, is ignored.
    void add(std::uint32_t rank, const format::Entries& section);

    [[nodiscard]] Regions regions(std::uint32_t rank_count) const;
    [[nodiscard]] std::size_t region_count() const { return regions_.size(); }

private:
    std::map<std::string, std::map<std::uint32_t, Subdomain>> regions_;
};

}  // namespace foamscope::analysis::view
