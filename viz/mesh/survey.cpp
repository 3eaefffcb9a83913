#include "viz/mesh/survey.h"

#include <fmt/core.h>
#include <vtkMultiBlockDataSet.h>
#include <vtkOpenFOAMReader.h>

#include <algorithm>
#include <iterator>
#include <set>

namespace foamscope::mesh {
namespace {

using Kind = BlockName::Kind;

// The reader reads a mesh again when it is modified, when the time leads to another polyMesh
// folder, and without "Cache mesh" at every update. This tells of the first and the last.
std::uint64_t stamp_of(vtkOpenFOAMReader& reader) {
    return reader.GetCacheMesh() != 0 ? reader.GetMTime() : reader.GetOutput()->GetUpdateTime();
}

}  // namespace

Survey::Survey(vtkOpenFOAMReader& reader, const analysis::view::Run* run, const Recorded& recorded)
    : stamp_(stamp_of(reader)) {
    std::vector<Shape> shapes;
    processes_.together([&] {
        // The reader deals the processors out in turn, and keeps a reconstructed mesh on the root.
        auto opened = opened_by(reader);
        const auto stride = opened.is_decomposed ? processes_.count() : 1;
        if (processes_.index() < stride) {
            sources_ = std::make_unique<Sources>(std::move(opened), recorded);
            shapes = measure(*sources_, static_cast<std::uint32_t>(processes_.index()),
                             static_cast<std::uint32_t>(stride));
        }
    });
    const auto all_shapes = processes_.gather(shapes);
    processes_.on_root([&] { match_ = match(*run, *sources_, all_shapes); });
    processes_.share(match_.regions);

    processes_.together([&] {
        for (std::size_t index = 0; sources_ && index < sources_->regions.size(); ++index) {
            const auto& region = sources_->regions[index];
            if (std::ranges::count(match_.regions, region.name) > 0) {
                std::vector<Shape> own;
                std::ranges::copy_if(shapes, std::back_inserter(own),
                                     [&](const Shape& shape) { return shape.region == index; });
                regions_.try_emplace(region.name, *sources_, region, std::move(own));
            }
        }
        for (const auto& [name, data] : blocks_of(reader)) {
            if (regions_.contains(name.region) && name.kind != Kind::cloud &&
                name.kind != Kind::other) {
                ranks_[name] = std::make_shared<Labels>(
                    regions_.at(name.region).of_mesh(name, cells_of(*data)));
            }
        }
    });
}

bool Survey::holds(vtkOpenFOAMReader& reader) const {
    bool has_changed = stamp_ != stamp_of(reader);
    processes_.together([&] {
        if (!has_changed && sources_ && reader.GetTimeValue() != sources_->opened.time) {
            has_changed =
                Sources(opened_by(reader), sources_->recorded).regions != sources_->regions;
        }
    });
    return !processes_.any(has_changed);
}

void Survey::follow_clouds(vtkOpenFOAMReader& reader) {
    processes_.together([&] {
        const auto opened = opened_by(reader);
        const auto time = std::ranges::find(opened.times, opened.time, &Instance::time);
        if (cloud_time_ == opened.time) {
            return;
        }
        cloud_time_.reset();
        for (const auto& [name, data] : blocks_of(reader)) {
            if (regions_.contains(name.region) && name.kind == Kind::cloud) {
                ranks_[name] = std::make_shared<Labels>(
                    regions_.at(name.region)
                        .of_cloud(name, cells_of(*data),
                                  time == opened.times.end() ? Instance() : *time));
            }
        }
        cloud_time_ = opened.time;
    });
}

std::shared_ptr<const Labels> Survey::ranks_of(const BlockName& block) const {
    const auto found = ranks_.find(block);
    return found == ranks_.end() ? nullptr : found->second;
}

std::vector<std::string> Survey::notes(vtkOpenFOAMReader& reader) const {
    std::set<std::string> notes(match_.notes.begin(), match_.notes.end());
    if (match_.has_changed) {
        notes.insert(fmt::format(
            "The mesh changed during the run. Each cell has the rank that held it at time {:g}.",
            reader.GetTimeValue()));
    }
    for (const auto& [name, data] : blocks_of(reader)) {
        if (!regions_.contains(name.region)) {
            notes.insert(fmt::format("The run did not solve the region {}, so it is not painted.",
                                     name.region.empty() ? "defaultRegion" : name.region));
        } else if (name.kind == Kind::other) {
            notes.emplace("Face zones and point zones can lie between ranks, and are not painted.");
        }
    }
    return {notes.begin(), notes.end()};
}

}  // namespace foamscope::mesh
