cmake_minimum_required(VERSION 3.25)
# Keywords of a dropped form of add_custom_command() only draw a warning.
project(Leftovers NONE)
add_custom_target(manual)
add_custom_command(TARGET manual DEPENDS manual.in COMMAND echo OUTPUTS manual.1)
add_custom_command(OUTPUT page OUTPUTS other COMMAND echo TARGET "")
add_custom_command(TARGET manual POST_BUILD COMMAND echo DEPENDS)
add_custom_command(OUTPUT page APPEND COMMAND echo COMMENT two words VERBATIM)
