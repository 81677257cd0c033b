# Each file comes before those whose modules it needs.
add_library(geometry SHARED square_body.f90 square.f90)
set_target_properties(geometry PROPERTIES Fortran_MODULE_DIRECTORY modules)
target_include_directories(geometry PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/modules PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
add_library(sides STATIC sides.f90)
set_target_properties(sides PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(geometry PRIVATE sides)
