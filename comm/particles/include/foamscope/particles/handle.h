// An MPI handle that is freed with its owner, or by MPI_Finalize if that comes first.
#pragma once

#include <mpi.h>

#include <memory>
#include <utility>

#include "error.h"

namespace foamscope::particles::detail {

inline void require_mpi() {
    int started = 0;
    int ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (started == 0 || ended != 0) {
        throw Error(started == 0 ? "MPI_Init has not been called" : "MPI_Finalize has been called");
    }
}

/// MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF, so the handle is one of them.
template <typename Handle>
class Owned {
public:
    Owned(Handle handle, int (*free)(Handle*)) : cell_(new Cell{handle, free}) {
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_handle, &cell_->key, nullptr);
        MPI_Comm_set_attr(MPI_COMM_SELF, cell_->key, cell_.get());
    }

    /// Throws Error if the handle is gone.
    [[nodiscard]] Handle get() const {
        if (cell_ == nullptr || cell_->free == nullptr) {
            throw Error(cell_ == nullptr ? "this object was moved from"
                                         : "MPI_Finalize has been called");
        }
        return cell_->handle;
    }

private:
    struct Cell {
        Handle handle;
        int (*free)(Handle*);  ///< Null once it has been called.
        int key = MPI_KEYVAL_INVALID;
    };

    struct Release {
        void operator()(Cell* cell) const {
            if (cell->free != nullptr) {
                // Not from inside the callback, where MPI may hold the lock on its attributes.
                std::exchange(cell->free, nullptr)(&cell->handle);
                MPI_Comm_delete_attr(MPI_COMM_SELF, cell->key);
                MPI_Comm_free_keyval(&cell->key);
            }
            delete cell;
        }
    };

    static int free_handle(MPI_Comm /*comm*/, int /*key*/, void* value, void* /*state*/) {
        auto* cell = static_cast<Cell*>(value);
        return cell->free == nullptr ? MPI_SUCCESS
                                     : std::exchange(cell->free, nullptr)(&cell->handle);
    }

    std::unique_ptr<Cell, Release> cell_;
};

}  // namespace foamscope::particles::detail
