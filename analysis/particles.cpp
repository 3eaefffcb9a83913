#include "analysis/particles.h"

#include <algorithm>

#include "format/scope_names.h"

namespace foamscope::analysis {
namespace {

// For each scope, the part that its own time belongs to; null outside the clouds.
std::vector<CloudPart*> cloud_parts_of(const Profile& profile, Clouds& clouds) {
    std::vector<CloudPart*> parts;
    for (const auto& sums : profile.scopes) {
        auto* part = parts.empty() ? nullptr : parts[sums.scope.parent];
        if (sums.scope.kind == format::ScopeKind::cloud) {
            const auto& name = sums.scope.name;
            part = name == format::scope_name::tracking          ? &clouds.tracking
                   : name == format::scope_name::parcel_transfer ? &clouds.transfer
                                                                 : &clouds.rest;
        }
        parts.push_back(part);
    }
    return parts;
}

}  // namespace

std::optional<Clouds> clouds_of(const Profile& profile, const std::optional<Waits>& waits) {
    Clouds clouds;
    const auto parts = cloud_parts_of(profile, clouds);
    const auto ranks = static_cast<double>(profile.ranks.size());
    for (const auto& [number, rank] : profile.ranks) {
        double tracking_s = 0;
        for (std::size_t scope = 0; scope < std::min(parts.size(), rank.scopes.size()); ++scope) {
            if (parts[scope] != nullptr) {
                parts[scope]->time += rank.scopes[scope] / ranks;
                tracking_s += parts[scope] == &clouds.tracking ? rank.scopes[scope].total_s() : 0;
            }
        }
        if (tracking_s > clouds.longest_tracking_s) {
            clouds.longest_tracking_s = tracking_s;
            clouds.busiest_rank = number;
        }
    }
    if (clouds.longest_tracking_s <= 0) {
        return std::nullopt;
    }
    if (!waits) {
        return clouds;
    }
    for (auto* part : {&clouds.tracking, &clouds.transfer, &clouds.rest}) {
        double wait_s = 0;
        for (std::size_t scope = 0; scope < std::min(parts.size(), waits->scopes.size()); ++scope) {
            wait_s += parts[scope] == part ? waits->scopes[scope].wait_s / ranks : 0;
        }
        part->wait_s = std::min(wait_s, part->time.mpi_s);
    }
    return clouds;
}

std::vector<PackingPart> packing_of(const Profile& profile) {
    std::vector<PackingPart> parts;
    for (const auto& [name, sums] : profile.calls) {
        if (is_packing_call(name)) {
            parts.push_back({name, sums.calls, sums.bytes, sums.time_s});
        }
    }
    for (const auto name :
         {format::scope_name::particle_packing, format::scope_name::particle_unpacking}) {
        PackingPart part{std::string(name), 0, std::nullopt, 0};
        for (const auto& sums : profile.scopes) {
            if (sums.scope.kind == format::ScopeKind::user && sums.scope.name == name) {
                part.calls += sums.entries;
                part.time_s += sums.self.compute_s;
            }
        }
        if (part.time_s > 0) {
            parts.push_back(std::move(part));
        }
    }
    return parts;
}

double mean_packing_s(const Profile& profile) {
    double time_s = 0;
    for (const auto& part : packing_of(profile)) {
        time_s += part.time_s;
    }
    return time_s / static_cast<double>(std::max<std::size_t>(profile.ranks.size(), 1));
}

}  // namespace foamscope::analysis
