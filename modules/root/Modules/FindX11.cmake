# Finds Xlib, XCB and their extensions.

include(CheckFunctionExists)
include(CheckLibraryExists)
include(FindPackageHandleStandardArgs)
include(Internal/Import)

# A part, its header, its library, and the parts that it links to. A dash stands for none.
set(_x11_parts
  "X11 X11/X.h X11" "ICE X11/ICE/ICE.h ICE" "SM X11/SM/SM.h SM" "Xau X11/Xauth.h Xau" "Xdmcp X11/Xdmcp.h Xdmcp"
  "xcb xcb/xcb.h xcb" "X11_xcb X11/Xlib-xcb.h X11-xcb xcb X11" "Xext X11/extensions/Xext.h Xext X11"
  "Xrender X11/extensions/Xrender.h Xrender X11" "Xfixes X11/extensions/Xfixes.h Xfixes X11"
  "Xt X11/Intrinsic.h Xt ICE SM X11" "Xmu X11/Xmu/Xmu.h Xmu Xt Xext X11" "Xpm X11/xpm.h Xpm X11"
  "Xaw X11/Xaw/Box.h Xaw Xext Xmu Xt Xpm X11" "Xcomposite X11/extensions/Xcomposite.h Xcomposite X11"
  "Xcursor X11/Xcursor/Xcursor.h Xcursor Xrender Xfixes X11" "Xdamage X11/extensions/Xdamage.h Xdamage Xfixes X11"
  "Xft X11/Xft/Xft.h Xft Xrender X11" "Xi X11/extensions/XInput.h Xi Xext X11"
  "Xinerama X11/extensions/Xinerama.h Xinerama Xext X11" "Xpresent X11/extensions/Xpresent.h Xpresent X11 Xext Xfixes Xrandr"
  "Xrandr X11/extensions/Xrandr.h Xrandr Xrender Xext X11" "XRes X11/extensions/XRes.h XRes Xext X11"
  "Xss X11/extensions/scrnsaver.h Xss Xext X11" "Xtst X11/extensions/XTest.h Xtst Xi Xext X11"
  "Xv X11/extensions/Xvlib.h Xv Xext X11" "Xxf86misc X11/extensions/xf86misc.h Xxf86misc X11 Xext"
  "Xxf86vm X11/extensions/xf86vmode.h Xxf86vm X11 Xext" "xkbfile X11/extensions/XKBfile.h xkbfile X11"
  "xkbcommon xkbcommon/xkbcommon.h xkbcommon" "xkbcommon_X11 xkbcommon/xkbcommon-x11.h xkbcommon-x11 X11 xkbcommon"
  "Xlib X11/Xlib.h -" "Xutil X11/Xutil.h - X11" "Xkb X11/extensions/XKB.h - X11" "Xkblib X11/XKBlib.h -"
  "Xaccessrules X11/extensions/XKBrules.h -" "Xaccessstr X11/extensions/XKBstr.h -" "Xdbe X11/extensions/Xdbe.h -"
  "XShm X11/extensions/XShm.h -" "XSync X11/extensions/sync.h -" "Xshape X11/extensions/shape.h -"
  "dpms X11/extensions/dpms.h -" "xcb_render_util xcb/xcb_renderutil.h xcb-render-util xcb"
  "xcb_util xcb/xcb_aux.h xcb-util xcb")
foreach(_part cursor errors ewmh icccm image keysyms xrm)
  list(APPEND _x11_parts "xcb_${_part} xcb/xcb_${_part}.h xcb-${_part} xcb")
endforeach()
foreach(_part composite damage dpms dri2 dri3 glx present randr record render res screensaver shape shm sync xf86dri
    xfixes xinerama xinput xkb xtest xv xvmc)
  list(APPEND _x11_parts "xcb_${_part} xcb/${_part}.h xcb-${_part} xcb")
endforeach()

