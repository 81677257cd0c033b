module plain
  use units
  integer, parameter :: one = scale / 2
end module
