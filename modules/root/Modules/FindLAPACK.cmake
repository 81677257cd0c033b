# Finds an implementation of LAPACK that goes with the BLAS that is found.

include(FindPackageHandleStandardArgs)
include(Internal/LinearAlgebra)

set(_lapack_options "")
if(LAPACK_FIND_QUIETLY)
  list(APPEND _lapack_options QUIET)
endif()
if(LAPACK_FIND_REQUIRED)
  list(APPEND _lapack_options REQUIRED)
endif()
if(_linear_algebra_can_link)
  find_package(BLAS ${_lapack_options})
endif()

# Only a cache entry presets the result, so that a second search can ask for another vendor.
unset(LAPACK_LIBRARIES)
set(_lapack_reason "")
if(NOT _linear_algebra_can_link)
  set(_lapack_reason "FindLAPACK requires Fortran, C, or C++ to be enabled.")
elseif(NOT BLAS_FOUND)
  set(_lapack_reason "LAPACK could not be found because dependency BLAS could not be found.")
elseif(NOT LAPACK_LIBRARIES)
  set(LAPACK_LINKER_FLAGS ${BLAS_LINKER_FLAGS})
  if(BLA_PREFER_PKGCONFIG)
    _linear_algebra_from_pkg_config(LAPACK lapack)
  endif()
  if(LAPACK_LIBRARIES)
    list(APPEND LAPACK_LIBRARIES ${BLAS_LIBRARIES})
  elseif(BLA_VENDOR MATCHES "^(All|Intel)" AND (CMAKE_C_COMPILER_LOADED OR CMAKE_CXX_COMPILER_LOADED))
    # Many implementations of BLAS hold LAPACK too.
    _linear_algebra_check(LAPACK cheev "" "${BLAS_LIBRARIES}" "${CMAKE_THREAD_LIBS_INIT};-lm;-ldl")
  endif()
  set(_lapack_arm armpl_${_linear_algebra_interface})
  # A pattern for BLA_VENDOR, and the library of that implementation.
  set(_lapack_vendors
    Intel mkl_lapack
    Goto goto2
    FlexiBLAS flexiblas${_linear_algebra_suffix}
    OpenBLAS openblas${_linear_algebra_suffix}
    "Arm(_ilp64)?" ${_lapack_arm}
    "Arm(_ilp64)?_mp" ${_lapack_arm}_mp
    FLAME flame
    "AOCL(_mt)?" flame
    SCSL scs
    Apple Accelerate
    NAS vecLib
    NVPL -
    "Generic|ATLAS|NVHPC" lapack${_linear_algebra_suffix})
  while(_lapack_vendors AND NOT LAPACK_LIBRARIES)
    list(POP_FRONT _lapack_vendors _lapack_vendor _lapack_name)
    set(_lapack_flags "")
    if(_lapack_vendor MATCHES "^AOCL")
      set(_lapack_flags -fopenmp)
    elseif(_lapack_vendor MATCHES "^Generic" AND BLA_STATIC)
      set(_lapack_flags -lgfortran -lm)
    endif()
    if(_lapack_vendor STREQUAL "NVPL")
      _linear_algebra_from_nvpl(LAPACK lapack)
    elseif(BLA_VENDOR MATCHES "^(All|${_lapack_vendor})$")
      _linear_algebra_check(LAPACK cheev ${_lapack_name} "${BLAS_LIBRARIES}" "${_lapack_flags}")
    endif()
  endwhile()
  if(NOT LAPACK_LIBRARIES AND BLA_VENDOR MATCHES "^(All|IBMESSL|ACML|Fujitsu|EML|SunPerf|libblastrampoline)")
    _linear_algebra_check(LAPACK cheev "" "${BLAS_LIBRARIES}" "")
  endif()
endif()

find_package_handle_standard_args(LAPACK REQUIRED_VARS LAPACK_LIBRARIES REASON_FAILURE_MESSAGE "${_lapack_reason}")
if(LAPACK_FOUND AND NOT TARGET LAPACK::LAPACK)
  set(_lapack_own ${LAPACK_LIBRARIES})
  list(REMOVE_ITEM _lapack_own "" ${BLAS_LIBRARIES})
  list(APPEND _lapack_own BLAS::BLAS)
  add_library(LAPACK::LAPACK INTERFACE IMPORTED)
  set_target_properties(LAPACK::LAPACK PROPERTIES INTERFACE_LINK_LIBRARIES "${_lapack_own}"
    INTERFACE_LINK_OPTIONS "${LAPACK_LINKER_FLAGS}")
endif()
