// Reads captures beside the window's thread, one at a time.
#pragma once

#include <QObject>
#include <chrono>
#include <string>
#include <thread>

#include "viz/panel/content.h"

namespace foamscope::panel {

class Loader {
public:
    struct Result {
        SharedContent content;  ///< Empty after an error.
        std::string error;
        std::chrono::milliseconds took{};
    };

    /// Both are called on the window's thread, and only for the latest request.
    std::function<void(int percent)> on_progress;
    std::function<void(const Result&)> on_result;

    /// Abandons an earlier request. The result is `known` itself if the capture has not changed.
    void load(std::string capture, SharedContent known);
    void cancel();
    [[nodiscard]] bool is_busy() const { return worker_.joinable(); }

private:
    struct Request {
        std::string capture;
        SharedContent known;
    };

    void start_next();
    void finish(const Result& result);

    std::optional<Request> next_;
    QObject mailbox_;      // What is posted to it goes with it.
    std::jthread worker_;  // Last, so that it ends first.
};

}  // namespace foamscope::panel
