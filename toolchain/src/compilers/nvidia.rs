//! NVIDIA's nvcc.

use super::gnu::LINKER_CHOICES;
use super::{BLANK, Compiler};
use crate::rows::{Row, append, fallback, set};
use crate::standards::standard;

const OWN: &[Row] = &[
    set("CMAKE_{L}_VERBOSE_FLAG", "-v"),
    set("CMAKE_{L}_VERBOSE_COMPILE_FLAG", "-Xcompiler=-v"),
    set("CMAKE_{L}_LINK_MODE", "DRIVER"),
    set("_CMAKE_{L}_EXTRA_FLAGS", "-forward-unknown-to-host-compiler").since("10.2.89"),
    append("_CMAKE_{L}_EXTRA_FLAGS", "${_CMAKE_{L}_HOST_COMPILER_FLAG}"),
    set("_CMAKE_{L}_EXTRA_DEVICE_LINK_FLAGS", "-Wno-deprecated-gpu-targets"),
    set("_CMAKE_COMPILE_AS_{L}_FLAG", "-x cu"),
    set("_CMAKE_{L}_WHOLE_FLAG", "-c"),
    set("_CMAKE_{L}_RDC_FLAG", "-rdc=true"),
    set("_CMAKE_{L}_PTX_FLAG", "-ptx"),
    set("_CMAKE_{L}_CUBIN_FLAG", "-cubin"),
    set("_CMAKE_{L}_FATBIN_FLAG", "-fatbin"),
    set("_CMAKE_{L}_OPTIX_FLAG", "-optix-ir").since("11.7"),
    set("_CMAKE_{L}_IPO_SUPPORTED_BY_CMAKE", "YES").since("11.2"),
    set("_CMAKE_{L}_IPO_MAY_BE_SUPPORTED_BY_COMPILER", "YES").since("11.2"),
    set("CMAKE_{L}_DEVICE_LINK_OPTIONS_IPO", " -dlto").since("11.2"),
    set("CMAKE_DEPFILE_FLAGS_{L}", "-MD -MT <DEP_TARGET> -MF <DEP_FILE>").since("10.2.89"),
    set("CMAKE_{L}_DEPFILE_FORMAT", "gcc"),
    set("CMAKE_{L}_COMPILE_OPTIONS_PIC", "-Xcompiler=-fPIC"),
    set("CMAKE_{L}_COMPILE_OPTIONS_PIE", "-Xcompiler=-fPIE"),
    set("CMAKE_{L}_COMPILE_OPTIONS_VISIBILITY", "-Xcompiler=-fvisibility="),
    set("CMAKE_{L}_COMPILE_OPTIONS_WARNING_AS_ERROR", "-Werror;all-warnings").since("10.2.89"),
    set("CMAKE_{L}_LINK_OPTIONS_PIE", "-fPIE;-pie"),
    set("CMAKE_{L}_LINK_OPTIONS_NO_PIE", "-no-pie"),
    set("CMAKE_SHARED_LIBRARY_{L}_FLAGS", "-fPIC"),
    set("CMAKE_SHARED_LIBRARY_CREATE_{L}_FLAGS", "-shared"),
    set("CMAKE_INCLUDE_SYSTEM_FLAG_{L}", "-isystem "),
    set("CMAKE_{L}_LINKER_WRAPPER_FLAG", "-Wl,"),
    set("CMAKE_{L}_LINKER_WRAPPER_FLAG_SEP", ","),
    set("CMAKE_{L}_USING_LINKER_MOLD", "-fuse-ld=mold"),
    set("CMAKE_{L}_DEVICE_COMPILER_WRAPPER_FLAG", "-Xcompiler="),
    set("CMAKE_{L}_DEVICE_COMPILER_WRAPPER_FLAG_SEP", ","),
    set("CMAKE_{L}_DEVICE_LINKER_WRAPPER_FLAG", "-Xlinker="),
    set("CMAKE_{L}_DEVICE_LINKER_WRAPPER_FLAG_SEP", ","),
    set("CMAKE_{L}_RESPONSE_FILE_FLAG", "--options-file "),
    set("CMAKE_{L}_RESPONSE_FILE_DEVICE_LINK_FLAG", "--options-file "),
    set("CMAKE_{L}_USE_RESPONSE_FILE_FOR_INCLUDES", "1").since("11"),
    set("CMAKE_{L}_USE_RESPONSE_FILE_FOR_LIBRARIES", "1").since("11"),
    set("CMAKE_{L}_USE_RESPONSE_FILE_FOR_OBJECTS", "1").since("11"),
    append("CMAKE_{L}_FLAGS_INIT", " "),
    append("CMAKE_{L}_FLAGS_DEBUG_INIT", " -g"),
    append("CMAKE_{L}_FLAGS_MINSIZEREL_INIT", " -O1 -DNDEBUG"),
    append("CMAKE_{L}_FLAGS_RELEASE_INIT", " -O3 -DNDEBUG"),
    append("CMAKE_{L}_FLAGS_RELWITHDEBINFO_INIT", " -O2 -g -DNDEBUG"),
    // The host's compiler links, and it would not understand nvcc's flags.
    fallback(
        "CMAKE_{L}_LINK_EXECUTABLE",
        "<CMAKE_{L}_HOST_LINK_LAUNCHER> <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>${_CMAKE_{L}_TOOLKIT_LINKS}",
    ),
    fallback(
        "CMAKE_{L}_CREATE_SHARED_LIBRARY",
        "<CMAKE_{L}_HOST_LINK_LAUNCHER> <CMAKE_SHARED_LIBRARY_{L}_FLAGS> <LINK_FLAGS> <SONAME_FLAG><TARGET_SONAME> \
         -o <TARGET> <OBJECTS> <LINK_LIBRARIES>${_CMAKE_{L}_TOOLKIT_LINKS}",
    ),
];

