#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>
#include <limits>

#include "format/bytes.h"
#include "format/events.h"
#include "format/facts.h"
#include "format/records_builder.h"

namespace foamscope::format {
namespace {

TEST(Varint, MatchesTheWorkedExampleInTheDocs) {
    std::string out;
    put_varint(out, 300);
    EXPECT_EQ(out, "\xAC\x02");
    EXPECT_EQ(zigzag(0 - std::uint64_t{1}), 1U);
    EXPECT_EQ(zigzag(1), 2U);
}

RC_GTEST_PROP(Varint, RoundTrips, (const std::vector<std::uint64_t>& values)) {
    std::string out;
    for (const auto value : values) {
        put_varint(out, zigzag(value));
    }
    ByteReader in(out);
    for (const auto value : values) {
        RC_ASSERT(unzigzag(in.varint()) == value);
    }
    RC_ASSERT_THROWS_AS(in.varint(), Malformed);
}

// Any mix of lengths, with and without bytes behind it, as the reader takes several at once.
RC_GTEST_PROP(Varint, ColumnsReadAsTheyDoOneByOne, (const std::string& behind)) {
    const auto most_bits = *rc::gen::element(7U, 14U, 28U, 64U);
    const auto folded = *rc::gen::container<std::vector<std::uint64_t>>(rc::gen::exec([&] {
        const auto bits = *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(1U, most_bits + 1));
        return *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>()) >>
               (64 - bits);
    }));
    std::string out;
    std::vector<std::uint64_t> expected;
    for (const auto number : folded) {
        put_varint(out, number);
        expected.push_back((expected.empty() ? 0 : expected.back()) + unzigzag(number));
    }
    std::vector<std::uint64_t> values(expected.size());
    if (!out.empty()) {
        RC_ASSERT_THROWS_AS(ByteReader({out.data(), out.size() - 1}).differences(values),
                            Malformed);
    }
    put_string(out, behind);
    ByteReader in(out);
    in.differences(values);
    RC_ASSERT(values == expected);
    RC_ASSERT(in.string() == behind);
}

TEST(Varint, RejectsMoreThan64Bits) {
    const auto nine = std::string(9, '\xFF');
    EXPECT_EQ(ByteReader(nine + '\x01').varint(), std::numeric_limits<std::uint64_t>::max());
    EXPECT_THROW(ByteReader(nine + '\x02').varint(), Malformed);
}

RC_GTEST_PROP(Facts, RoundTrip, (const std::vector<std::pair<std::string, Entries>>& sections)) {
    Facts facts;
    for (const auto& [name, entries] : sections) {
        facts.push_back({name, entries});
    }
    RC_ASSERT(decode_facts(encode_facts(facts)) == facts);
}

using SparseRecord = std::map<std::uint8_t, std::uint64_t>;

Records build(const std::vector<SparseRecord>& rows) {
    RecordsBuilder builder;
    for (const auto& row : rows) {
        std::vector<Cell> cells;
        cells.reserve(row.size());
        for (const auto& [peer, value] : row) {
            cells.push_back({{Metric::peer_bytes, peer}, value});
        }
        builder.add(cells);
    }
    return builder.take();
}

RC_GTEST_PROP(Records, KeepEveryCellAndAddOnlyZeros, (const std::vector<SparseRecord>& rows)) {
    RC_PRE(!rows.empty());
    RC_PRE(!rows[0].empty());
    const auto records = decode_records(encode_records(build(rows)));
    RC_ASSERT(records.count == rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
        auto left = rows[row];
        for (const auto& [key, values] : records.columns) {
            const auto peer = static_cast<std::uint8_t>(key.subject);
            RC_ASSERT(values[row] == left[peer]);
            left.erase(peer);
        }
        RC_ASSERT(left.empty());
    }
}

Records sample() {
    return {7,
            2,
            {{{0, ScopeKind::other, "run"}, {0, ScopeKind::equation, "p"}},
             {{"solid", "h", "DICPCG"}},
             {"MPI_Send"}},
            {{{Metric::wall_ns}, {900, 800}},
             {{Metric::scope_mpi_ns, 1}, {0, 5}},
             {{Metric::call_sizes, 0, 4}, {3, 3}}}};
}

TEST(Records, RoundTripWithTablesAndFailWhenCutAnywhere) {
    const auto content = encode_records(sample());
    EXPECT_EQ(decode_records(content), sample());
    for (std::size_t size = 0; size < content.size(); ++size) {
        EXPECT_THROW(decode_records(content.substr(0, size)), Malformed) << size;
    }
}

TEST(Records, LeaveNothingOfTheBlockWhoseMemoryTheyReuse) {
    auto records = sample();
    const auto other = build({{{1, 2}}, {}, {{3, 4}}});
    decode_records(encode_records(other), records);
    EXPECT_EQ(records, other);
    decode_records(encode_records(sample()), records, Parts::without_columns);
    EXPECT_EQ(records, (Records{7, 2, sample().tables, {}}));
}

