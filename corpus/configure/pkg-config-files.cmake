cmake_minimum_required(VERSION 4.1)
# cmake_pkg_config() reads .pc files by itself: variables, versions, requirements and faults.
project(Reading NONE)
set(folder "${PROJECT_BINARY_DIR}/pc")
file(WRITE "${folder}/base.pc" "Name: Base\r\nDescription:\r\nVersion: 1.10~rc1\r\nCflags: -DBASE\r\nLibs: -lbase\r\n")
file(WRITE "${folder}/broken.pc" "Name: Broken\nno separator\n")
file(WRITE "${folder}/needy.pc" "Name: Needy\nDescription:\nVersion: 1\nRequires: base >= 1.10\n")
file(WRITE "${folder}/top.pc" [[
prefix=/opt/top # a comment
Name: Top \# one
Description: costs $$1, \
  in ${prefix}${undefined}
Version: 2.0
Requires: base > 1.9, own
Cflags: -I${prefix}/include -I/system -pthread
Libs: -L${prefix}/lib -ltop -Wl,-z,now
Libs.private: -lm
]])
set(where ENV_MODE IGNORE PC_PATH "${folder}")

cmake_pkg_config(EXTRACT top ">=2" ${where} SYSTEM_INCLUDE_DIRS /system ALLOW_SYSTEM_INCLUDES OFF)
foreach(name NAME DESCRIPTION VERSION REQUIRES CFLAGS INCLUDES COMPILE_OPTIONS LIBDIRS LIBNAMES LINK_OPTIONS LIBS_PRIVATE)
  message("${name}: ${CMAKE_PKG_CONFIG_${name}}")
endforeach()
cmake_pkg_config(EXTRACT top ${where} PC_SYSROOT_DIR /root-of-target)
message("${CMAKE_PKG_CONFIG_LIBS}")
cmake_pkg_config(EXTRACT top 2 EXACT ${where})
cmake_pkg_config(EXTRACT top QUIET STRICTNESS STRICT ${where})
cmake_pkg_config(EXTRACT broken STRICTNESS BEST_EFFORT ${where})
message("${CMAKE_PKG_CONFIG_NAME}")

cmake_pkg_config(IMPORT needy ${where})
cmake_pkg_config(IMPORT top ${where})
add_library(mine INTERFACE)
cmake_pkg_config(IMPORT top NAME summit BIND_PC_REQUIRES own=mine ${where})
get_property(links TARGET PkgConfig::summit PROPERTY INTERFACE_LINK_LIBRARIES)
message("${PKGCONFIG_needy_FOUND} ${PKGCONFIG_top_FOUND} ${links}")
cmake_pkg_config(POPULATE absent REQUIRED ${where})
