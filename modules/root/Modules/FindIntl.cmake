# Finds gettext(), in the C library or in a library of its own.

include(Internal/PartOfLibc)

set(_intl_program "#include <libintl.h>\nint main(void) { return *gettext(\"a\") + *dcgettext(\"a\", \"b\", 0); }")
_find_part_of_libc(Intl libintl.h "intl;libintl" _intl_program TRUE)
