# At build time: withdraws the files of SWIG's last run from the folder "published", or publishes those of this one.

file(GLOB_RECURSE files RELATIVE "${written}" "${written}/*")
if(action STREQUAL "withdraw")
  foreach(file IN LISTS files)
    file(REMOVE "${written}/${file}" "${published}/${file}")
  endforeach()
elseif(NOT written STREQUAL published)
  file(COPY "${written}/" DESTINATION "${published}")
endif()
