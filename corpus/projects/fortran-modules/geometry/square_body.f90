submodule (square) body
  use sides
contains
  module procedure area
    area = side * side
  end procedure
end submodule
