! A ring, made twice with reorder. Each rank prints its old and new rank and its neighbours.
program ring
    use mpi
    implicit none
    integer :: rank, ranks, made, new, error, left(1), right(1), unread(1)

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)

    call MPI_Cart_create(MPI_COMM_WORLD, 1, [ranks], [.true.], .true., made, error)
    call MPI_Comm_rank(made, new, error)
    call MPI_Cart_shift(made, 0, 1, left(1), right(1), error)
    print *, "cart", rank, new, left, right

    left = mod(rank + ranks - 1, ranks)
    right = mod(rank + 1, ranks)
    call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, left, MPI_UNWEIGHTED, 1, right, &
                                        MPI_UNWEIGHTED, MPI_INFO_NULL, .true., made, error)
    call MPI_Comm_rank(made, new, error)
    call MPI_Dist_graph_neighbors(made, 1, left, unread, 1, right, unread, error)
    print *, "adjacent", rank, new, left, right
    call MPI_Finalize(error)
end program
