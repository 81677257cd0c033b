# An old name for a part of FindOpenGL.

message(STATUS "WARNING: you are using the obsolete 'GLU' package, please use 'OpenGL' instead")
set(FPHSA_NAME_MISMATCHED TRUE)
include(FindOpenGL)
unset(FPHSA_NAME_MISMATCHED)
if(OPENGL_GLU_FOUND)
  set(GLU_INCLUDE_PATH "${OPENGL_INCLUDE_DIR}")
  set(GLU_LIBRARY "${OPENGL_LIBRARIES}")
endif()
