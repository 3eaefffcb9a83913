// The Open MPI component: its MCA settings, its start and its end.
#include "comm/transport/btl/opal.h"
// The rest:
#include <cstdio>
#include <cstring>
#include <utility>

#include "comm/transport/btl/cards.h"
#include "comm/transport/btl/lending.h"

namespace foamscope::transport::btl {
namespace {

Status& status() {
    static Status& only = []() -> Status& {
        static Status fresh;
        set_shortfall(fresh,
                      "Open MPI has not started the component: its btl setting must allow "
                      "foamscope, and its pml must be ob1. Messages take MPI's own path.");
        return fresh;
    }();
    return only;
}

struct {
    int mode = static_cast<int>(Mode::automatic);
    ByEngine<std::size_t> min_bytes{default_min_bytes, default_min_bytes, default_min_bytes};
    std::size_t two_copies_from = never;
    bool warns_at_start = true;
} chosen;

// Not destroyed at exit, when another thread may be inside MPI.
Transport* own_transport = nullptr;

mca_btl_base_component_t describe_component();

}  // namespace
}  // namespace foamscope::transport::btl

#pragma GCC visibility push(default)
extern "C" {

mca_btl_base_component_t mca_btl_foamscope_component =
    foamscope::transport::btl::describe_component();

foamscope::transport::Status* foamscope_transport(const char* version) {
    return std::strcmp(version, FOAMSCOPE_VERSION) == 0 ? &foamscope::transport::btl::status()
                                                        : nullptr;
}
}
#pragma GCC visibility pop

