# Finds the shell of Tk.

find_program(TK_WISH NAMES wish wish9.1 wish9.0 wish8.6 wish8.5 HINTS /bin)
mark_as_advanced(TK_WISH)
set(Wish_FOUND FALSE)
if(TK_WISH)
  set(Wish_FOUND TRUE)
endif()