const DEVICE_LINK: &str = "<CMAKE_CUDA_COMPILER> ${_CMAKE_CUDA_EXTRA_FLAGS} <LANGUAGE_COMPILE_FLAGS> <LINK_FLAGS> \
    ${CMAKE_CUDA_COMPILE_OPTIONS_PIC} ${_CMAKE_CUDA_EXTRA_DEVICE_LINK_FLAGS} -shared -dlink <OBJECTS> -o <TARGET> \
    <LINK_LIBRARIES>";

/// What the toolkit gives to nvcc and to Clang alike.
pub(super) const EVERY_CUDA_COMPILER: &[Row] = &[
    set("CMAKE_CUDA_COMPILER_HAS_DEVICE_LINK_PHASE", "TRUE"),
    set("CMAKE_CUDA_DEVICE_LINK_MODE", "DRIVER"),
    set("CMAKE_CUDA_RUNTIME_LIBRARY_LINK_OPTIONS_STATIC", "cudadevrt;cudart_static;rt;pthread;dl"),
    set("CMAKE_CUDA_RUNTIME_LIBRARY_LINK_OPTIONS_SHARED", "cudadevrt;cudart"),
    set("CMAKE_CUDA_RUNTIME_LIBRARY_LINK_OPTIONS_NONE", ""),
    fallback("CMAKE_CUDA_DEVICE_LINK_EXECUTABLE", DEVICE_LINK),
    fallback("CMAKE_CUDA_DEVICE_LINK_LIBRARY", DEVICE_LINK),
    fallback(
        "CMAKE_CUDA_DEVICE_LINK_COMPILE",
        "<CMAKE_CUDA_COMPILER> ${_CMAKE_CUDA_EXTRA_FLAGS} <FLAGS> <LINK_FLAGS> \
         -D__CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__ -D__NV_EXTRA_INITIALIZATION=\"\" -D__NV_EXTRA_FINALIZATION=\"\" \
         -DREGISTERLINKBINARYFILE=\\\"<REGISTER_FILE>\\\" -DFATBINFILE=\\\"<FATBINARY>\\\" \
         ${_CMAKE_COMPILE_AS_CUDA_FLAG} -c \"${CMAKE_CUDA_COMPILER_TOOLKIT_LIBRARY_ROOT}/bin/crt/link.stub\" -o <OBJECT>",
    ),
];

pub(super) const NVIDIA: Compiler = Compiler {
    id: "NVIDIA",
    languages: &["CUDA"],
    tables: &[LINKER_CHOICES, OWN],
    cxx_standards: &[
        standard("03", "9", "++03"),
        standard("11", "7", "++11"),
        standard("14", "9", "++14"),
        standard("17", "11", "++17"),
        standard("20", "12", "++20"),
        standard("23", "13.3", "++23"),
    ],
    extension_prefix: "c",
    ..BLANK
};
