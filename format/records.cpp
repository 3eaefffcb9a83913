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

std::vector<Scope> read_scopes(ByteReader& in) {
    std::vector<Scope> scopes(in.length(max_table_size, "the number of scopes"));
    std::vector<std::uint32_t> depths(scopes.size());
    for (std::uint32_t index = 0; index < scopes.size(); ++index) {
        auto& scope = scopes[index];
        scope.parent = in.varint_up_to(index == 0 ? 0 : index - 1, "a scope's parent");
        scope.kind = static_cast<ScopeKind>(in.varint_up_to(any_u32, "a scope's kind"));
        scope.name = in.string();
        depths[index] = index == 0 ? 0 : depths[scope.parent] + 1;
        if (depths[index] > max_scope_depth) {
            throw Malformed("scopes are nested more than 64 deep");
        }
    }
    return scopes;
}

Tables read_tables(ByteReader& in) {
    Tables tables;
    tables.scopes = read_scopes(in);
    tables.equations.resize(in.length(max_table_size, "the number of equations"));
    for (auto& equation : tables.equations) {
        equation = {in.string(), in.string(), in.string()};
    }
    tables.calls.resize(in.length(max_table_size, "the number of calls"));
    for (auto& call : tables.calls) {
        call = in.string();
    }
    return tables;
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
    ByteReader in(content);
    Records records;
    records.first = in.varint();
    records.count = in.length(max_values, "the number of records");
    if (records.count == 0 || records.first + records.count < records.first) {
        throw Malformed("the record numbers are out of range");
    }
    records.tables = read_tables(in);
    const auto columns = in.length(max_values / records.count, "the number of columns");
    for (std::uint32_t index = 0; index < columns; ++index) {
        Column column{read_key(in, records.tables), std::vector<std::uint64_t>(records.count)};
        if (index > 0 && column.key <= records.columns.back().key) {
            throw Malformed("columns are out of order");
        }
        std::uint64_t previous = 0;
        for (auto& value : column.values) {
            value = previous += unzigzag(in.varint());
        }
        records.columns.push_back(std::move(column));
    }
    return records;
}

}  // namespace foamscope::format
