//! The rule variables that a language has unless its compiler, the platform or the project sets them.

use crate::language::{ASSEMBLY, DRIVERS};
use crate::rows::{Row, fallback, initial, set};

const LIKE_C: &[&str] = &["CXX", "CUDA", "HIP", "Fortran"];

/// Linker flags that every language takes from C, for which the platform states them.
pub const FROM_C: &[Row] = &[
    fallback("CMAKE_SHARED_LIBRARY_CREATE_{L}_FLAGS", "${CMAKE_SHARED_LIBRARY_CREATE_C_FLAGS}").only(LIKE_C),
    fallback("CMAKE_SHARED_LIBRARY_{L}_FLAGS", "${CMAKE_SHARED_LIBRARY_C_FLAGS}").only(LIKE_C),
    fallback("CMAKE_SHARED_LIBRARY_RUNTIME_{L}_FLAG", "${CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG}").only(LIKE_C),
    fallback("CMAKE_SHARED_LIBRARY_RUNTIME_{L}_FLAG_SEP", "${CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG_SEP}").only(LIKE_C),
    fallback("CMAKE_SHARED_LIBRARY_RPATH_LINK_{L}_FLAG", "${CMAKE_SHARED_LIBRARY_RPATH_LINK_C_FLAG}").only(LIKE_C),
    fallback("CMAKE_SHARED_LIBRARY_SONAME_{L}_FLAG", "${CMAKE_SHARED_LIBRARY_SONAME_C_FLAG}").only(LIKE_C),
    fallback("CMAKE_EXE_EXPORTS_{L}_FLAG", "${CMAKE_EXE_EXPORTS_C_FLAG}").only(LIKE_C),
    fallback("CMAKE_EXE_LINK_STATIC_{L}_FLAGS", "${CMAKE_EXE_LINK_STATIC_C_FLAGS}").only(LIKE_C),
    fallback("CMAKE_EXE_LINK_DYNAMIC_{L}_FLAGS", "${CMAKE_EXE_LINK_DYNAMIC_C_FLAGS}").only(LIKE_C),
    fallback("CMAKE_SHARED_LIBRARY_LINK_STATIC_{L}_FLAGS", "${CMAKE_SHARED_LIBRARY_LINK_STATIC_C_FLAGS}").only(LIKE_C),
    fallback("CMAKE_SHARED_LIBRARY_LINK_DYNAMIC_{L}_FLAGS", "${CMAKE_SHARED_LIBRARY_LINK_DYNAMIC_C_FLAGS}")
        .only(LIKE_C),
    fallback("CMAKE_SHARED_MODULE_LINK_STATIC_{L}_FLAGS", "${CMAKE_SHARED_MODULE_LINK_STATIC_C_FLAGS}").only(LIKE_C),
    fallback("CMAKE_SHARED_MODULE_LINK_DYNAMIC_{L}_FLAGS", "${CMAKE_SHARED_MODULE_LINK_DYNAMIC_C_FLAGS}").only(LIKE_C),
    fallback("CMAKE_INCLUDE_FLAG_{L}", "${CMAKE_INCLUDE_FLAG_C}"),
    fallback("CMAKE_EXECUTABLE_RUNTIME_{L}_FLAG", "${CMAKE_SHARED_LIBRARY_RUNTIME_{L}_FLAG}").only(DRIVERS),
    fallback("CMAKE_EXECUTABLE_RUNTIME_{L}_FLAG_SEP", "${CMAKE_SHARED_LIBRARY_RUNTIME_{L}_FLAG_SEP}").only(DRIVERS),
    fallback("CMAKE_EXECUTABLE_RPATH_LINK_{L}_FLAG", "${CMAKE_SHARED_LIBRARY_RPATH_LINK_{L}_FLAG}").only(DRIVERS),
    fallback("CMAKE_SHARED_MODULE_{L}_FLAGS", "${CMAKE_SHARED_LIBRARY_{L}_FLAGS}").only(DRIVERS),
    fallback("CMAKE_SHARED_MODULE_CREATE_{L}_FLAGS", "${CMAKE_SHARED_LIBRARY_CREATE_{L}_FLAGS}").only(DRIVERS),
];

const COMPILE: &str = "CMAKE_{L}_COMPILE_OBJECT";
const LINK: &str = "CMAKE_{L}_LINK_EXECUTABLE";

/// For an assembler that cannot run the linker.
pub const LINK_WITHOUT_DRIVER: Row =
    fallback(LINK, "<CMAKE_LINKER> <FLAGS> <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>");

