# The answer depends on the machine.
cmake_minimum_required(VERSION 3.20)
# Find modules follow their hints to installations that this file makes up.
project(Guided C)
set(top "${PROJECT_BINARY_DIR}/made-up")

function(show)
  foreach(name IN LISTS ARGN)
    if(name MATCHES "^(.+)/(.+)$")
      get_property(${name} TARGET ${CMAKE_MATCH_1} PROPERTY ${CMAKE_MATCH_2})
    endif()
    message("${name}: ${${name}}")
  endforeach()
endfunction()

function(make_files)
  foreach(file IN LISTS ARGN)
    file(WRITE "${top}/${file}" "")
  endforeach()
endfunction()

function(make_library file code)
  file(WRITE "${top}/${file}.c" "${code}\n")
  execute_process(COMMAND "${CMAKE_C_COMPILER}" -shared -fPIC "${top}/${file}.c" -o "${top}/${file}" COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(make_script file code)
  file(WRITE "${top}/${file}" "#!/bin/sh\n${code}\n")
  file(CHMOD "${top}/${file}" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endfunction()

block()
  make_files(h5/lib/libhdf5.so h5/lib/libhdf5_hl.so h5/include/hdf5.h)
  file(WRITE "${top}/h5/include/H5pubconf.h" "#define H5_VERSION \"1.8.1\"\n#define H5_HAVE_PARALLEL 1\n")
  make_script(other/bin/h5cc "echo cc -I/usr/include -lm")
  set(CMAKE_PREFIX_PATH "${top}/other")
  set(HDF5_ROOT "${top}/h5")
  find_package(HDF5 QUIET COMPONENTS C HL)
  show(HDF5_VERSION HDF5_IS_PARALLEL HDF5_INCLUDE_DIRS HDF5_LIBRARIES HDF5_HL_LIBRARIES)
endblock()

block()
  file(WRITE "${top}/h5-package/cmake/hdf5-config.cmake" [[
    set(HDF5_INCLUDE_DIR /packaged/include)
    set(HDF5_ENABLE_PARALLEL ON)
    add_library(hdf5::hdf5-shared SHARED IMPORTED)
    set_target_properties(hdf5::hdf5-shared PROPERTIES IMPORTED_LOCATION /packaged/libhdf5.so)]])
  set(HDF5_ROOT "${top}/h5-package")
  find_package(HDF5 QUIET)
  show(HDF5_IS_PARALLEL HDF5_INCLUDE_DIRS HDF5_LIBRARIES HDF5_C_LIBRARY)
endblock()

block()
  foreach(prefix ssl other)
    make_files(${prefix}/lib/libssl.so ${prefix}/lib/libcrypto.so ${prefix}/include/openssl/ssl.h)
  endforeach()
  set(CMAKE_PREFIX_PATH "${top}/other")
  set(OPENSSL_ROOT_DIR "${top}/ssl")
  find_package(OpenSSL QUIET)
  show(OPENSSL_INCLUDE_DIR OPENSSL_LIBRARIES)
endblock()

block()
  make_library(blas/lib/libblis.so "void sgemm_(void) {}")
  make_library(blas/lib/libflame.so "void cheev_(void) {}")
  make_library(blas/lib/libflexiblas.so "void sgemm_(void) {} void cheev_(void) {}")
  set(CMAKE_PREFIX_PATH "${top}/blas")
  foreach(BLA_VENDOR FlexiBLAS FLAME)
    find_package(LAPACK QUIET)
    show(BLAS_LIBRARIES LAPACK_LIBRARIES)
  endforeach()
endblock()

block()
  make_library(mpi/lib/libown.so [[
    #include <string.h>
    int MPI_Init(int *count, char ***words) { return 0; }
    int MPI_Finalize(void) { return 0; }
    int MPI_Get_library_version(char *text, int *length) { *length = strlen(strcpy(text, "Own 1")); return 0; }]])
  file(WRITE "${top}/mpi/include/mpi.h" [[
#define MPI_VERSION 3
#define MPI_SUBVERSION 1
#define MPI_MAX_LIBRARY_VERSION_STRING 99
int MPI_Init(int *, char ***), MPI_Finalize(void), MPI_Get_library_version(char *, int *);
]])
  make_script(mpi/bin/mpicc "echo cc -I${top}/mpi/include -pthread -O2 -fPIC -fno-common -Wl,-z,relro -Wl,--as-needed -L${top}/mpi/lib -lown")
  set(MPI_COMPILER "${top}/mpi/bin/mpicc")
  set(MPI_C_COMPILE_FLAGS -DOWN)
  set(MPI_DETERMINE_LIBRARY_VERSION ON)
  find_package(MPI QUIET)
  show(MPI_C_COMPILE_OPTIONS MPI_C_LINK_FLAGS)
  show(MPI_C_COMPILER MPI_C_LIBRARIES MPI_C_COMPILE_DEFINITIONS MPI_C_LIBRARY_VERSION_STRING)
endblock()

block()
  make_script(doxygen/doxygen [[
case $1 in --version) echo 1.9.8; exit;; esac
[ "$3" = - ] || exec > "$3"
printf '# Settings\nWARN_LOGFILE           =\n']])
  set(DOXYGEN_EXECUTABLE "${top}/doxygen/doxygen")
  find_package(Doxygen QUIET)
  set(DOXYGEN_WARN_LOGFILE warnings.log)
  doxygen_add_docs(manual)
  file(STRINGS "${CMAKE_CURRENT_BINARY_DIR}/Doxyfile.manual" log_setting REGEX "^WARN_LOGFILE")
  show(log_setting)
endblock()

block()
  set(OpenMP_C_FLAGS -fopenmp)
  set(OpenMP_C_LIB_NAMES own)
  set(OpenMP_own_LIBRARY "${top}/mpi/lib/libown.so")
  find_package(OpenMP QUIET)
  show(OpenMP_C_VERSION OpenMP_C_LIBRARIES)
endblock()

block()
  make_files(gl/lib/libGL.so gl/lib/libOpenGL.so gl/lib/libGLX.so gl/include/GL/gl.h gl/include/GL/glx.h)
  set(CMAKE_PREFIX_PATH "${top}/gl")
  set(OpenGL_GL_PREFERENCE LEGACY)
  find_package(OpenGL QUIET COMPONENTS OpenGL)
  show(OpenGL::OpenGL/IMPORTED_LOCATION OpenGL::GLX/IMPORTED_LOCATION)
endblock()

block()
  make_script(wx/wx-config "case \"$*\" in *static=yes*) exit 1;; *cxxflags) echo -I${top};; *libs*) echo -pthread;; esac")
  file(WRITE "${top}/wx/version.h" "")
  foreach(part MAJOR_VERSION MINOR_VERSION RELEASE_NUMBER SUBRELEASE_NUMBER)
    file(APPEND "${top}/wx/version.h" "\n#define wx${part} 3\n")
  endforeach()
  set(wxWidgets_CONFIG_EXECUTABLE "${top}/wx/wx-config")
  set(wxWidgets_USE_STATIC ON)
  find_package(wxWidgets QUIET)
  show(wxWidgets_FOUND wxWidgets_USE_STATIC)
endblock()

block()
  make_script(tools/bison "echo 'bison (GNU Bison) 3.1.4'; echo More")
  set(BISON_EXECUTABLE "${top}/tools/bison")
  find_package(BISON QUIET)
  show(BISON_VERSION)
endblock()

block()
  set(CMAKE_CROSSCOMPILING ON)
  make_files(python/include/python3.9/Python.h python/include/python3.9/pyconfig.h)
  file(WRITE "${top}/python/include/python3.9/patchlevel.h" "#define PY_VERSION \"3.9.1\"\n")
  make_script(python/bin/python3.9-config "case $1 in
    --help) echo 'Usage: --abiflags --configdir --extension-suffix';;
    --prefix) echo ${top}/python;;
    --includes) echo -I${top}/python/include/python3.9;;
    --configdir) echo config-3.9-${CMAKE_LIBRARY_ARCHITECTURE};;
    --extension-suffix) echo .cpython-39-${CMAKE_LIBRARY_ARCHITECTURE}.so;; esac")
  set(Python3_ROOT_DIR "${top}/python")
  find_package(Python3 3.9 EXACT QUIET COMPONENTS Development.Module)
  show(Python3_VERSION Python3_SOABI)
