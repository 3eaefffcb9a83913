// `foamscope run --transport`: has Open MPI load the component, and says so if it does not.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "comm/transport/status.h"

namespace foamscope::preload {

/// While it lasts, the environment holds the MCA settings for the transport that was asked for. It
/// is to last through MPI_Init only, so that programs started later get the user's own settings.
class TransportSettings {
public:
    TransportSettings() noexcept;
    TransportSettings(const TransportSettings&) = delete;
    TransportSettings& operator=(const TransportSettings&) = delete;
    ~TransportSettings();

private:
    void ask_for_component();
    void set(const char* variable, const std::string& value);

    std::vector<std::pair<const char*, std::optional<std::string>>> before_;
};

/// Null unless the component was asked for and could not be loaded.
const transport::Status* absent_transport();

/// After MPI_Init; collective over MPI_COMM_WORLD if it may communicate. One rank warns of what
/// the transport cannot do, and `auto` is measured.
void start_transport(bool may_communicate) noexcept;

}  // namespace foamscope::preload