find_package(Freetype QUIET)
find_package(Fontconfig QUIET)
set(X11_INCLUDE_DIR "")
foreach(_x11_row IN LISTS _x11_parts)
  separate_arguments(_x11_row)
  list(POP_FRONT _x11_row _part _x11_header _x11_library)
  find_path(X11_${_part}_INCLUDE_PATH ${_x11_header} PATHS /usr/X11R6/include /usr/X11R7/include /opt/X11/include)
  mark_as_advanced(X11_${_part}_INCLUDE_PATH)
  if(NOT _x11_library STREQUAL "-")
    find_library(X11_${_part}_LIB ${_x11_library} PATHS /usr/X11R6/lib /usr/X11R7/lib /opt/X11/lib)
    mark_as_advanced(X11_${_part}_LIB)
  endif()
  if(X11_${_part}_INCLUDE_PATH AND (X11_${_part}_LIB OR _x11_library STREQUAL "-")
      AND (NOT _part STREQUAL "Xft" OR (Freetype_FOUND AND Fontconfig_FOUND)))
    set(X11_${_part}_FOUND TRUE)
    list(APPEND X11_INCLUDE_DIR "${X11_${_part}_INCLUDE_PATH}")
    list(TRANSFORM _x11_row PREPEND X11:: OUTPUT_VARIABLE _x11_links_${_part})
  endif()
endforeach()
list(REMOVE_DUPLICATES X11_INCLUDE_DIR)
foreach(_x11_alias XTest=Xtst Xinput=Xi Xkbfile=xkbfile Xscreensaver=Xss xf86misc=Xxf86misc xf86vmode=Xxf86vm)
  string(REGEX MATCH "(.*)=(.*)" _x11_alias ${_x11_alias})
  foreach(_fact INCLUDE_PATH LIB FOUND)
    set(X11_${CMAKE_MATCH_1}_${_fact} ${X11_${CMAKE_MATCH_2}_${_fact}})
  endforeach()
endforeach()
if(X11_Xaccessrules_FOUND AND X11_Xaccessstr_FOUND)
  set(X11_Xaccess_FOUND TRUE)
  set(X11_Xaccess_INCLUDE_PATH "${X11_Xaccessstr_INCLUDE_PATH}")
endif()

find_package_handle_standard_args(X11 REQUIRED_VARS X11_X11_INCLUDE_PATH X11_X11_LIB HANDLE_COMPONENTS)
if(NOT X11_FOUND)
  return()
endif()
get_filename_component(X11_LIBRARY_DIR "${X11_X11_LIB}" DIRECTORY)
set(X11_LIBRARIES "${X11_X11_LIB}")
if(X11_Xext_FOUND)
  list(APPEND X11_LIBRARIES "${X11_Xext_LIB}")
endif()
set(X11_X_EXTRA_LIBS "")

function(_x11_check_system)
  set(CMAKE_REQUIRED_QUIET ${X11_FIND_QUIETLY})
  check_library_exists("${X11_LIBRARIES}" XOpenDisplay "${X11_LIBRARY_DIR}" X11_LIB_X11_SOLO)
  foreach(function gethostbyname connect remove shmat)
    string(TOUPPER CMAKE_HAVE_${function} result)
    check_function_exists(${function} ${result})
  endforeach()
  if(X11_ICE_FOUND)
    check_library_exists(ICE IceConnectionNumber "${X11_LIBRARY_DIR}" CMAKE_LIB_ICE_HAS_ICECONNECTIONNUMBER)
  endif()
endfunction()
if(CMAKE_C_COMPILER_LOADED OR CMAKE_CXX_COMPILER_LOADED)
  _x11_check_system()
endif()
if(CMAKE_LIB_ICE_HAS_ICECONNECTIONNUMBER)
  set(X11_X_PRE_LIBS "${X11_ICE_LIB}")
  if(X11_SM_LIB)
    list(PREPEND X11_X_PRE_LIBS "${X11_SM_LIB}")
  endif()
  list(PREPEND X11_LIBRARIES ${X11_X_PRE_LIBS})
endif()

list(APPEND _x11_links_Xft Fontconfig::Fontconfig Freetype::Freetype)
foreach(_x11_row IN LISTS _x11_parts)
  string(REGEX MATCH "^[^ ]+" _part "${_x11_row}")
  if(X11_${_part}_FOUND AND X11_${_part}_LIB)
    _import_target(X11::${_part} UNKNOWN "${X11_${_part}_LIB}" "${X11_${_part}_INCLUDE_PATH}" ${_x11_links_${_part}})
  elseif(X11_${_part}_FOUND AND _x11_links_${_part})
    _import_target(X11::${_part} INTERFACE "" "${X11_${_part}_INCLUDE_PATH}" ${_x11_links_${_part}})
  endif()
endforeach()
