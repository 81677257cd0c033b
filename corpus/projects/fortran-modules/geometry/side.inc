integer, parameter :: side = 3
