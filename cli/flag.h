// Reads the values of flags. Each function throws std::runtime_error, with the flag and its value.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace foamscope::cli {

struct Flag {
    std::string name;
    std::string value;

    [[noreturn]] void refuse(const std::string& cause) const;

    [[nodiscard]] std::uint64_t whole_number(std::uint64_t least, std::uint64_t most) const;
    /// "8:8:64", "4x4x4" or "4,4", each from 1.
    [[nodiscard]] std::vector<std::uint32_t> sizes() const;
    /// "16", or as Slurm counts each node's CPUs: "16(x2),8".
    [[nodiscard]] std::vector<std::uint32_t> counts() const;
    [[nodiscard]] std::vector<double> distances() const;

    /// "64", "200k" or "2.5M", from 1.
    [[nodiscard]] double count(double most) const;
    /// "5%" or "0.05", from 0.
    [[nodiscard]] double share() const;
    /// "5%" or "150%", as a share. A bare 0.05 could mean 5% or 0.05%, so only 0 may lack the sign.
    [[nodiscard]] double percentage() const;
    /// "90", "90s", "10m" or "1h30m", above 0.
    [[nodiscard]] double seconds() const;

    /// The index of the value among `names`, whatever its case.
    [[nodiscard]] std::size_t choice(const std::vector<std::string>& names) const;

    /// The one of `items` that has the value as its `name`.
    template <typename Item>
    [[nodiscard]] const Item& named(std::span<const Item> items) const {
        std::vector<std::string> names;
        names.reserve(items.size());
        for (const auto& item : items) {
            names.emplace_back(item.name);
        }
        return items[choice(names)];
    }
};

}  // namespace foamscope::cli
