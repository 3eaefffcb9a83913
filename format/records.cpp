#include "format/records.h"

#include <limits>

#include "format/bytes.h"

namespace foamscope::format {
namespace {

constexpr auto any_u32 = std::numeric_limits<std::uint32_t>::max();

void put_tables(std::string& out, const Tables& tables) {
    put_varint(out, tables.scopes.size());
    for (const auto& scope : tables.scopes) {
        put_varint(out, scope.parent);
        put_varint(out, static_cast<std::uint32_t>(scope.kind));
        put_string(out, scope.name);
    }
    put_varint(out, tables.equations.size());
    for (const auto& equation : tables.equations) {
        put_string(out, equation.region);
        put_string(out, equation.field);
        put_string(out, equation.solver);
    }
    put_varint(out, tables.calls.size());
    for (const auto& call : tables.calls) {
        put_string(out, call);
    }
}

void read_scopes(ByteReader& in, std::vector<Scope>& scopes) {
    scopes.resize(in.length(max_table_size, "the number of scopes"));
    std::vector<std::uint32_t> depths(scopes.size());
    for (std::uint32_t index = 0; index < scopes.size(); ++index) {
        auto& scope = scopes[index];
        scope.parent = in.varint_up_to(index == 0 ? 0 : index - 1, "a scope's parent");
        scope.kind = static_cast<ScopeKind>(in.varint_up_to(any_u32, "a scope's kind"));
        scope.name = in.text();
        depths[index] = index == 0 ? 0 : depths[scope.parent] + 1;
        if (depths[index] > max_scope_depth) {
            throw Malformed("scopes are nested more than 64 deep");
        }
    }
}

void read_tables(ByteReader& in, Tables& tables) {
    read_scopes(in, tables.scopes);
    tables.equations.resize(in.length(max_table_size, "the number of equations"));
    for (auto& equation : tables.equations) {
        equation.region = in.text();
        equation.field = in.text();
        equation.solver = in.text();
    }
    tables.calls.resize(in.length(max_table_size, "the number of calls"));
    for (auto& call : tables.calls) {
        call = in.text();
    }
}

bool has_subject(const Tables& tables, const ColumnKey& key) {
    switch (subject_of(key.metric)) {
    case Subject::record:
        return key.subject == 0;
    case Subject::scope:
        return key.subject < tables.scopes.size();
    case Subject::equation:
        return key.subject < tables.equations.size();
    case Subject::call:
        return key.subject < tables.calls.size();
    default:
        return true;
    }
}

ColumnKey read_key(ByteReader& in, const Tables& tables) {
    const ColumnKey key{static_cast<Metric>(in.varint_up_to(any_u32, "a metric")),
                        in.varint_up_to(any_u32, "a subject"),
                        in.varint_up_to(any_u32, "a bucket")};
    if (!has_subject(tables, key) ||
        (key.metric == Metric::call_sizes && key.bucket >= size_buckets)) {
        throw Malformed("a column refers to nothing");
    }
    return key;
}

}  // namespace

std::string encode_records(const Records& records) {
    std::string out;
    put_varint(out, records.first);
    put_varint(out, records.count);
    put_tables(out, records.tables);
    put_varint(out, records.columns.size());
    for (const auto& [key, values] : records.columns) {
        put_varint(out, static_cast<std::uint32_t>(key.metric));
        put_varint(out, key.subject);
        put_varint(out, key.bucket);
        std::uint64_t previous = 0;
        for (const auto value : values) {
            put_varint(out, zigzag(value - previous));
            previous = value;
        }
    }
    return out;
}

Records decode_records(std::string_view content) {
    Records records;
    decode_records(content, records);
    return records;
}

void decode_records(std::string_view content, Records& records, Parts parts) {
    ByteReader in(content);
    records.first = in.varint();
    records.count = in.length(max_values, "the number of records");
    if (records.count == 0 || records.first + records.count < records.first) {
        throw Malformed("the record numbers are out of range");
    }
    read_tables(in, records.tables);
    auto& columns = records.columns;
    columns.resize(
        parts == Parts::all ? in.length(max_values / records.count, "the number of columns") : 0);
    for (std::size_t index = 0; index < columns.size(); ++index) {
        auto& [key, values] = columns[index];
        key = read_key(in, records.tables);
        if (index > 0 && key <= columns[index - 1].key) {
            throw Malformed("columns are out of order");
        }
        values.resize(records.count);
        in.differences(values);
    }
}

}  // namespace foamscope::format
