// Gives a block of your own code a line in foamscope's reports:
//
//     #include <foamscope/scope.h>
//
//     void myModel::correct()
//     {
//         FOAMSCOPE_SCOPE("my model");
//         ...
//     }
//
// There is no library to link, and the code runs as well where foamscope is absent. This file
// needs C++11 and may be copied. Define FOAMSCOPE_NO_SCOPES to compile the scopes away.
#ifndef FOAMSCOPE_SCOPE_H
#define FOAMSCOPE_SCOPE_H

#ifdef FOAMSCOPE_NO_SCOPES
#define FOAMSCOPE_SCOPE(name) static_cast<void>(sizeof(name))
#else

#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <cerrno>
#include <cstddef>
#include <ctime>

/// Measures from here to the end of the block. `name` is a C string, needed only for this line.
#define FOAMSCOPE_SCOPE(name) \
    const ::foamscope_v1::Scope FOAMSCOPE_SCOPE_JOIN(foamscopeScope, __COUNTER__)(name)
#define FOAMSCOPE_SCOPE_JOIN(a, b) FOAMSCOPE_SCOPE_PASTE(a, b)
#define FOAMSCOPE_SCOPE_PASTE(a, b) a##b

namespace foamscope_v1 {

class __attribute__((visibility("hidden"))) Scope {
public:
    explicit Scope(const char* name) noexcept {
        Link& link = the_link();
        if (link.enter.load(std::memory_order_relaxed) == nullptr) {
            // The function object is loaded late, so keep looking, once in a tick of this clock.
            timespec now = {};
            clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
            if (now.tv_nsec + 1 == link.looked_at.load(std::memory_order_relaxed)) {
                return;
            }
            link.looked_at.store(now.tv_nsec + 1, std::memory_order_relaxed);
            look_for_monitor(link);
        }
        if (const Enter enter = link.enter.load(std::memory_order_acquire)) {
            leave_ = link.leave.load(std::memory_order_relaxed);
            enter(this, name);
        }
    }

    ~Scope() {
        if (leave_ != nullptr) {
            leave_(this);
        }
    }

    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

private:
    using Enter = void (*)(const void* token, const char* name);
    using Leave = void (*)(const void* token);

    // The monitor's libraries are never unloaded, so their addresses stay good.
    struct Link {
        std::atomic<Enter> enter;
        std::atomic<Leave> leave;
        std::atomic<long> looked_at;
        std::atomic<unsigned long long> loads_seen;
    };

    static Link& the_link() noexcept {
        static Link link = {{nullptr}, {nullptr}, {0}, {0}};
        return link;
    }

    static int count_loads(dl_phdr_info* info, std::size_t /*size*/, void* loads) noexcept {
        *static_cast<unsigned long long*>(loads) = info->dlpi_adds;
        return 1;
    }

    __attribute__((noinline, cold)) static void look_for_monitor(Link& link) noexcept {
        unsigned long long loads = 0;
        dl_iterate_phdr(count_loads, &loads);
        if (link.loads_seen.exchange(loads) == loads) {
            return;
        }
        const int saved_errno = errno;
        void* const enter = dlsym(RTLD_DEFAULT, "foamscope_enter_scope");
        void* const leave = dlsym(RTLD_DEFAULT, "foamscope_leave_scope");
        if (enter != nullptr && leave != nullptr) {
            link.leave.store(reinterpret_cast<Leave>(leave));
            link.enter.store(reinterpret_cast<Enter>(enter));
        } else {
            dlerror();  // Or the program would take our failure for its own.
        }
        errno = saved_errno;
    }

    Leave leave_ = nullptr;
};

}  // namespace foamscope_v1

#endif
#endif
