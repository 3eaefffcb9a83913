// Turns what the ranks tell each other into lists of ints, and back. Both ends are the same build.
#pragma once

#include <array>
#include <bit>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "comm/topology/layout.h"

namespace foamscope::topology {

// Each of these names a structure's members once, for both directions.
void members(auto& parcel, Whereabouts& rank) { parcel(rank.host, rank.cpus); }
void members(auto& parcel, mapping::Edge& edge) { parcel(edge.from, edge.to, edge.weight); }
void members(auto& parcel, mapping::Slot& slot) { parcel(slot.host, slot.core); }
void members(auto& parcel, mapping::Level& level) {
    parcel(level.name, level.distance, level.group);
}
void members(auto& parcel, mapping::Core& core) {
    parcel(core.index, core.cpus, core.socket, core.memory, core.cache);
}
void members(auto& parcel, Layout& layout) {
    parcel(layout.machine.hosts, layout.machine.slots, layout.machine.levels, layout.placement);
}

/// `Move` takes one int to or from the list.
template <typename Move>
class Parcel {
public:
    explicit Parcel(Move move) : move_(move) {}

    void operator()(auto&... values) { (pass(values), ...); }

private:
    template <typename Value>
    void pass(Value& value) {
        if constexpr (std::is_integral_v<Value>) {
            // A letter is widened without its sign.
            using Plain = std::conditional_t<std::is_same_v<Value, char>, unsigned char, Value>;
            auto word = static_cast<int>(static_cast<Plain>(value));
            move_(word);
            value = static_cast<Value>(word);
        } else if constexpr (std::is_same_v<Value, double>) {
            auto words = std::bit_cast<std::array<int, 2>>(value);
            (*this)(words[0], words[1]);
            value = std::bit_cast<double>(words);
        } else if constexpr (requires { value.resize(0); }) {
            auto size = value.size();
            pass(size);
            value.resize(size);
            for (auto& item : value) {
                pass(item);
            }
        } else {
            members(*this, value);
        }
    }

    Move move_;
};

std::vector<int> packed(auto& value) {
    std::vector<int> words;
    Parcel([&words](int word) { words.push_back(word); })(value);
    return words;
}

template <typename Value>
Value unpacked(std::span<const int> words) {
    Value value;
    Parcel([next = words.begin()](int& word) mutable { word = *next++; })(value);
    return value;
}

}  // namespace foamscope::topology
