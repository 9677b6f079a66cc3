! A barrier from a module procedure, called by an external one, called by the program.
module solver
  use mpi
  implicit none
contains
  subroutine step()
    integer :: ierror
    call MPI_Barrier(MPI_COMM_WORLD, ierror) ! in step
  end subroutine
end module

subroutine advance()
  use solver
  call step()
end subroutine

program demo
  use mpi
  implicit none
  integer :: ierror
  call MPI_Init(ierror)
  call advance()
  call MPI_Finalize(ierror)
end program