pub const COMMAND_LINES: &[Row] = &[
    fallback(COMPILE, "<CMAKE_{L}_COMPILER> <DEFINES> <INCLUDES> <FLAGS> -c <SOURCE> -o <OBJECT>").only(&["Fortran"]),
    fallback(
        COMPILE,
        "<CMAKE_{L}_COMPILER> ${_CMAKE_{L}_EXTRA_FLAGS} <DEFINES> <INCLUDES> <FLAGS> ${_CMAKE_COMPILE_AS_{L}_FLAG} \
         <CUDA_COMPILE_MODE> <SOURCE> -o <OBJECT>",
    )
    .only(&["CUDA"]),
    fallback(
        COMPILE,
        "<CMAKE_{L}_COMPILER> ${_CMAKE_{L}_EXTRA_FLAGS} <DEFINES> <INCLUDES> <FLAGS> -o <OBJECT> \
         ${_CMAKE_COMPILE_AS_{L}_FLAG} -c <SOURCE>",
    )
    .only(&["HIP"]),
    fallback(
        COMPILE,
        "<CMAKE_{L}_COMPILER> <DEFINES> <INCLUDES> -f ${CMAKE_ASM_NASM_OBJECT_FORMAT} <FLAGS> -o <OBJECT> <SOURCE>",
    )
    .only(&["ASM_NASM"]),
    fallback(COMPILE, "<CMAKE_{L}_COMPILER> <INCLUDES> <FLAGS> -o <OBJECT> <SOURCE>").only(&["ASM-ATT"]),
    fallback(COMPILE, "<CMAKE_{L}_COMPILER> <DEFINES> <INCLUDES> <FLAGS> -o <OBJECT> -c <SOURCE>"),
    LINK_WITHOUT_DRIVER.only(&["ASM-ATT"]),
    fallback(LINK, "<CMAKE_{L}_COMPILER> <LINK_FLAGS> <FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")
        .only(&["Fortran"]),
    fallback(LINK, "<CMAKE_LINKER> <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>").only(&["ASM_NASM"]),
    fallback(
        LINK,
        "<CMAKE_{L}_COMPILER> <FLAGS> <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>${_CMAKE_{L}_TOOLKIT_LINKS}",
    ),
    fallback(
        "CMAKE_{L}_CREATE_SHARED_LIBRARY",
        "<CMAKE_{L}_COMPILER> <CMAKE_SHARED_LIBRARY_{L}_FLAGS> <LANGUAGE_COMPILE_FLAGS> <LINK_FLAGS> \
         <SONAME_FLAG><TARGET_SONAME> -o <TARGET> <OBJECTS> <LINK_LIBRARIES>${_CMAKE_{L}_TOOLKIT_LINKS}",
    )
    .only(DRIVERS),
    fallback("CMAKE_{L}_CREATE_SHARED_MODULE", "${CMAKE_{L}_CREATE_SHARED_LIBRARY}").only(DRIVERS),
    fallback("CMAKE_{L}_ARCHIVE_CREATE", "<CMAKE_AR> qc <TARGET> <LINK_FLAGS> <OBJECTS>").only(DRIVERS),
    fallback("CMAKE_{L}_ARCHIVE_APPEND", "<CMAKE_AR> q <TARGET> <LINK_FLAGS> <OBJECTS>").only(DRIVERS),
    initial("CMAKE_{L}_ARCHIVE_FINISH", "<CMAKE_RANLIB> <TARGET>").only(DRIVERS),
    fallback(
        "CMAKE_{L}_CREATE_STATIC_LIBRARY",
        "<CMAKE_AR> cr <TARGET> <LINK_FLAGS> <OBJECTS> ;<CMAKE_RANLIB> <TARGET>",
    )
    .only(ASSEMBLY),
    fallback("CMAKE_{L}_SOURCE_FILE_EXTENSIONS", "s;S;asm").only(&["ASM"]),
    fallback("CMAKE_{L}_SOURCE_FILE_EXTENSIONS", "s;asm").only(&["ASM-ATT"]),
    fallback("CMAKE_{L}_SOURCE_FILE_EXTENSIONS", "nasm;asm").only(&["ASM_NASM"]),
    fallback("CMAKE_LINK_WHAT_YOU_USE_CHECK", "ldd;-u;-r").only(DRIVERS),
    set("CMAKE_{L}_USE_LINKER_INFORMATION", "TRUE"),
    set("CMAKE_{L}_INFORMATION_LOADED", "1"),
];
