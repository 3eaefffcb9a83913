// Sets of moments on one clock.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace foamscope::analysis::trace {

/// Empty unless it ends after it begins.
struct TimeSpan {
    std::int64_t begin_ns = 0;
    std::int64_t end_ns = 0;

    [[nodiscard]] std::int64_t length_ns() const {
        return end_ns > begin_ns ? end_ns - begin_ns : 0;
    }
    [[nodiscard]] TimeSpan within(const TimeSpan& other) const {
        return {std::max(begin_ns, other.begin_ns), std::min(end_ns, other.end_ns)};
    }
};

/// The union of some spans.
class Moments {
public:
    explicit Moments(std::vector<TimeSpan> spans = {}) {
        std::ranges::sort(spans, {}, &TimeSpan::begin_ns);
        for (auto span : spans) {
            if (!parts_.empty()) {
                span.begin_ns = std::max(span.begin_ns, parts_.back().span.end_ns);
            }
            if (span.length_ns() > 0) {
                parts_.push_back({span, length_ns()});
            }
        }
    }

    [[nodiscard]] std::int64_t length_ns() const {
        return parts_.empty() ? 0 : parts_.back().earlier_ns + parts_.back().span.length_ns();
    }

    [[nodiscard]] std::int64_t length_in(const TimeSpan& span) const {
        return span.length_ns() > 0 ? until(span.end_ns) - until(span.begin_ns) : 0;
    }

private:
    struct Part {
        TimeSpan span;
        std::int64_t earlier_ns = 0;  ///< The length of all parts before it.
    };

    [[nodiscard]] std::int64_t until(std::int64_t time_ns) const {
        const auto later =
            std::partition_point(parts_.begin(), parts_.end(),
                                 [&](const Part& part) { return part.span.begin_ns < time_ns; });
        if (later == parts_.begin()) {
            return 0;
        }
        const auto& [span, earlier_ns] = later[-1];
        return earlier_ns + (std::min(time_ns, span.end_ns) - span.begin_ns);
    }

    std::vector<Part> parts_;
};

}  // namespace foamscope::analysis::trace
