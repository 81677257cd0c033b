program main
  use square
#ifdef WITH_UNITS
  use units
#else
  use absent
#endif
  interface
    subroutine report(number) bind(c)
      use, intrinsic :: iso_c_binding
      integer(c_int), value :: number
    end subroutine
  end interface
  call legacy
  call report(area() * scale)
end program
