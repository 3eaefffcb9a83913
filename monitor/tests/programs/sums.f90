! Fortran reaches MPI through its own bindings: three sums of 16 bytes on each rank.
program sums
    use iso_fortran_env, only: real64
    implicit none
    include 'mpif.h'
    integer :: error, round
    real(real64) :: mine(2) = 1, total(2)

    call MPI_Init(error)
    do round = 1, 3
        call MPI_Allreduce(mine, total, 2, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
    end do
    call MPI_Finalize(error)
end program
