cmake_minimum_required(VERSION 3.25)
# Each bundled Find module in packages.txt gives CMake's answer, whether or not its package is installed.
project(Finding C CXX)

function(report package)
  find_package(${package} QUIET)
  string(TOUPPER ${package} capitals)
  set(text "")
  if(${package}_FOUND)
    set(text "${package} ${${package}_VERSION}\n  ${${capitals}_LIBRARIES}${${package}_LIBRARIES}\n")
  endif()
  file(APPEND "${PROJECT_BINARY_DIR}/report.txt" "${text}")
endfunction()

file(WRITE "${PROJECT_BINARY_DIR}/report.txt" "")
file(STRINGS packages.txt rows REGEX "^[^#]")
foreach(row IN LISTS rows)
  string(REGEX MATCH "^[^ ]+" package "${row}")
  report(${package})
endforeach()
# A second search takes the first one's results as hints.
find_package(MPI QUIET)
