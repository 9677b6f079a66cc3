! Annotations for Fortran. They are those of annotate.h, with a handle as the first argument where C
! returns one. Trailing blanks are no part of a name. Link with libsonde_annotate.a.
!
! The module holds only interfaces and constants. The sonde.mod beside this file is gfortran's; for
! another compiler, compile this file with it.
module sonde
  use, intrinsic :: iso_c_binding, only: c_double, c_int, c_int64_t
  implicit none
  private

  ! The kind of the integers that hold regions, metrics and topologies.
  integer, parameter, public :: sonde_handle = c_int64_t
  integer(c_int), parameter, public :: sonde_per_iteration = 1
  integer(c_int), parameter, public :: sonde_sum = 0, sonde_level = 1

  public :: sonde_begin, sonde_end, sonde_region, sonde_enter, sonde_leave, sonde_parameter
  public :: sonde_metric, sonde_value, sonde_pause, sonde_resume, sonde_is_recording
  public :: sonde_metadata, sonde_topology, sonde_axis, sonde_position

  interface sonde_begin
    subroutine sonde_f_begin(name)
      character(len=*), intent(in) :: name
    end subroutine
  end interface

  interface sonde_end
    subroutine sonde_f_end(name)
      character(len=*), intent(in) :: name
    end subroutine
  end interface

  interface sonde_region
    subroutine sonde_f_region(region, name, flags)
      import
      integer(sonde_handle), intent(out) :: region
      character(len=*), intent(in) :: name
      integer(c_int), intent(in) :: flags
    end subroutine
  end interface

  interface sonde_enter
    subroutine sonde_f_enter(region)
      import
      integer(sonde_handle), intent(in) :: region
    end subroutine
  end interface

  interface sonde_leave
    subroutine sonde_f_leave(region)
      import
      integer(sonde_handle), intent(in) :: region
    end subroutine
  end interface

  interface sonde_parameter
    subroutine sonde_f_text(name, value)
      character(len=*), intent(in) :: name, value
    end subroutine
    subroutine sonde_f_int(name, value)
      import
      character(len=*), intent(in) :: name
      integer(c_int), intent(in) :: value
    end subroutine
    subroutine sonde_f_long(name, value)
      import
      character(len=*), intent(in) :: name
      integer(c_int64_t), intent(in) :: value
    end subroutine
  end interface

  interface sonde_metric
    subroutine sonde_f_metric(metric, name, unit, kind)
      import
      integer(sonde_handle), intent(out) :: metric
      character(len=*), intent(in) :: name, unit
      integer(c_int), intent(in) :: kind
    end subroutine
  end interface

  interface sonde_value
    subroutine sonde_f_value(metric, value)
      import
      integer(sonde_handle), intent(in) :: metric
      real(c_double), intent(in) :: value
    end subroutine
  end interface

  interface sonde_pause
    subroutine sonde_f_pause()
    end subroutine
  end interface

  interface sonde_resume
    subroutine sonde_f_resume()
    end subroutine
  end interface

  interface sonde_metadata
    subroutine sonde_f_metadata(name, value)
      character(len=*), intent(in) :: name, value
    end subroutine
  end interface

  interface sonde_topology
    subroutine sonde_f_topology(topology, name, axis_count)
      import
      integer(sonde_handle), intent(out) :: topology
      character(len=*), intent(in) :: name
      integer(c_int), intent(in) :: axis_count
    end subroutine
  end interface

  interface sonde_axis
    subroutine sonde_f_axis(topology, name, size, periodic)
      import
      integer(sonde_handle), intent(in) :: topology
      character(len=*), intent(in) :: name
      integer(c_int), intent(in) :: size
      logical, intent(in) :: periodic
    end subroutine
  end interface

  interface sonde_position
    subroutine sonde_f_position(topology, count, coordinates)
      import
      integer(sonde_handle), intent(in) :: topology
      integer(c_int), intent(in) :: count, coordinates(*)
    end subroutine
  end interface

  interface sonde_is_recording
    logical function sonde_f_is_recording()
    end function
  end interface
end module sonde
