# Finds an implementation of BLAS: the one that BLA_VENDOR names, or the first of those it knows that links.

include(FindPackageHandleStandardArgs)
include(Internal/LinearAlgebra)

# Only a cache entry presets the result, so that a second search can ask for another vendor.
unset(BLAS_LIBRARIES)
if(NOT BLAS_LIBRARIES AND BLA_PREFER_PKGCONFIG)
  _linear_algebra_from_pkg_config(BLAS blas)
endif()
if(NOT BLAS_LIBRARIES AND _linear_algebra_can_link AND BLA_VENDOR STREQUAL "All")
  _linear_algebra_check(BLAS sgemm "" "" "")
endif()
if(NOT BLAS_LIBRARIES AND _linear_algebra_can_link AND NOT BLAS_WORKS)
  set(_blas_has_threads FALSE)
  if(CMAKE_C_COMPILER_LOADED OR CMAKE_CXX_COMPILER_LOADED)
    set(_blas_has_threads TRUE)
  endif()
  if(BLA_VENDOR MATCHES "^(All|Intel)" AND _blas_has_threads)
    _linear_algebra_threads()
  endif()
  set(_blas_mkl mkl_intel_${_linear_algebra_interface})
  set(_blas_mkl_threads mkl_intel_thread,mkl_core,iomp5)
  if(CMAKE_Fortran_COMPILER_LOADED AND CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
    set(_blas_mkl mkl_gf_${_linear_algebra_interface})
    set(_blas_mkl_threads mkl_gnu_thread,mkl_core,gomp)
  endif()

  # A pattern for BLA_VENDOR, and the libraries of that implementation.
  set(_blas_vendors
    Intel10_32 mkl_intel,${_blas_mkl_threads}
    "Intel10_64i?lp" ${_blas_mkl},${_blas_mkl_threads}
    "Intel10_64i?lp_seq" ${_blas_mkl},mkl_sequential,mkl_core
    Intel mkl,guide
    Intel mkl_ia32,guide
    Intel mkl_em64t,guide
    Intel10_64_dyn mkl_rt
    Goto goto2
    FlexiBLAS flexiblas${_linear_algebra_suffix}
    OpenBLAS openblas${_linear_algebra_suffix}
    "Arm(_ilp64)?" armpl_${_linear_algebra_interface}
    "Arm(_ilp64)?_mp" armpl_${_linear_algebra_interface}_mp
    FLAME blis${_linear_algebra_suffix}
    AOCL blis
    AOCL_mt blis-mt
    ATLAS blas,f77blas,atlas
    PhiPACK sgemm,dgemm,blas
    CXML cxml
    DXML dxml
    SunPerf sunperf,sunmath
    SCSL scs
    SCSL_mp scs_mp
    SGIMATH complib.sgimath
    IBMESSL essl
    IBMESSL_SMP esslsmp
    ACML acml,acml_mv
    ACML_MP acml_mp,acml_mv
    ACML_GPU acml,acml_mv,CALBLAS
    Apple Accelerate
    NAS vecLib
    EML eml
    EML_mt eml_mt
    Fujitsu_SSL2 fjlapack
    Fujitsu_SSL2BLAMP fjlapackex
    Fujitsu_SSL2SVE fjlapacksve
    Fujitsu_SSL2BLAMPSVE fjlapackexsve
    NVPL -
    NVHPC blas
    libblastrampoline blastrampoline
    Generic blas${_linear_algebra_suffix})
  while(_blas_vendors AND NOT BLAS_LIBRARIES)
    list(POP_FRONT _blas_vendors _blas_vendor _blas_names)
    if(_blas_vendor STREQUAL "NVPL")
      _linear_algebra_from_nvpl(BLAS blas)
    elseif(BLA_VENDOR MATCHES "^(All|${_blas_vendor})$" AND (_blas_has_threads OR NOT _blas_vendor MATCHES "^Intel"))
      set(_blas_extras "")
      if(_blas_vendor MATCHES "^Intel")
        set(_blas_extras ${CMAKE_THREAD_LIBS_INIT} -lm -ldl)
      endif()
      string(REPLACE "," ";" _blas_names "${_blas_names}")
      set(_blas_routine sgemm)
      if(_blas_vendor STREQUAL "ATLAS")
        set(_blas_routine dgemm)
      endif()
      _linear_algebra_check(BLAS ${_blas_routine} "${_blas_names}" "" "${_blas_extras}")
      if(NOT BLAS_LIBRARIES AND BLA_STATIC AND _blas_vendor STREQUAL "OpenBLAS" AND _blas_has_threads)
        _linear_algebra_threads()
        _linear_algebra_check(BLAS sgemm ${_blas_names} "" "${CMAKE_THREAD_LIBS_INIT};-lm")
      endif()
    endif()
  endwhile()
endif()

set(_blas_needs BLAS_LIBRARIES)
if(BLAS_WORKS AND NOT BLAS_LIBRARIES)
  set(_blas_needs BLAS_WORKS)
endif()
find_package_handle_standard_args(BLAS REQUIRED_VARS ${_blas_needs})
if(BLAS_FOUND AND NOT TARGET BLAS::BLAS)
  add_library(BLAS::BLAS INTERFACE IMPORTED)
  set_target_properties(BLAS::BLAS PROPERTIES INTERFACE_LINK_LIBRARIES "${BLAS_LIBRARIES}"
    INTERFACE_LINK_OPTIONS "${BLAS_LINKER_FLAGS}")
endif()
