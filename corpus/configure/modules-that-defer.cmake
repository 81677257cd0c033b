cmake_minimum_required(VERSION 3.25)
# A package's own file answers for TIFF, and for VTK and ITK, whose modules CMake documents but no longer has.
project(Retired NONE)
foreach(package VTK ITK)
  set(${package}_DIR "${PROJECT_BINARY_DIR}")
  file(WRITE "${PROJECT_BINARY_DIR}/${package}Config.cmake" "message(\"${package} answers\")")
  find_package(${package} REQUIRED)
endforeach()

set(Tiff_DIR "${PROJECT_BINARY_DIR}")
file(WRITE "${Tiff_DIR}/TiffConfig.cmake" [[
add_library(TIFF::tiff SHARED IMPORTED)
set_target_properties(TIFF::tiff PROPERTIES IMPORTED_CONFIGURATIONS RELEASE IMPORTED_LOCATION_RELEASE /tiff/libtiff.so
  INTERFACE_INCLUDE_DIRECTORIES /tiff/include)]])
file(WRITE "${Tiff_DIR}/TiffConfigVersion.cmake" "set(PACKAGE_VERSION 4.6.0)")
find_package(TIFF)
get_property(links TARGET TIFF::TIFF PROPERTY INTERFACE_LINK_LIBRARIES)
message("${TIFF_LIBRARIES} ${TIFF_INCLUDE_DIRS} ${links}")
