! Every routine of the Fortran module. tour.py does the same.
program tour
  use sonde
  implicit none
  integer(sonde_handle) :: step, cells, grid
  integer :: i

  call sonde_metadata("mesh", "fine  ")
  call sonde_topology(grid, "grid", 1)
  call sonde_axis(grid, "x", 4, .true.)
  call sonde_position(grid, 1, [3])
  call sonde_metric(cells, "cells", "", sonde_sum)
  call sonde_region(step, "step", sonde_per_iteration)
  do i = 1, 2
    call sonde_enter(step)
    call sonde_begin("inner")
    call sonde_parameter("n", 7)
    call sonde_parameter("big", 5000000000_8)
    call sonde_parameter("kind", "cg")
    call sonde_value(cells, 2.5d0)
    call sonde_end("inner")
    call sonde_leave(step)
  end do
  call sonde_pause()
  call sonde_value(cells, 100d0)
  if (sonde_is_recording()) error stop
  call sonde_resume()
  call sonde_begin("last")
  call sonde_end("last")
end program
