#include "monitor/core/transport_meter.h"

#include <gtest/gtest.h>

#include <map>

namespace foamscope::monitor {
namespace {

using format::Metric;
using format::RecordKind;
using EngineCells = std::map<format::ColumnKey, std::uint64_t>;

constexpr std::uint32_t cma = index_of(transport::EngineKind::cma);

void receive(transport::Moved& moved, std::uint64_t bytes, std::uint64_t helped_bytes) {
    ++moved.messages;
    moved.bytes += bytes;
    moved.helped_bytes += helped_bytes;
}

EngineCells closed(TransportMeter& meter, RecordKind kind) {
    std::vector<format::Cell> cells;
    meter.close_record(kind, cells);
    EngineCells values;
    for (const auto& [key, value] : cells) {
        values[key] += value;
    }
    return values;
}

TEST(TransportMeter, ARecordHasOnlyWhatMovedInIt) {
    transport::Status status;
    receive(status.moved[cma], 7000, 7000);
    TransportMeter meter(status);
    receive(status.moved[cma], 100, 40);
    receive(status.moved[cma], 200, 0);
    receive(status.moved[0], 50, 0);
    EXPECT_EQ(closed(meter, RecordKind::step),
              (EngineCells{{{Metric::engine_messages, 0}, 1},
                           {{Metric::engine_bytes, 0}, 50},
                           {{Metric::engine_messages, cma}, 2},
                           {{Metric::engine_bytes, cma}, 300},
                           {{Metric::engine_helped_bytes, cma}, 40}}));
    EXPECT_TRUE(closed(meter, RecordKind::step).empty());
}

TEST(TransportMeter, WhatAutoSendsAtTheStartIsInNoRecord) {
    transport::Status status;
    TransportMeter meter(status);
    receive(status.moved[cma], 7000, 3000);
    EXPECT_TRUE(closed(meter, RecordKind::startup).empty());
    receive(status.moved[cma], 100, 0);
    EXPECT_EQ(closed(meter, RecordKind::interval).at({Metric::engine_bytes, cma}), 100U);
}

TEST(TransportMeter, TheSettingsAreWrittenOnceAndAgainWhenAnEngineFails) {
    transport::Status status;
    TransportMeter meter(status);
    status.mode = transport::Mode::automatic;
    status.is_measured = true;
    status.min_bytes[cma] = 4096;
    EXPECT_EQ(meter.new_facts(),
              (format::Facts{
                  {"transport", {{"mode", "auto"}, {"measured", "yes"}, {"from.cma", "4096"}}}}));
    EXPECT_TRUE(meter.new_facts().empty());

    status.min_bytes[cma] = transport::never;
    status.shortfall.fill('x');
    const auto entries = meter.new_facts().at(0).entries;
    EXPECT_FALSE(entries.contains("from.cma"));
    EXPECT_EQ(entries.at("shortfall").size(), status.shortfall.size());
}

}  // namespace
}  // namespace foamscope::monitor
