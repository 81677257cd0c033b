# The answer depends on the machine.
cmake_minimum_required(VERSION 3.27)
project(mpi_not_found C)
set(MPI_C_COMPILER "${CMAKE_BINARY_DIR}/absent")
find_package(MPI QUIET)
get_target_property(libraries MPI::MPI_C INTERFACE_LINK_LIBRARIES)
message("found: ${MPI_C_FOUND}; the target links: ${libraries}")
