// The panel's dealings with ParaView: its sources, its selection and its time.
#pragma once

#include <QPointer>
#include <QTimer>
#include <string>
#include <vector>

#include "viz/panel/content.h"

class pqPipelineSource;
class pqServer;

namespace foamscope::panel {

/// The capture that the panel is about, or why there is none.
struct Subject {
    enum class Kind : std::uint8_t { none, several, remote, local };

    Kind kind = Kind::none;
    std::string capture;

    bool operator==(const Subject&) const = default;
};

class Pipeline : public QObject {
public:
    Pipeline();

    std::function<void()> on_sources_changed;  ///< Or which is active, or the files they name.
    std::function<void()> on_reloaded;         ///< Other than through reload().
    std::function<void()> on_time_changed;
    std::function<void()> on_highlight_lost;  ///< The user has selected something else.

    /// Chooses the source to follow: the active one or one that feeds it, else the last choice,
    /// else any if all name one capture. The rest act on all that name the same capture as it.
    Subject choose();

    /// Selects those ranks' cells; with none, ends the highlight.
    void highlight(const Ranks& ranks);
    /// If `keeps_up`, a time at the last step moves on to the new last step.
    void reload(bool keeps_up);
    /// False if it failed, which Python has then told Output Messages.
    [[nodiscard]] bool build_layout();
    [[nodiscard]] static bool can_build_layout();

    [[nodiscard]] std::optional<double> time() const;
    void set_time(double time);
    /// ParaView handles events in the midst of an update, when the pipeline must be left alone.
    [[nodiscard]] static bool is_updating();

private:
    void watch(pqPipelineSource* source);
    void watch(pqServer* server);
    [[nodiscard]] std::vector<pqPipelineSource*> followed() const;

    QPointer<QObject> chosen_;
    std::vector<std::pair<QPointer<QObject>, std::uint32_t>>
        highlighted_;  // With the selection's id.
    // Each turns a burst of ParaView's events into one call, made once they are over.
    QTimer changed_;
    QTimer reloaded_;
};

}  // namespace foamscope::panel
