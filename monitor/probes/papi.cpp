// PAPI keeps one state for a process and lets a thread run one event set. So ours is a copy in a
// linker namespace of its own, which a program that loads PAPI later cannot see.

#include <dlfcn.h>
#include <linux/perf_event.h>
#include <papi.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <stdexcept>
#include <utility>
#include <vector>

#include "comm/intercept/loaded_objects.h"
#include "comm/untrapped.h"
#include "monitor/probes/event_set.h"

namespace foamscope::monitor {
namespace {

// The namespace has its own C library, which would not see ours move the list in setenv().
void give_own_environment(void* handle) {
    auto* list = static_cast<char***>(dlsym(handle, "environ"));
    if (list == nullptr || *list == nullptr || list == &environ) {
        return;
    }
    static auto& copy = *new std::vector<char*>;
    for (char** variable = *list; *variable != nullptr; ++variable) {
        copy.push_back(*variable);
    }
    copy.push_back(nullptr);
    *list = copy.data();
}

void* load_papi() {
    const std::string built_with = FOAMSCOPE_PAPI_LIBRARY;
    for (const auto& path : {built_with, std::string(intercept::file_name_of(built_with))}) {
        if (void* handle = dlmopen(LM_ID_NEWLM, path.c_str(), RTLD_LAZY)) {
            give_own_environment(handle);
            return handle;
        }
        dlerror();  // Or the program would take our failure for its own.
    }
    throw std::runtime_error("PAPI's library could not be loaded");
}

void* papi_function(const char* name) {
    // Loaded once and for good: a process has few namespaces.
    static void* const handle = load_papi();
    void* function = dlsym(handle, name);
    if (function == nullptr) {
        throw std::runtime_error(std::string("PAPI's library has no ") + name);
    }
    return function;
}

#define FOAMSCOPE_PAPI(name) reinterpret_cast<decltype(&(name))>(papi_function(#name))

struct Papi {
    decltype(&PAPI_library_init) library_init = FOAMSCOPE_PAPI(PAPI_library_init);
    decltype(&PAPI_create_eventset) create_eventset = FOAMSCOPE_PAPI(PAPI_create_eventset);
    decltype(&PAPI_cleanup_eventset) cleanup_eventset = FOAMSCOPE_PAPI(PAPI_cleanup_eventset);
    decltype(&PAPI_destroy_eventset) destroy_eventset = FOAMSCOPE_PAPI(PAPI_destroy_eventset);
    decltype(&PAPI_add_named_event) add_named_event = FOAMSCOPE_PAPI(PAPI_add_named_event);
    decltype(&PAPI_remove_named_event) remove_named_event = FOAMSCOPE_PAPI(PAPI_remove_named_event);
    decltype(&PAPI_start) start = FOAMSCOPE_PAPI(PAPI_start);
    decltype(&PAPI_stop) stop = FOAMSCOPE_PAPI(PAPI_stop);
    decltype(&PAPI_read) read = FOAMSCOPE_PAPI(PAPI_read);
    decltype(&PAPI_strerror) strerror = FOAMSCOPE_PAPI(PAPI_strerror);
    decltype(&PAPI_get_component_index) component_index = FOAMSCOPE_PAPI(PAPI_get_component_index);
    decltype(&PAPI_get_component_info) component_info = FOAMSCOPE_PAPI(PAPI_get_component_info);
};

bool kernel_forbids_counting() {
    int level = 0;
    std::ifstream("/proc/sys/kernel/perf_event_paranoid") >> level;
    return level > 2;
}

class PapiEvents final : public EventSet {
public:
    PapiEvents() {
        if (papi_.library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
            papi_.create_eventset(&set_) != PAPI_OK) {
            throw std::runtime_error("PAPI could not be started");
        }
    }

    ~PapiEvents() override {
        const Untrapped untrapped;  // Stopping works out derived events, which may divide by 0.
        papi_.stop(set_, nullptr);
        papi_.cleanup_eventset(set_);
        papi_.destroy_eventset(&set_);
    }

    // Some events can be added and fail only on starting, so each is started.
    std::string add(const std::string& name) override {
        papi_.stop(set_, nullptr);
        if (const int status = papi_.add_named_event(set_, name.c_str()); status != PAPI_OK) {
            papi_.start(set_);
            return cause_of(status);
        }
        if (const int status = papi_.start(set_); status != PAPI_OK) {
            remove(name);
            return cause_of(status);
        }
        return {};
    }

    void remove(const std::string& name) override {
        papi_.stop(set_, nullptr);
        papi_.remove_named_event(set_, name.c_str());
        papi_.start(set_);
    }

    bool read(std::span<long long> totals) noexcept override {
        return papi_.read(set_, totals.data()) == PAPI_OK;
    }

    [[nodiscard]] bool knows_the_processor() const {
        const auto* component = papi_.component_info(papi_.component_index("perf_event"));
        return component != nullptr && component->disabled == 0;
    }

private:
    [[nodiscard]] std::string cause_of(int status) const {
        if (status == PAPI_ECNFLCT || status == PAPI_ECOUNT) {
            return cause::too_many;
        }
        if (status == PAPI_EPERM || kernel_forbids_counting()) {
            return cause::forbidden;
        }
        if (status == PAPI_ENOEVNT || status == PAPI_ENOSUPP || status == PAPI_ENOTPRESET) {
            return knows_the_processor() ? cause::no_such_counter : cause::unknown_processor;
        }
        const char* text = papi_.strerror(status);
        return std::string("PAPI: ") + (text == nullptr ? "unknown error" : text);
    }

    Papi papi_;
    int set_ = PAPI_NULL;
};

}  // namespace

void wake_kernels_counting() {
    if (static bool is_awake = false; std::exchange(is_awake, true)) {
        return;
    }
    const auto open_an_event = [](void* /*unused*/) -> void* {
        perf_event_attr event{};
        event.size = sizeof event;
        event.type = PERF_TYPE_SOFTWARE;
        event.disabled = event.exclude_kernel = 1;
        const auto descriptor =
            syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
        if (descriptor >= 0) {
            close(static_cast<int>(descriptor));
        }
        return nullptr;
    };
    sigset_t all{};
    sigset_t mask{};
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    if (pthread_t thread{}; pthread_create(&thread, nullptr, open_an_event, nullptr) == 0) {
        pthread_detach(thread);
        sched_yield();
    }
    pthread_sigmask(SIG_SETMASK, &mask, nullptr);
}

std::unique_ptr<EventSet> open_papi(const std::vector<std::string>& wanted) {
    // Even two copies of PAPI would compete for the processor's few counters.
    for (const auto& object : intercept::loaded_objects()) {
        if (intercept::file_name_of(object.path).starts_with("libpapi")) {
            throw std::runtime_error("the program uses PAPI itself");
        }
    }
    wake_kernels_counting();
    auto events = std::make_unique<PapiEvents>();
    if (!events->knows_the_processor() &&
        (wanted.empty() || std::ranges::any_of(wanted, is_kernel_event))) {
        return open_kernel_events();
    }
    return events;
}

}  // namespace foamscope::monitor
