module square
  interface
    module integer function area()
    end function
  end interface
end module