endblock()

block()
  make_files(old/lib/libicuuc.so old/lib/libicuio.so old/include/unicode/utypes.h old/include/libxml/xpath.h)
  set(CMAKE_PREFIX_PATH "${top}/old")
  set(LIBXML2_LIBRARIES /given/libxml2.so)
  find_package(LibXml2 QUIET)
  find_package(ICU QUIET COMPONENTS uc)
  find_package(ICU QUIET COMPONENTS io)
  show(LibXml2::LibXml2/IMPORTED_LOCATION ICU_LIBRARIES)
endblock()

block()
  set(CMAKE_SYSTEM_NAME Windows)
  find_package(Threads QUIET)
  show(CMAKE_USE_WIN32_THREADS_INIT)
endblock()

block()
  set(CMAKE_MINIMUM_REQUIRED_VERSION 2.4)
  include("${CMAKE_ROOT}/Modules/CMakeExportBuildSettings.cmake")
  include(CMakeImportBuildSettings)
  cmake_export_build_settings("${top}/settings.cmake")
  cmake_import_build_settings("${top}/settings.cmake")
  file(GLOB settings "${top}/settings.*")
  show(settings)
endblock()

find_file(beside ../include/hdf5.h PATHS "${top}/h5/lib" NO_DEFAULT_PATH)
include("${CMAKE_ROOT}/Modules/CMakeParseImplicitLinkInfo.cmake")
cmake_parse_implicit_link_info("cc -v\n /usr/bin/ld -o a a.o -L/one -lgomp -lc\n" libraries folders frameworks log "")
show(beside libraries folders)

# A dependency is looked for again when it becomes required.
file(WRITE "${top}/packages/InnerConfig.cmake" [[message("Inner ${Inner_FIND_REQUIRED}")]])
file(WRITE "${top}/packages/OuterConfig.cmake" "include(CMakeFindDependencyMacro)\nfind_dependency(Inner)")
set(CMAKE_PREFIX_PATH "${top}/packages")
foreach(demand "" QUIET REQUIRED REQUIRED)
  find_package(Outer ${demand})
endforeach()

# Projects call the commands that a module has included for itself.
include(GenerateExportHeader)
find_package(BZip2 QUIET)
foreach(command check_c_compiler_flag check_cxx_source_compiles cmake_push_check_state)
  if(COMMAND ${command})
    message(${command})
  endif()
endforeach()
