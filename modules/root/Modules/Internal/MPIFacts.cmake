# What FindMPI learns only by running a program, when the project asks for it.

# Sets <result> to what a program prints, if it builds and succeeds.
function(_mpi_run result language code)
  # A file remembers it, since a cache entry holds one line.
  set(answer "${CMAKE_BINARY_DIR}/CMakeFiles/FindMPI/${result}.txt")
  if(NOT _${result}_STATUS EQUAL 0 OR NOT EXISTS "${answer}")
    try_run(_${result}_STATUS _${result}_BUILT SOURCE_FROM_VAR probe.${_mpi_extension_${language}} code
      LINK_LIBRARIES MPI::MPI_${language} RUN_OUTPUT_STDOUT_VARIABLE output)
    if(NOT _${result}_STATUS EQUAL 0)
      return()
    endif()
    string(STRIP "${output}" output)
    file(WRITE "${answer}" "${output}")
  endif()
  file(READ "${answer}" output)
  set(${result} "${output}" PARENT_SCOPE)
endfunction()

set(_mpi_version_program_C [[
#include <mpi.h>
#include <stdio.h>
int main(void)
{
  char text[MPI_MAX_LIBRARY_VERSION_STRING];
  int length;
  return MPI_Get_library_version(text, &length) || puts(text) < 0;
}
]])
set(_mpi_version_program_CXX "${_mpi_version_program_C}")
set(_mpi_version_program_Fortran [[
program probe
  include 'mpif.h'
  character(MPI_MAX_LIBRARY_VERSION_STRING) :: text
  integer :: length, status
  call MPI_Get_library_version(text, length, status)
  print '(A)', trim(text)
end program
]])

macro(_mpi_determine_constant _binding _access _fact _constant)
  if(MPI_Fortran_HAVE_${_binding})
    _mpi_run(MPI_Fortran_${_binding}_${_fact} Fortran
      "program probe\n  ${_access}\n  print '(A)', merge('TRUE ', 'FALSE', ${_constant})\nend program\n")
  endif()
endmacro()

macro(_mpi_determine_binding _binding _access)
  _mpi_determine_constant(${_binding} "${_access}" SUBARRAYS MPI_SUBARRAYS_SUPPORTED)
  _mpi_determine_constant(${_binding} "${_access}" ASYNCPROT MPI_ASYNC_PROTECTS_NONBLOCKING)
endmacro()

macro(_mpi_determine_facts _language)
  if(MPI_DETERMINE_LIBRARY_VERSION)
    _mpi_run(MPI_${_language}_LIBRARY_VERSION_STRING ${_language} "${_mpi_version_program_${_language}}")
  endif()
  if(MPI_DETERMINE_Fortran_CAPABILITIES AND "${_language}" STREQUAL "Fortran")
    _mpi_determine_binding(F77_HEADER "include 'mpif.h'")
    _mpi_determine_binding(F90_MODULE "use mpi")
    _mpi_determine_binding(F08_MODULE "use mpi_f08")
  endif()
endmacro()