TEST(Records, RejectWhatWouldLeadOutOfBounds) {
    const std::vector<void (*)(Records&)> faults{
        [](Records& r) { r.tables.scopes[1].parent = 1; },
        [](Records& r) { r.columns[1].key.subject = 2; },
        [](Records& r) { r.columns[2].key.subject = 1; },
        [](Records& r) { r.columns[2].key.bucket = size_buckets; },
        [](Records& r) { std::swap(r.columns[0], r.columns[1]); },
        [](Records& r) { r.first = std::numeric_limits<std::uint64_t>::max(); },
        [](Records& r) { r.count = max_values + 1; },
        [](Records& r) {
            for (std::uint32_t parent = 1; parent <= max_scope_depth; ++parent) {
                r.tables.scopes.push_back({parent, ScopeKind::other, "deeper"});
            }
        },
    };
    for (std::size_t index = 0; index < faults.size(); ++index) {
        auto records = sample();
        faults[index](records);
        EXPECT_THROW(decode_records(encode_records(records)), Malformed) << index;
    }
}

TEST(Records, KeepAnUnknownMetricAndIgnoreTrailingBytes) {
    auto records = sample();
    records.columns.push_back({{static_cast<Metric>(5000), 99, 99}, {1, 2}});
    EXPECT_EQ(decode_records(encode_records(records) + "later"), records);
}

TEST(RecordsBuilder, NumbersItsBlocksAndNeverExceedsTheLimit) {
    std::vector<Cell> cells;
    cells.reserve(max_values + 10);
    for (std::uint32_t peer = 0; peer < max_values + 10; ++peer) {
        cells.push_back({{Metric::peer_bytes, peer}, 1});
    }
    RecordsBuilder builder;
    builder.add(cells);
    EXPECT_EQ(decode_records(encode_records(builder.take())).columns.size(), max_values);
    builder.add(std::span(cells).first(1));
    EXPECT_EQ(builder.take().first, 1U);
}

template <typename T>
T any() {
    return *rc::gen::arbitrary<T>();
}

std::uint32_t below(std::size_t end) {
    return *rc::gen::inRange(0U, static_cast<std::uint32_t>(end));
}

Events any_events() {
    std::uint64_t now = any<std::uint64_t>() >> 5U;
    Events events;
    events.begin_ns = now;
    events.scope = below(max_table_size);
    events.calls = *rc::gen::nonEmpty<std::vector<std::string>>();
    events.channels.resize(1 + below(8));
    for (auto& channel : events.channels) {
        channel = {static_cast<Role>(below(9)), any<std::uint32_t>(), any<std::uint32_t>(),
                   any<std::uint32_t>()};
    }
    events.events.resize(below(30));
    for (auto& event : events.events) {
        event.is_call = any<bool>();
        event.begin_ns = now += any<std::uint32_t>();
        event.end_ns = now += event.is_call ? any<std::uint32_t>() : 0;
        event.subject = below(event.is_call ? events.calls.size() : max_table_size);
        event.operations = event.is_call ? below(5) : 0;
        events.operations.resize(events.operations.size() + event.operations);
    }
    for (auto& operation : events.operations) {
        operation = {below(events.channels.size()), any<std::uint32_t>(), any<std::uint64_t>(),
                     any<bool>(), any<bool>()};
    }
    events.end_ns = now + any<std::uint32_t>();
    return events;
}

RC_GTEST_PROP(Events, RoundTripAndFailWhenCut, ()) {
    const auto events = any_events();
    const auto content = encode_events(events);
    RC_ASSERT(decode_events(content) == events);
    RC_ASSERT_THROWS_AS(decode_events(content.substr(0, below(content.size()))), Malformed);
}

TEST(Events, RejectWhatWouldLeadOutOfBounds) {
    const Events good{10, 40, 0, {"MPI_Send"}, {{}}, {{20, 30, true, 0, 1}}, {{}}};
    EXPECT_EQ(decode_events(encode_events(good)), good);
    const std::vector<void (*)(Events&)> faults{
        [](Events& e) { e.scope = max_table_size; },
        [](Events& e) { e.events[0].subject = 1; },
        [](Events& e) { e.events[0].operations = max_events + 1; },
        [](Events& e) { e.events[0].end_ns = 19; },
        [](Events& e) { e.end_ns = std::uint64_t{1} << 60U; },
    };
    for (std::size_t index = 0; index < faults.size(); ++index) {
        auto events = good;
        faults[index](events);
        EXPECT_THROW(decode_events(encode_events(events)), Malformed) << index;
    }
}

RC_GTEST_PROP(Events, LabelsRoundTripAndFailWhenCut, (std::uint32_t quiet)) {
    const EventsLabel label{quiet + (any<std::uint64_t>() >> 5U),
                            any<std::uint32_t>(),
                            below(max_events + 1),
                            quiet,
                            any<bool>(),
                            any<bool>(),
                            any<bool>()};
    const auto bytes = encode_label(label);
    RC_ASSERT(decode_label(bytes) == label);
    RC_ASSERT_THROWS_AS(decode_label(bytes.substr(0, below(bytes.size()))), Malformed);
}

RC_GTEST_PROP(Residual, KeepsSixDigits, (double residual)) {
    RC_ASSERT(std::abs(unpack_residual(pack_residual(residual)) - residual) <=
              1e-6 * std::abs(residual));
}

}  // namespace
}  // namespace foamscope::format
