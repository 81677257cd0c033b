# Finds the Bullet physics engine.

include(FindPackageHandleStandardArgs)

find_path(BULLET_INCLUDE_DIR btBulletCollisionCommon.h HINTS ${BULLET_ROOT}/include ${BULLET_ROOT}/src
  PATH_SUFFIXES bullet)
set(_bullet_parts DYNAMICS COLLISION MATH SOFTBODY)
set(_bullet_names BulletDynamics BulletCollision LinearMath BulletSoftBody)
set(_bullet_needs "")
set(_bullet_libraries "")
foreach(_bullet_part _bullet_name IN ZIP_LISTS _bullet_parts _bullet_names)
  set(_bullet BULLET_${_bullet_part}_LIBRARY)
  find_library(${_bullet} ${_bullet_name} HINTS ${BULLET_ROOT} PATH_SUFFIXES lib)
  find_library(${_bullet}_DEBUG NAMES ${_bullet_name}_Debug ${_bullet_name}_d HINTS ${BULLET_ROOT} PATH_SUFFIXES lib)
  mark_as_advanced(${_bullet} ${_bullet}_DEBUG)
  list(APPEND _bullet_needs ${_bullet})
  if(${_bullet}_DEBUG)
    list(APPEND _bullet_libraries optimized "${${_bullet}}" debug "${${_bullet}_DEBUG}")
  else()
    list(APPEND _bullet_libraries "${${_bullet}}")
  endif()
endforeach()

find_package_handle_standard_args(Bullet REQUIRED_VARS ${_bullet_needs} BULLET_INCLUDE_DIR)
set(BULLET_INCLUDE_DIRS "${BULLET_INCLUDE_DIR}")
if(Bullet_FOUND)
  list(APPEND BULLET_LIBRARIES ${_bullet_libraries})
endif()
