cmake_minimum_required(VERSION 3.25)
# The modules with which a library ships: export header, package files, OpenMP, CTest and CPack.
project(Shipped VERSION 2.1.0 LANGUAGES C)
include(CMakePackageConfigHelpers)
include(CTest)
include(GenerateExportHeader)
include(GNUInstallDirs)
find_package(OpenMP REQUIRED)

add_library(shipped SHARED shipped.c)
generate_export_header(shipped)
target_include_directories(shipped PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}>)
target_link_libraries(shipped PRIVATE OpenMP::OpenMP_C)
set_target_properties(shipped PROPERTIES C_VISIBILITY_PRESET hidden)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Shipped)
configure_package_config_file(ShippedConfig.cmake.in ShippedConfig.cmake INSTALL_DESTINATION ${package_dir}
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(ShippedConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS shipped COMPONENT runtime)
install(FILES ${PROJECT_BINARY_DIR}/shipped_export.h TYPE INCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/ShippedConfig.cmake ${PROJECT_BINARY_DIR}/ShippedConfigVersion.cmake
  DESTINATION ${package_dir})
include(CPack)
cpack_add_component(runtime REQUIRED)
