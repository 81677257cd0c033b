module units
  integer, parameter :: scale = 2
end module
