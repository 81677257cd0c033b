# The searches with which a project's own module finds a library of OpenSceneGraph.

include(SelectLibraryConfigurations)

function(osg_find_path module header)
  string(TOUPPER ${module} stem)
  find_path(${stem}_INCLUDE_DIR ${header} PATH_SUFFIXES include
    HINTS ENV ${stem}_DIR ENV OSG_DIR ENV OSGDIR ENV OSG_ROOT ${${stem}_DIR} ${OSG_DIR})
endfunction()

function(osg_find_library module library)
  string(TOUPPER ${module} stem)
  set(places PATH_SUFFIXES lib HINTS ENV ${stem}_DIR ENV OSG_DIR ENV OSGDIR ENV OSG_ROOT ${${stem}_DIR} ${OSG_DIR})
  find_library(${stem}_LIBRARY_RELEASE NAMES ${library} ${places})
  find_library(${stem}_LIBRARY_DEBUG NAMES ${library}d ${places})
  select_library_configurations(${stem})
  set(${stem}_LIBRARY ${${stem}_LIBRARY} PARENT_SCOPE)
  set(${stem}_LIBRARIES ${${stem}_LIBRARIES} PARENT_SCOPE)
endfunction()

function(osg_mark_as_advanced module)
  string(TOUPPER ${module} stem)
  mark_as_advanced(${stem}_INCLUDE_DIR ${stem}_LIBRARY_RELEASE ${stem}_LIBRARY_DEBUG)
endfunction()
