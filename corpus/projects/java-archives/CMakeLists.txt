cmake_minimum_required(VERSION 3.22)
# Java archives are compiled, packed, exported and documented with CMake's commands.
project(Archives C)
find_package(Java REQUIRED COMPONENTS Development)
include(UseJava)
set(CMAKE_JAVA_COMPILE_FLAGS -g -nowarn)

add_jar(greeting org/demo/Greeting.java data/text.txt VERSION 1.2 OUTPUT_DIR ${PROJECT_BINARY_DIR}/jars
  GENERATE_NATIVE_HEADERS greeting-native DESTINATION INSTALL include)
set(CMAKE_JNI_TARGET TRUE)
add_jar(program SOURCES org/demo/Main.java RESOURCES NAMESPACE org/demo data/text.txt INCLUDE_JARS greeting
  ENTRY_POINT org.demo.Main OUTPUT_NAME hello)
add_jar(texts data/text.txt MANIFEST manifest.txt)
export_jars(TARGETS greeting program NAMESPACE demo:: FILE ${PROJECT_BINARY_DIR}/jars.cmake)
# Archives and pages hold the time of their making, so none is installed.
add_subdirectory(org EXCLUDE_FROM_ALL)
find_jar(ABSENT NAMES absent VERSIONS 1.0 PATHS data)

set(report "")
foreach(target greeting program texts greeting-native)
  foreach(property INSTALL_FILES JNI_SYMLINK JAR_FILE CLASSDIR NATIVE_HEADERS_DIRECTORY INTERFACE_INCLUDE_DIRECTORIES)
    get_target_property(value ${target} ${property})
    string(APPEND report "${target} ${property} ${value}\n")
  endforeach()
endforeach()
file(WRITE ${PROJECT_BINARY_DIR}/report.txt "${report}")
