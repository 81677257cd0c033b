module sides
  include "side.inc"
end module