namespace foamscope::transport::btl {
namespace {

void add_setting(const std::string& name, const std::string& meaning, mca_base_var_type_t type,
                 void* value, mca_base_var_enum_t* names = nullptr) {
    // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): 0 has no name
    constexpr mca_base_var_flag_t no_flags{};
    mca_base_component_var_register(&mca_btl_foamscope_component.btl_version, name.c_str(),
                                    meaning.c_str(), type, names, 0, no_flags, OPAL_INFO_LVL_3,
                                    MCA_BASE_VAR_SCOPE_READONLY, value);
}

int register_settings() {
    std::array<mca_base_var_enum_value_t, all_modes.size() + 1> modes{};
    for (const auto mode : all_modes) {
        // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the names are literals
        modes[static_cast<std::size_t>(mode)] = {static_cast<int>(mode), name_of(mode).data()};
    }
    mca_base_var_enum_t* names = nullptr;
    if (const int result = mca_base_var_enum_create("btl_foamscope_engines", modes.data(), &names);
        result != OPAL_SUCCESS) {
        return result;
    }
    add_setting("engine", "What copies large messages; auto takes the best that works",
                MCA_BASE_VAR_TYPE_INT, &chosen.mode, names);
    OBJ_RELEASE(names);
    for (const auto engine : all_engines) {
        std::string name(name_of(engine));
        const auto meaning =
            "The least bytes of a message for the engine " + name + "; -1 for none";
        std::ranges::replace(name, '-', '_');
        add_setting(name + "_from", meaning, MCA_BASE_VAR_TYPE_SIZE_T,
                    &chosen.min_bytes[index_of(engine)]);
    }
    add_setting("two_copies_from",
                "The least bytes for vader's two copies, if no engine takes them; -1 for none",
                MCA_BASE_VAR_TYPE_SIZE_T, &chosen.two_copies_from);
    add_setting("warn_at_start", "Whether each host says so if an engine is absent or forbidden",
                MCA_BASE_VAR_TYPE_BOOL, &chosen.warns_at_start);
    return OPAL_SUCCESS;
}

void warn(const std::string& message) {
    std::fprintf(stderr, "foamscope: warning: on %s, %s\n", opal_process_info.nodename,
                 message.c_str());
}

void stay_out(const std::string& cause, bool speaks_for_host) {
    const auto sentence = cause + ", so messages take MPI's own path.";
    set_shortfall(status(), sentence);
    if (chosen.warns_at_start && speaks_for_host) {
        warn(sentence);
    }
}

void start(std::span<opal_proc_t*> procs) {
    const bool is_first = opal_process_info.my_local_rank == 0;
    auto* vader = find_vader();
    if (const auto obstacle = obstacle_to_lending(vader); !obstacle.empty()) {
        stay_out(obstacle, is_first);
    } else if (const auto neighbours = collect_cards(procs)) {
        own_transport->join(neighbours->cards, neighbours->self);
        lend(*own_transport, *vader);
    } else {
        stay_out("not all ranks of the host have the transport", is_first);
    }
}

// Open MPI calls this before vader's, and first of all with every rank of the host. No peer is
// marked as reached: messages reach the transport through vader.
int meet_peers(mca_btl_base_module_t* /*module*/, std::size_t count, opal_proc_t** procs,
               mca_btl_base_endpoint_t** /*endpoints*/, opal_bitmap_t* /*reachable*/) {
    static std::atomic_flag has_met;
    try {
        if (!has_met.test_and_set()) {
            start({procs, count});
        }
        return OPAL_SUCCESS;
    } catch (const std::bad_alloc&) {
        return OPAL_ERR_OUT_OF_RESOURCE;
    }
}

int part_from_peers(mca_btl_base_module_t* /*module*/, std::size_t /*count*/,
                    opal_proc_t** /*procs*/, mca_btl_base_endpoint_t** /*endpoints*/) {
    return OPAL_SUCCESS;
}

int finalize(mca_btl_base_module_t* /*module*/) {
    end_lending();
    delete std::exchange(own_transport, nullptr);
    return OPAL_SUCCESS;
}

mca_btl_base_module_t** make_modules(int* count, bool /*has_progress_threads*/,
                                     bool /*has_threads*/) {
    *count = 0;
    const auto mode = static_cast<Mode>(chosen.mode);
    if (mode == Mode::native || opal_process_info.num_local_peers == 0) {
        set_shortfall(status(), "");
        return nullptr;
    }
    try {
        Settings settings{.mode = mode,
                          .two_copies_from = chosen.two_copies_from,
                          .warns_at_start = chosen.warns_at_start,
                          .warn = warn};
        std::ranges::copy(chosen.min_bytes, settings.min_bytes.begin());
        own_transport = new Transport(std::move(settings), status());
    } catch (const std::exception& error) {
        stay_out(error.what(), true);
        return nullptr;
    }
    static mca_btl_base_module_t module{};
    module.btl_component = &mca_btl_foamscope_component;
    // Modules meet their peers in this order.
    module.btl_exclusivity = UINT32_MAX;
    module.btl_add_procs = meet_peers;
    module.btl_del_procs = part_from_peers;
    module.btl_finalize = finalize;
    // Open MPI frees the list.
    auto** modules = static_cast<mca_btl_base_module_t**>(std::malloc(sizeof(void*)));
    if (modules == nullptr || !publish(own_transport->card())) {
        std::free(static_cast<void*>(modules));
        finalize(&module);
        return nullptr;
    }
    *modules = &module;
    *count = 1;
    return modules;
}

mca_btl_base_component_t describe_component() {
    mca_btl_base_component_t component{};
    auto& version = component.btl_version;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
    version = {MCA_BTL_BASE_VERSION_3_1_0};
#pragma GCC diagnostic pop
    std::strcpy(version.mca_component_name, "foamscope");
    version.mca_component_major_version = OPAL_MAJOR_VERSION;
    version.mca_component_minor_version = OPAL_MINOR_VERSION;
    version.mca_component_release_version = OPAL_RELEASE_VERSION;
    version.mca_register_component_params = register_settings;
    component.btl_init = make_modules;
    return component;
}

}  // namespace
}  // namespace foamscope::transport::btl
