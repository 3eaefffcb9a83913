#include "monitor/core/transport_meter.h"

#include <algorithm>
#include <string>
#include <utility>

namespace foamscope::monitor {

static_assert(std::ranges::equal(transport::all_engines, format::engine_names, {},
                                 [](auto engine) { return name_of(engine); }));

TransportMeter::TransportMeter(const transport::Status& status)
    : status_(status), counts_(read_counts()) {}

transport::ByEngine<TransportMeter::Counts> TransportMeter::read_counts() const {
    transport::ByEngine<Counts> counts;
    std::ranges::transform(status_.moved, counts.begin(), [](const transport::Moved& moved) {
        return Counts{moved.messages, moved.bytes, moved.helped_bytes};
    });
    return counts;
}

void TransportMeter::close_record(format::RecordKind kind, std::vector<format::Cell>& cells) {
    const auto before = std::exchange(counts_, read_counts());
    if (kind == format::RecordKind::startup) {
        return;
    }
    for (std::uint32_t engine = 0; engine < counts_.size(); ++engine) {
        const auto put = [&](format::Metric metric, std::uint64_t Counts::*count) {
            if (counts_[engine].*count > before[engine].*count) {
                cells.push_back({{metric, engine}, counts_[engine].*count - before[engine].*count});
            }
        };
        put(format::Metric::engine_messages, &Counts::messages);
        put(format::Metric::engine_bytes, &Counts::bytes);
        put(format::Metric::engine_helped_bytes, &Counts::helped_bytes);
    }
}

format::Facts TransportMeter::new_facts() {
    transport::ByEngine<std::uint64_t> sizes{};
    std::ranges::copy(status_.min_bytes, sizes.begin());
    if (std::exchange(described_sizes_, sizes) == sizes) {
        return {};
    }
    format::Entries entries{{"mode", std::string(name_of(status_.mode))},
                            {"measured", status_.is_measured ? "yes" : "no"}};
    for (std::size_t engine = 0; engine < sizes.size(); ++engine) {
        if (sizes[engine] != transport::never) {
            entries["from." + std::string(format::engine_names[engine])] =
                std::to_string(sizes[engine]);
        }
    }
    if (const std::uint64_t size = status_.two_copies_from; size != transport::never) {
        entries["two_copies_from"] = std::to_string(size);
    }
    if (const auto& text = status_.shortfall; text[0] != '\0') {
        entries["shortfall"] = std::string(text.begin(), std::ranges::find(text, '\0'));
    }
    return {{"transport", std::move(entries)}};
}

}  // namespace foamscope::monitor
