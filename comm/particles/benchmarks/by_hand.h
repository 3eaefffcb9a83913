// The peers: what a careful programmer writes without the library. Each has Exchange's functions,
// for two ranks, keeps its buffers, and sends no count ahead of a message.
#pragma once

#include <foamscope/particles.h>
#include <mpi.h>

#include <array>
#include <cstring>
#include <vector>

struct Ion {
    std::array<double, 3> position;
    std::array<double, 3> velocity;
    double mass;
    int charge;
};

template <>
struct foamscope::particles::Description<Ion>
    : Members<&Ion::position, &Ion::velocity, &Ion::mass, &Ion::charge> {};

/// The vectors' own memory is sent and received.
struct WholeStructs {
    static constexpr int size = sizeof(Ion);

    static const void* encode(const std::vector<Ion>& ions) { return ions.data(); }
    static void decode(Ion* first, int /*count*/, auto fetch) { fetch(first); }
};

/// Copies each particle through a buffer, without its padding.
template <typename Copier>
struct Buffered {
    static constexpr int size = 7 * sizeof(double) + sizeof(int);

    const void* encode(const std::vector<Ion>& ions) {
        const int bytes = fit(out, ions.size());
        int at = 0;
        for (const auto& ion : ions) {
            copier.put(ion, out.data(), bytes, at);
        }
        return out.data();
    }

    void decode(Ion* first, int count, auto fetch) {
        const int bytes = fit(in, static_cast<std::size_t>(count));
        fetch(in.data());
        for (int at = 0; at < bytes; ++first) {
            copier.take(*first, in.data(), bytes, at);
        }
    }

    static int fit(std::vector<char>& buffer, std::size_t count) {
        buffer.resize(std::max(buffer.size(), count * size));
        return static_cast<int>(count * size);
    }

    Copier copier;
    std::vector<char> out;
    std::vector<char> in;
};

struct Memcpy {
    static void put(const Ion& ion, char* buffer, int /*bytes*/, int& at) {
        std::memcpy(buffer + std::exchange(at, at + Buffered<Memcpy>::size), &ion,
                    Buffered<Memcpy>::size);
    }
    static void take(Ion& ion, const char* buffer, int /*bytes*/, int& at) {
        std::memcpy(&ion, buffer + std::exchange(at, at + Buffered<Memcpy>::size),
                    Buffered<Memcpy>::size);
    }
};

/// One call for a whole particle, which is quicker than one for each member.
struct MpiPack {
    void put(const Ion& ion, char* buffer, int bytes, int& at) const {
        MPI_Pack(&ion, 1, type, buffer, bytes, &at, MPI_COMM_WORLD);
    }
    void take(Ion& ion, const char* buffer, int bytes, int& at) const {
        MPI_Unpack(buffer, bytes, &at, &ion, 1, type, MPI_COMM_WORLD);
    }

    foamscope::particles::Datatype<Ion> owner;
    MPI_Datatype type = owner.get();
};

template <typename Codec>
class ByHand {
public:
    explicit ByHand(int rank) : rank_(rank) {}

    void send(const std::vector<Ion>& ions, int to) {
        MPI_Send(codec_.encode(ions), bytes_of(ions), MPI_BYTE, to, 0, MPI_COMM_WORLD);
    }

    void receive(std::vector<Ion>& ions, int from, std::size_t kept = 0) {
        MPI_Status status;
        int bytes = 0;
        MPI_Probe(from, 0, MPI_COMM_WORLD, &status);
        MPI_Get_count(&status, MPI_BYTE, &bytes);
        take_in(ions, kept, bytes, [&](void* data) {
            MPI_Recv(data, bytes, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        });
    }

    void broadcast(std::vector<Ion>& ions, int root) {
        int bytes = bytes_of(ions);
        const void* out = root == rank_ ? codec_.encode(ions) : nullptr;
        MPI_Bcast(&bytes, 1, MPI_INT, root, MPI_COMM_WORLD);
        const auto spread = [&](void* data) {
            MPI_Bcast(data, bytes, MPI_BYTE, root, MPI_COMM_WORLD);
        };
        if (root == rank_) {
            spread(const_cast<void*>(out));
        } else {
            take_in(ions, 0, bytes, spread);
        }
    }

    void migrate(std::vector<Ion>& ions, auto destination) {
        const int own = rank_;
        Ion* kept = ions.data();
        leaving_.clear();
        for (const auto& ion : ions) {
            if (destination(ion) == own) {
                *kept++ = ion;
            } else {
                leaving_.push_back(ion);
            }
        }
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Isend(codec_.encode(leaving_), bytes_of(leaving_), MPI_BYTE, 1 - own, 0, MPI_COMM_WORLD,
                  &request);
        receive(ions, 1 - own, static_cast<std::size_t>(kept - ions.data()));
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }

private:
    static int bytes_of(const std::vector<Ion>& ions) {
        return static_cast<int>(ions.size()) * Codec::size;
    }

    void take_in(std::vector<Ion>& ions, std::size_t kept, int bytes, auto fetch) {
        const int count = bytes / Codec::size;
        ions.resize(kept + static_cast<std::size_t>(count));
        codec_.decode(ions.data() + kept, count, fetch);
    }

    int rank_;
    Codec codec_;
    std::vector<Ion> leaving_;
};
