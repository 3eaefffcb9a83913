#include "analysis/calibration.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "analysis/render/words.h"
#include "mapping/read/file.h"

namespace foamscope::analysis {
namespace {

using MachineJson = nlohmann::ordered_json;

constexpr int machine_schema = 1;
constexpr double most_ranks = 1U << 20U;

// One object of the file, and its place there for messages.
struct MachineObject {
    const nlohmann::json& json;
    std::string place;

    [[noreturn]] void fail(const std::string& key, const std::string& expected) const {
        throw std::runtime_error(fmt::format("{}{} must be {}", place, key, expected));
    }

    [[nodiscard]] bool has(const std::string& key) const {
        return json.contains(key) && !json[key].is_null();
    }

    [[nodiscard]] double number(const std::string& key, double least, double most) const {
        const double value = has(key) && json[key].is_number() ? json[key].get<double>() : -1;
        if (value < least || value > most) {
            fail(key, fmt::format("a number from {:.7g} to {:.7g}", least, most));
        }
        return value;
    }

    [[nodiscard]] std::uint32_t whole(const std::string& key) const {
        const double value = number(key, 1, most_ranks);
        if (value != std::floor(value)) {
            fail(key, "a whole number");
        }
        return static_cast<std::uint32_t>(value);
    }

    [[nodiscard]] std::string text(const std::string& key) const {
        if (has(key) && !json[key].is_string()) {
            fail(key, "text");
        }
        return has(key) ? json[key].get<std::string>() : "";
    }

