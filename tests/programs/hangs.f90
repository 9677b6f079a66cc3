! Rank 0 waits for a message that rank 1, in a barrier, never sends.
program hangs
  use mpi_f08
  implicit none
  integer :: rank, room
  type(MPI_Request) :: request

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Barrier(MPI_COMM_WORLD)
  if (rank == 0) then
    print '(a)', 'hanging'
    flush (6)
    call MPI_Irecv(room, 1, MPI_INTEGER, 1, 21, MPI_COMM_WORLD, request)
    call MPI_Wait(request, MPI_STATUS_IGNORE)
  else
    call MPI_Barrier(MPI_COMM_WORLD)
  end if
  call MPI_Finalize()
end program
