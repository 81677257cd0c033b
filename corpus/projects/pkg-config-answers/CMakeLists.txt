cmake_minimum_required(VERSION 3.25)
# Projects ask pkg-config through a private macro of FindPkgConfig.
project(Asking NONE)
set(ENV{PKG_CONFIG_PATH} "${PROJECT_SOURCE_DIR}")
find_package(PkgConfig REQUIRED)
_pkgconfig_invoke(own OWN PLUGINS "" --variable=plugins)
_pkgconfig_invoke(own OWN HEADERS "(^| )-I" --cflags-only-I)
_pkgconfig_invoke(absent OWN NOTHING "" --cflags)
file(WRITE "${PROJECT_BINARY_DIR}/answers.txt" "${OWN_PLUGINS}\n$CACHE{OWN_HEADERS}\n${OWN_NOTHING}\n")
