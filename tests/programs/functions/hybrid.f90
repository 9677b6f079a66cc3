! Instrumented procedures around an OpenMP loop and an MPI call.
module solver
  implicit none
contains
  subroutine step(total)
    integer, intent(inout) :: total
    integer :: i
    !$omp parallel do reduction(+:total) num_threads(2)
    do i = 1, 10
      call matvec_sub(total)
    end do
  end subroutine
end module

subroutine matvec_sub(total)
  integer, intent(inout) :: total
  total = total + 1
end subroutine

subroutine exchange(total)
  use mpi
  integer, intent(inout) :: total
  integer :: error
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_MAX, MPI_COMM_WORLD, error)
end subroutine

program hybrid
  use mpi
  use solver
  integer :: total, error, i, provided
  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, error)
  total = 0
  do i = 1, 3
    call step(total)
    call exchange(total)
  end do
  print *, total
  call MPI_Finalize(error)
end program
