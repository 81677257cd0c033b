cmake_minimum_required(VERSION 4.4)
project(Forms VERSION 2.1 DESCRIPTION "Every way to install" SPDX_LICENSE MIT LANGUAGES C)

add_library(base SHARED part.c)
add_library(front STATIC part.c)
target_link_libraries(front PUBLIC base PRIVATE m)
target_compile_definitions(front INTERFACE LEVEL=2 PLAIN)
target_sources(front PUBLIC FILE_SET HEADERS FILES part.h PRIVATE FILE_SET own TYPE HEADERS FILES own.h)
add_executable(tool main.c)
target_link_libraries(tool base)
set_property(TARGET tool PROPERTY POST_INSTALL_SCRIPT ${CMAKE_SOURCE_DIR}/after.cmake)

install(FILES part.h DESTINATION .)
install(TARGETS base front EXPORT forms FILE_SET HEADERS FILE_SET own)
install(TARGETS tool RUNTIME_DEPENDENCIES PRE_INCLUDE_REGEXES "^libc\\." "base" PRE_EXCLUDE_REGEXES ".")
install(PACKAGE_INFO Forms EXPORT forms DEFAULT_TARGETS front)
install(EXPORT_ANDROID_MK forms DESTINATION share/ndk)
export(PACKAGE_INFO Forms EXPORT forms LOWER_CASE_FILE)

install(DIRECTORY "" DESTINATION empty)
install(CODE [[file(TOUCH "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/unwanted")]] ALL_COMPONENTS EXCLUDE_FROM_ALL)
install_files(/old .h part.c)
install_programs(/old/bin "^after")
install_targets(/old/lib front)

# What an empty variable or a repeated keyword leaves of a call.
install(DIRECTORY ./ DESTINATION "" EXCLUDE_FROM_ALL)
install(FILES part.c FILES main.c DESTINATION repeated RENAME "" TYPE "" FILES own.h)
install(TARGETS base DESTINATION repeated TARGETS front)
install(SCRIPT CODE "" COMPONENT Unspecified OPTIONAL)
source_group(FILES part.c)

add_library(linked SHARED part.c)
set_target_properties(linked PROPERTIES SOVERSION 1 PUBLIC_HEADER part.h)
install(TARGETS linked LIBRARY DESTINATION link-only NAMELINK_ONLY PUBLIC_HEADER DESTINATION link-only)

add_library(nested MODULE part.c)
set_target_properties(nested PROPERTIES PREFIX "" OUTPUT_NAME package/nested)
file(GENERATE OUTPUT nested.txt CONTENT "$<TARGET_FILE_DIR:nested> $<TARGET_FILE_NAME:nested>")

add_custom_target(once_installed COMMAND tool)
add_dependencies(once_installed install)
