! What Fortran's IEEE modules see, in every thread of a team.
program halting
  use ieee_exceptions
  implicit none
  real(8), volatile :: zero = 0, quotient
  logical :: halts, raised
  !$omp parallel num_threads(3) private(quotient)
  quotient = 1 / zero ! in the team
  !$omp end parallel
  call ieee_get_halting_mode(ieee_divide_by_zero, halts)
  call ieee_get_flag(ieee_divide_by_zero, raised)
  print *, halts, raised
end program
