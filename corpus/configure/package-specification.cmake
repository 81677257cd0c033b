cmake_minimum_required(VERSION 4.3)
# A package in the Common Package Specification, with a configuration file and a dependency.
project(Specified NONE)
set(CMAKE_PREFIX_PATH "${PROJECT_BINARY_DIR}")
set(head [["cps_version": "0.14.0", "cps_path": "@prefix@/lib/cps"]])
file(WRITE "${PROJECT_BINARY_DIR}/lib/cps/base.cps" "{${head}, \"name\": \"Base\", \"components\": {\"b\": {\"type\": \"interface\"}}}")
file(WRITE "${PROJECT_BINARY_DIR}/lib/cps/top.cps" "{${head}," [[
  "name": "Top", "version": "1.4", "compat_version": "1.2", "default_components": ["t"],
  "requires": {"Base": {"components": ["b"]}},
  "components": {"t": {"type": "archive", "includes": ["@prefix@/include"], "requires": ["Base:b"],
    "definitions": {"*": {"A": null}, "c": {"B": "1"}}, "compile_features": ["c++17"], "link_libraries": ["m"]}}}]])
file(WRITE "${PROJECT_BINARY_DIR}/lib/cps/top@release.cps" [[
  {"name": "Top", "configuration": "release", "components": {"t": {"location": "@prefix@/lib/libt.a"}}}]])
find_package(Top 1.1)
find_package(Top COMPONENTS none)
find_package(Top 1.3 REQUIRED)
foreach(property TYPE IMPORTED_LOCATION_RELEASE INTERFACE_INCLUDE_DIRECTORIES INTERFACE_COMPILE_DEFINITIONS
    INTERFACE_COMPILE_FEATURES INTERFACE_LINK_LIBRARIES)
  get_property(value TARGET Top::t PROPERTY ${property})
  message("${property}: ${value}")
endforeach()
