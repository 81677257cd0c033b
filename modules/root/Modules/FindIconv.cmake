# Finds iconv(), in the C library or in a library of its own.

include(Internal/PartOfLibc)

set(_iconv_program "#include <iconv.h>\nint main(void) { return iconv_close(iconv_open(\"a\", \"b\")); }")
_find_part_of_libc(Iconv iconv.h "iconv;libiconv" _iconv_program "${Iconv_FIND_QUIETLY}")
