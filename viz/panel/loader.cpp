#include "viz/panel/loader.h"

#include <stdexcept>
#include <utility>

namespace foamscope::panel {
namespace {

SharedContent content_of(const std::shared_ptr<const analysis::view::Run>& run) {
    return std::make_shared<const Content>(
        Content{run, analysis::html::charts_of(run->diagnosis())});
}

Loader::Result read(const std::string& capture, const SharedContent& known,
                    const analysis::Progress& progress) {
    const auto start = std::chrono::steady_clock::now();
    Loader::Result result;
    try {
        const auto run = analysis::view::shared_run(capture, progress);
        result.content = known && known->run == run ? known : content_of(run);
    } catch (const std::exception& error) {
        result.error = error.what();
    }
    result.took = std::chrono::duration_cast<std::chrono::milliseconds>(
        std::chrono::steady_clock::now() - start);
    return result;
}

}  // namespace

void Loader::load(std::string capture, SharedContent known) {
    cancel();
    next_ = {std::move(capture), std::move(known)};
    if (!is_busy()) {
        start_next();
    }
}

void Loader::cancel() {
    next_.reset();
    worker_.request_stop();
}

void Loader::start_next() {
    worker_ = std::jthread([this, request = *std::exchange(next_, {})](std::stop_token stop) {
        const auto post = [this](auto call) {
            QMetaObject::invokeMethod(&mailbox_, std::move(call), Qt::QueuedConnection);
        };
        int told = -1;
        const auto progress = [&](std::string_view, double done) {
            if (stop.stop_requested()) {
                throw std::runtime_error("the reading was abandoned");
            }
            if (const auto percent = static_cast<int>(100 * done); percent != told) {
                told = percent;
                post([this, percent, stop] {
                    if (!stop.stop_requested()) {
                        on_progress(percent);
                    }
                });
            }
        };
        post([this, result = read(request.capture, request.known, progress)] { finish(result); });
    });
}

void Loader::finish(const Result& result) {
    const bool is_wanted = !worker_.get_stop_token().stop_requested();
    worker_.join();
    if (next_) {
        start_next();
    } else if (is_wanted) {
        on_result(result);
    }
}

}  // namespace foamscope::panel
