#include "monitor/core/summary.h"

#include <algorithm>
#include <iomanip>
#include <map>
#include <sstream>

#include "comm/untrapped.h"

namespace foamscope::monitor {
namespace {

std::string percent(double part, double whole) {
    std::ostringstream text;
    text << std::fixed << std::setprecision(1) << (whole > 0 ? 100 * part / whole : 0) << '%';
    return text.str();
}

std::string counted(std::uint64_t count, const std::string& noun) {
    return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

}  // namespace

void Ledger::add(format::RecordKind kind, std::span<const format::Cell> record) {
    using format::Metric;
    if (kind == format::RecordKind::startup) {
        return;
    }
    sums_.steps += kind == format::RecordKind::step ? 1 : 0;
    for (const auto& [key, value] : record) {
        if (key.metric == Metric::wall_ns) {
            sums_.wall_ns += value;
        } else if (key.metric == Metric::scope_mpi_ns) {
            sums_.mpi_ns += value;
        } else if (key.metric == Metric::scope_io_ns) {
            sums_.io_ns += value;
        } else if (key.metric == Metric::equation_ns) {
            equation_ns_.resize(std::max<std::size_t>(equation_ns_.size(), key.subject + 1));
            equation_ns_[key.subject] += value;
        }
    }
}

std::string Ledger::costliest_equation(const format::Tables& tables) const {
    std::map<std::string, std::uint64_t> by_field;
    for (std::size_t index = 0; index < equation_ns_.size(); ++index) {
        by_field[tables.equations[index].field] += equation_ns_[index];
    }
    const auto top = std::max_element(by_field.begin(), by_field.end(),
                                      [](auto& a, auto& b) { return a.second < b.second; });
    if (top == by_field.end()) {
        return "no linear solver ran";
    }
    const Untrapped untrapped;
    return "costliest linear solver: " + top->first + ", " +
           percent(static_cast<double>(top->second), static_cast<double>(sums_.wall_ns)) +
           " of the time";
}

std::string summarise(std::span<const RankSums> ranks, const std::string& costliest_equation,
                      const std::string& where_to_look) {
    const Untrapped untrapped;
    double wall = 0;
    double mpi = 0;
    double io = 0;
    double longest = 0;
    double busiest = 0;
    for (const auto& rank : ranks) {
        wall += static_cast<double>(rank.wall_ns);
        mpi += static_cast<double>(rank.mpi_ns);
        io += static_cast<double>(rank.io_ns);
        longest = std::max(longest, static_cast<double>(rank.wall_ns));
        busiest = std::max(busiest, static_cast<double>(rank.wall_ns - rank.mpi_ns));
    }
    const double mean_busy = (wall - mpi) / static_cast<double>(ranks.size());
    constexpr const char* lead = "foamScope: ";
    std::ostringstream text;
    text << lead << counted(ranks[0].steps, "step") << " on " << counted(ranks.size(), "rank")
         << " took " << std::fixed << std::setprecision(2) << longest * 1e-9 << " s\n"
         << lead << "compute " << percent(wall - mpi - io, wall) << ", communication "
         << percent(mpi, wall) << ", I/O " << percent(io, wall) << '\n'
         << lead << "parallel efficiency " << percent(mean_busy, longest) << " = load balance "
         << percent(mean_busy, busiest) << " x communication efficiency "
         << percent(busiest, longest) << '\n'
         << lead << costliest_equation << '\n'
         << lead << where_to_look << '\n';
    return text.str();
}

}  // namespace foamscope::monitor
