#include <cmath>

#include "analysis/tests/generator/model.h"

namespace foamscope::generator {
namespace {

using format::Role;

constexpr std::uint32_t halo_tag = 1;
// The channels: these two, then one to receive on and one to send on for each peer.
constexpr std::uint32_t reduction_channel = 0;
constexpr std::uint32_t broadcast_channel = 1;
constexpr std::uint32_t first_halo_channel = 2;

// Plays one rank's step, and notes its events by its host's clock.
class Tracer {
public:
    Tracer(const Model& model, std::uint32_t rank, const Step& step)
        : model_(model),
          rank_(rank),
          now_ns_(step.begin_ns),
          exchanges_(step.exchanges_before),
          collectives_(step.collectives_before) {
        const auto& options = model.options();
        const auto host = model.host_of(rank);
        offset_ns_ = 1e9 * (3600 + options.clock_offset_s * std::abs(model.chance(host, 0, 8)));
        drift_ = 1e-6 * options.clock_drift_ppm * std::abs(model.chance(host, 0, 9));
        out_.begin_ns = clock();
        out_.calls = tables().calls;
        out_.channels = {{Role::all_to_all, 0, options.ranks, 0},
                         {rank == 0 ? Role::source : Role::from_source, 0, options.ranks, 0}};
        for (const auto& peer : model.peers_of(rank)) {
            out_.channels.push_back({Role::receiver, 0, peer.rank, halo_tag});
            out_.channels.push_back({Role::sender, 0, peer.rank, halo_tag});
        }
    }

    void play(const Stage& stage, const Round& round) {
        if (stage.scope != scope_) {
            scope_ = stage.scope;
            out_.events.push_back({clock(), clock(), false, scope_, 0});
        }
        now_ns_ += round.before_posting();
        if (round.waitall > 0) {
            exchange(stage, round);
        } else {
            now_ns_ += round.before_waiting();
        }
        now_ns_ += round.work - round.before_posting() - round.before_waiting();
        if (stage.ending && round.ending > 0) {
            out_.operations.push_back(
                {stage.ending == bcast ? broadcast_channel : reduction_channel, collectives_++,
                 Model::reduced_bytes, true, true});
            call(*stage.ending, round.ending, 1);
        }
    }

    format::Events take() {
        out_.end_ns = clock();
        return std::move(out_);
    }

private:
    [[nodiscard]] std::uint64_t clock() const {
        return now_ns_ +
               static_cast<std::uint64_t>(offset_ns_ + drift_ * static_cast<double>(now_ns_));
    }

    void call(Call name, std::uint64_t length_ns, std::uint32_t operations) {
        const auto begin_ns = clock();
        now_ns_ += length_ns;
        out_.events.push_back({begin_ns, clock(), true, name, operations});
    }

    void exchange(const Stage& stage, const Round& round) {
        const auto peers = model_.peers_of(rank_);
        const auto count = static_cast<std::uint32_t>(peers.size());
        const auto note = [&](std::uint32_t peer, Call name, bool starts) {
            out_.operations.push_back({first_halo_channel + 2 * peer + (name == isend ? 1 : 0),
                                       exchanges_, peers[peer].bytes_in(stage), starts, !starts});
        };
        for (const auto name : {irecv, isend}) {
            // The calls differ in length, as real ones do, and their sum stays as recorded.
            const auto begin_ns = now_ns_;
            for (std::uint32_t peer = 0; peer < count; ++peer) {
                const auto early =
                    static_cast<std::uint64_t>(static_cast<double>(round.post) *
                                               std::abs(model_.chance(rank_, now_ns_, 0)) / 2);
                note(peer, name, true);
                call(name,
                     begin_ns + (peer + 1) * round.post - (peer + 1 < count ? early : 0) - now_ns_,
                     1);
            }
        }
        now_ns_ += round.before_waiting();
        for (const auto name : {irecv, isend}) {
            for (std::uint32_t peer = 0; peer < count; ++peer) {
                note(peer, name, false);
            }
        }
        call(waitall, round.waitall, 2 * count);
        ++exchanges_;
    }

    const Model& model_;
    std::uint32_t rank_;
    std::uint64_t now_ns_;
    std::uint32_t exchanges_;
    std::uint32_t collectives_;
    std::uint32_t scope_ = 0;
    double offset_ns_ = 0;
    double drift_ = 0;
    format::Events out_;
};

}  // namespace

format::Events events_of(const Model& model, std::uint32_t rank, const Step& step) {
    Tracer tracer(model, rank, step);
    for (std::size_t stage = 0; stage < stages().size(); ++stage) {
        for (std::uint32_t round = 0; round < step.stages[stage].rounds; ++round) {
            tracer.play(stages()[stage], step.stages[stage].ranks[rank]);
        }
    }
    return tracer.take();
}

}  // namespace foamscope::generator