    [[nodiscard]] std::vector<MachineObject> list(const std::string& key) const {
        if (has(key) && !json[key].is_array()) {
            fail(key, "a list");
        }
        std::vector<MachineObject> items;
        for (std::size_t index = 0; has(key) && index < json[key].size(); ++index) {
            items.push_back({json[key][index], fmt::format("{}{}[{}].", place, key, index)});
        }
        return items;
    }
};

void read_rates(const MachineObject& file, Calibration& machine) {
    for (const auto& item : file.list("memory")) {
        machine.memory.push_back({item.whole("ranks"), item.number("bytes_per_s", 1e6, 1e15)});
    }
    std::ranges::sort(machine.memory, {}, &MemoryRate::ranks);
    if (machine.memory.empty() ||
        std::ranges::adjacent_find(machine.memory, {}, &MemoryRate::ranks) !=
            machine.memory.end()) {
        file.fail("memory", "a list of at least one rate, with no count of ranks twice");
    }
    for (const auto& item : file.list("links")) {
        machine.links.push_back({item.text("level"), item.whole("hosts"),
                                 item.number("latency_s", 1e-10, 10),
                                 item.number("bytes_per_s", 1e3, 1e15)});
    }
    std::ranges::stable_sort(machine.links, {}, &Link::hosts);
}

std::string rate_text(double bytes_per_s) {
    return bytes_per_s < 1e9 ? fmt::format("{:.1f} MB/s", bytes_per_s / 1e6)
                             : fmt::format("{:.1f} GB/s", bytes_per_s / 1e9);
}

}  // namespace

double Calibration::bandwidth(double ranks) const {
    MemoryRate below{0, 0};
    for (const auto& rate : memory) {
        if (ranks <= rate.ranks) {
            return std::lerp(below.bytes_per_s, rate.bytes_per_s,
                             (ranks - below.ranks) / (rate.ranks - below.ranks));
        }
        below = rate;
    }
    return below.bytes_per_s;
}

std::optional<Link> Calibration::link_for(std::uint32_t hosts) const {
    std::optional<Link> found;
    for (const auto& link : links) {
        const bool is_enough = hosts > 1 && found && found->hosts >= hosts;
        if ((link.hosts > 1) == (hosts > 1) && !is_enough) {
            found = link;
        }
    }
    return found;
}

std::string render_calibration(const Calibration& calibration) {
    MachineJson file{{"schema", machine_schema},
                     {"kind", "machine"},
                     {"host", calibration.host},
                     {"cpu_model", nullptr},
                     {"cores", calibration.cores},
                     {"cache_bytes", nullptr},
                     {"ranks_per_host", calibration.ranks_per_host},
                     {"oversubscribed", calibration.is_oversubscribed},
                     {"memory", MachineJson::array()},
                     {"links", MachineJson::array()},
                     {"notes", calibration.notes}};
    if (!calibration.cpu_model.empty()) {
        file["cpu_model"] = calibration.cpu_model;
    }
    if (calibration.cache_bytes) {
        file["cache_bytes"] = *calibration.cache_bytes;
    }
    for (const auto& rate : calibration.memory) {
        file["memory"].push_back({{"ranks", rate.ranks}, {"bytes_per_s", rate.bytes_per_s}});
    }
    for (const auto& link : calibration.links) {
        file["links"].push_back({{"level", link.level},
                                 {"hosts", link.hosts},
                                 {"latency_s", link.latency_s},
                                 {"bytes_per_s", link.bytes_per_s}});
    }
    return file.dump(2, ' ', false, MachineJson::error_handler_t::replace) + '\n';
}

document::Document describe_calibration(const Calibration& calibration) {
    using namespace document;
    Document page{"Machine " + calibration.host, {}};
    page.parts.emplace_back(Paragraph{
        fmt::format("{}, {}, {} of outermost cache.",
                    calibration.cpu_model.empty() ? "An unknown processor" : calibration.cpu_model,
                    counted(calibration.cores, "core"), byte_size(calibration.cache_bytes))});
    Table memory{"rrr", {"Ranks per host", "Together", "Each"}};
    for (const auto& rate : calibration.memory) {
        memory.rows.push_back({count(rate.ranks), rate_text(rate.bytes_per_s),
                               rate_text(rate.bytes_per_s / rate.ranks)});
    }
    page.parts.insert(page.parts.end(), {Heading{"Memory bandwidth"}, memory});
    Table links{"lrrr", {"Level", "Hosts", "Latency, us", "Bandwidth"}};
    for (const auto& link : calibration.links) {
        links.rows.push_back({link.level, count(link.hosts),
                              fmt::format("{:.2f}", link.latency_s * 1e6),
                              rate_text(link.bytes_per_s)});
    }
    if (!links.rows.empty()) {
        page.parts.insert(page.parts.end(), {Heading{"Links"}, links});
    }
    for (const auto& note : calibration.notes) {
        page.parts.emplace_back(Paragraph{note, Tone::warning});
    }
    return page;
}

Calibration parse_calibration(const std::string& text, const std::string& origin) {
    nlohmann::json json;
    try {
        json = nlohmann::json::parse(text, nullptr, true, true);
    } catch (const MachineJson::exception& error) {
        const std::string_view words = error.what();
        throw std::runtime_error(
            fmt::format("{}: not JSON:{:.200}", origin, words.substr(words.find(']') + 1)));
    }
    const MachineObject file{json, origin + ": "};
    if (!file.has("kind") || json["kind"] != "machine") {
        throw std::runtime_error(origin + ": not a machine file; foamscope calibrate makes one");
    }
    if (file.whole("schema") > machine_schema) {
        throw std::runtime_error(origin + ": written by a newer foamscope");
    }
    Calibration machine;
    machine.origin = origin;
    machine.host = file.text("host");
    machine.cpu_model = file.text("cpu_model");
    machine.cores = file.whole("cores");
    if (file.has("cache_bytes")) {
        machine.cache_bytes = static_cast<std::uint64_t>(file.number("cache_bytes", 1024, 1e12));
    }
    machine.ranks_per_host = file.whole("ranks_per_host");
    if (file.has("oversubscribed") && !json["oversubscribed"].is_boolean()) {
        file.fail("oversubscribed", "true or false");
    }
    machine.is_oversubscribed = file.has("oversubscribed") && json["oversubscribed"].get<bool>();
    read_rates(file, machine);
    for (const auto& note : file.list("notes")) {
        if (note.json.is_string()) {
            machine.notes.push_back(note.json.get<std::string>());
        }
    }
    return machine;
}

Calibration read_calibration(const std::filesystem::path& file) {
    // Parsed, JSON can take thirty times its size.
    constexpr std::size_t max_bytes = std::size_t{1} << 20U;
    return parse_calibration(mapping::text_of(mapping::read_bytes(file, max_bytes), file.string()),
                             file.string());
}

std::optional<std::string> processor_mismatch(const Calibration& calibration,
                                              const Profile& profile) {
    for (const auto& [name, facts] : profile.hosts) {
        const auto model = fact(facts, "cpu_model").value_or(calibration.cpu_model);
        const auto cores = number_fact(facts, "cores").value_or(calibration.cores);
        if ((model != calibration.cpu_model && !calibration.cpu_model.empty()) ||
            cores != calibration.cores) {
            return fmt::format("{} is of another processor ({}, {}) than host {} ({}, {}).",
                               calibration.origin, calibration.cpu_model,
                               counted(calibration.cores, "core"), name, model,
                               counted(cores, "core"));
        }
    }
    return std::nullopt;
}

std::optional<std::uint64_t> cache_bytes_in(std::string_view topology_xml) {
    constexpr std::string_view size = "cache_size=\"";
    for (const auto* type : {"type=\"L3Cache\"", "type=\"L2Cache\""}) {
        std::uint64_t sum = 0;
        for (auto at = topology_xml.find(type); at != std::string_view::npos;
             at = topology_xml.find(type, at + 1)) {
            auto tag = topology_xml.substr(at, 1024);
            tag = tag.substr(0, tag.find('>'));
            std::uint32_t bytes = 0;
            if (const auto value = tag.find(size); value != std::string_view::npos) {
                std::from_chars(tag.data() + value + size.size(), tag.data() + tag.size(), bytes);
            }
            sum += bytes;
        }
        if (sum >= 1024) {
            return sum;
        }
    }
    return std::nullopt;
}

}  // namespace foamscope::analysis
