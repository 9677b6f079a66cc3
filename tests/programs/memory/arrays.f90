program arrays
  implicit none
  real(8), allocatable :: field(:, :)
  integer, pointer :: lost(:)
  allocate(field(100, 50)) ! freed
  allocate(lost(25)) ! lost
  field = 1
  deallocate(field)
end program
