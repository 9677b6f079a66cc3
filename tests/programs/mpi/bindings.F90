! The same calls through each Fortran binding: -DMPIF_H, -DUSE_MPI or -DUSE_MPI_F08. For 2 ranks.
#ifdef USE_MPI_F08
#define HANDLE(kind) type(kind)
#define IERROR
#else
#define HANDLE(kind) integer
#define IERROR , ierror
#endif

module halo
#if defined(USE_MPI_F08)
  use mpi_f08
#elif defined(USE_MPI)
  use mpi
#endif
  implicit none
#ifdef MPIF_H
  include 'mpif.h'
#endif
  integer :: rank, ierror

contains

  subroutine sum_in_place()
    integer :: values(3)
    values = [1, 2, 3] * (rank + 1)
    call MPI_Allreduce(MPI_IN_PLACE, values, 3, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD IERROR) ! sum
    if (any(values /= [3, 6, 9])) error stop 'in place'
  end subroutine

  subroutine from_bottom()
    integer, volatile :: values(4)
    integer(kind=MPI_ADDRESS_KIND) :: address(1)
    HANDLE(MPI_Datatype) :: absolute
    values = 7 * (1 - rank)
    call MPI_Get_address(values, address(1) IERROR)
    call MPI_Type_create_hindexed(1, [4], address, MPI_INTEGER, absolute IERROR)
    call MPI_Type_commit(absolute IERROR)
    call MPI_Bcast(MPI_BOTTOM, 1, absolute, 0, MPI_COMM_WORLD IERROR)
    if (any(values /= 7)) error stop 'bottom'
  end subroutine

  subroutine strided()
    integer :: values(10), i
    values = [(i * (1 - rank), i = 1, 10)]
    if (rank == 0) then
      call MPI_Send(values(1:10:2), 5, MPI_INTEGER, 1, 0, MPI_COMM_WORLD IERROR)
    else
      call MPI_Recv(values(2:10:2), 5, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE IERROR)
      if (any(values /= [0, 1, 0, 3, 0, 5, 0, 7, 0, 9])) error stop 'strided'
    end if
  end subroutine

  subroutine exchange()
    integer, volatile :: sent(6), received(100)
    HANDLE(MPI_Request) :: requests(2)
    sent = rank
    call MPI_Irecv(received, 100, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(1) IERROR)
    call MPI_Isend(sent, 6, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(2) IERROR)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE IERROR)
    if (any(received(1:6) /= 1 - rank)) error stop 'exchange'
  end subroutine
end module

program bindings
  use halo
  implicit none
  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank IERROR)
  call sum_in_place()
  call from_bottom()
  call strided()
  call exchange()
  call MPI_Barrier(MPI_COMM_WORLD IERROR)
  print '(a, i0)', 'done ', rank
  call MPI_Finalize(ierror)
end program
