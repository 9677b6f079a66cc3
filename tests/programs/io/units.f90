program units
  character(len=4096) :: text = 'x'
  open (10, file='unit', access='stream')
  write (10) text
  close (10)
  open (10, file='unit', access='stream')
  read (10) text
  close (10)
end program
