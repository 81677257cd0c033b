cmake_minimum_required(VERSION 3.10)
project(sources_without_extensions C)
cmake_policy(SET CMP0115 OLD)

# Both the list and the property leave the extension out.
set_property(SOURCE listed PROPERTY COMPILE_DEFINITIONS LISTED)
# The two spellings name one file, in either order.
set_property(SOURCE mixed PROPERTY COMPILE_DEFINITIONS FIRST)
set_property(SOURCE mixed.c APPEND PROPERTY COMPILE_DEFINITIONS SECOND)
set_property(SOURCE other.c PROPERTY COMPILE_DEFINITIONS FIRST)
set_property(SOURCE other APPEND PROPERTY COMPILE_DEFINITIONS SECOND)
add_library(parts STATIC listed named.c mixed.c other.c)
set_property(SOURCE named PROPERTY COMPILE_DEFINITIONS NAMED)
get_property(definitions SOURCE other PROPERTY COMPILE_DEFINITIONS)
file(WRITE ${CMAKE_BINARY_DIR}/definitions.txt "${definitions}")

# An output is known by its whole name.
add_custom_command(OUTPUT tool COMMAND ${CMAKE_COMMAND} -E touch tool)
set_source_files_properties(tool PROPERTIES GENERATED ON)
add_custom_target(run DEPENDS tool)
target_sources(parts PRIVATE tool.c)

# The file appears only after its property is set.
set_property(SOURCE made written PROPERTY COMPILE_DEFINITIONS EARLY)
add_custom_command(OUTPUT made.c COMMAND ${CMAKE_COMMAND} -E touch made.c)
file(WRITE ${CMAKE_BINARY_DIR}/written.c "")
target_sources(parts PRIVATE made.c written.c)

configure_file(filled.c.in filled.c)
add_library(by_path STATIC ${CMAKE_BINARY_DIR}/filled.c)
add_library(by_name STATIC filled.c)
