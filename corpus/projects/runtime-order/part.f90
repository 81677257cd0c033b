subroutine in_fortran
  print *, 1
end subroutine
