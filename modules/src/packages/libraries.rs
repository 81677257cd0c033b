//! Libraries for compression, networks, text, data and the system.

use super::Row;
use super::package::Package;
use super::quirks::*;
use super::version::Version::{Macros, Output, Pattern, Variable};
use crate::support::call;

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    ("ALSA", |p| p.header("alsa/asoundlib.h").library("asound")
        .version(Macros("${@INCLUDE_DIR}/alsa/version.h", "SND_LIB_VERSION_STR")).version_also("@VERSION_STRING")
        .target("ALSA::ALSA")),
    ("Backtrace", |p| p.spelled_as_named().header("execinfo.h").run(backtrace_library).requires("${_backtrace_needs}")
        .includes("CMakePushCheckState").usual_results().interface("Backtrace::Backtrace", "${@INCLUDE_DIRS}", "${@LIBRARY}")),
    ("ASPELL", |p| p.header("aspell.h").library("aspell aspell-15 libaspell").program_as("@EXECUTABLE", "aspell")
        .header_as("@PSPELL_INCLUDE_DIR", "pspell/pspell.h").run(aspell_components).with_components()
        .requires("${_aspell_needs}").version(Output("@EXECUTABLE", "--version", "Aspell ([0-9.]+)"))
        .target("ASPELL::ASPELL").executable("ASPELL::Executable", "@EXECUTABLE")),
    ("BZip2", |p| p.library_may_be_given().header("bzlib.h").builds("bz2 bzip2 libbz2 libbzip2", "bz2d bzip2d libbz2d libbzip2d")
        .set("@LIBRARIES", "${@LIBRARY}").requires("@LIBRARIES @INCLUDE_DIR")
        .version(Pattern("${@INCLUDE_DIR}/bzlib.h", "bzip2/libbzip2 version ([0-9]+\\.[^ ]+) of"))
        .version_also("@VERSION @VERSION_STRING").includes("CMakePushCheckState").target("BZip2::BZip2").finally(bzip2_prefix)),
    ("Cups", |p| p.header("cups/cups.h").library_as("@LIBRARIES", "cups").requires("@LIBRARIES @INCLUDE_DIR")
        .version(Macros("${@INCLUDE_DIR}/cups/cups.h", "CUPS_VERSION_MAJOR CUPS_VERSION_MINOR CUPS_VERSION_PATCH"))
        .version_also("@VERSION_STRING").result("@INCLUDE_DIRS", "${@INCLUDE_DIR}")
        .interface("Cups::Cups", "${@INCLUDE_DIR}", "${@LIBRARIES}")),
    ("CURL", |p| p.prefers_config(curl_from_config).pkg_config("libcurl")
        .header("curl/curl.h").builds("curl curllib libcurl_imp curllib_static libcurl", "libcurl-d_imp libcurl-d")
        .version(Macros("${@INCLUDE_DIR}/curl/curlver.h", "LIBCURL_VERSION")).version_also("@VERSION_STRING")
        .check(curl_components).with_components()
        .target("CURL::libcurl").in_language("C").always_located().links("${PC_CURL_LINK_LIBRARIES}")
        .property("INTERFACE_COMPILE_DEFINITIONS", "${_curl_definitions}")),
    ("EXPAT", |p| p.static_if("EXPAT_USE_STATIC_LIBS").pkg_config("expat").header("expat.h")
        .builds("expat expatw", "expatd expatwd")
        .version(Macros("${@INCLUDE_DIR}/expat.h", "XML_MAJOR_VERSION XML_MINOR_VERSION XML_MICRO_VERSION"))
        .version_also("@VERSION_STRING").target("EXPAT::EXPAT").in_language("C")),
    ("GnuTLS", |p| p.pkg_config("gnutls").set("@DEFINITIONS", "${PC_GNUTLS_CFLAGS_OTHER}").header("gnutls/gnutls.h")
        .library("gnutls libgnutls").version(Macros("${@INCLUDE_DIR}/gnutls/gnutls.h", "GNUTLS_VERSION"))
        .version_also("@VERSION @VERSION_STRING").target("GnuTLS::GnuTLS").in_language("C")
        .property("INTERFACE_COMPILE_OPTIONS", "${@DEFINITIONS}")),
    ("GSL", |p| p.roots("GSL_ROOT_DIR").pkg_config_as("GSL").pkg_config("gsl").header("gsl/gsl_sf.h").library("gsl")
        .library_as("@CBLAS_LIBRARY", "gslcblas cblas").library_as("@LIBRARY_DEBUG", "gsld gsl")
        .library_as("@CBLAS_LIBRARY_DEBUG", "gslcblasd cblasd gslcblas cblas").run(gsl_root)
        .version(Macros("${@INCLUDE_DIR}/gsl/gsl_version.h", "GSL_VERSION"))
        .requires("@INCLUDE_DIR @LIBRARY @CBLAS_LIBRARY").usual_results().result("@LIBRARIES", "${@LIBRARY};${@CBLAS_LIBRARY}")
        .result("_gsl", "${@LIBRARY}").result("_gsl_cblas", "${@CBLAS_LIBRARY}")
        .target_for("GSL::gslcblas", "_gsl_cblas", "${@INCLUDE_DIRS}").in_language("C")
        .target_for("GSL::gsl", "_gsl", "${@INCLUDE_DIRS}").in_language("C").links("GSL::gslcblas")),
    ("GTest", google_test),
    ("HSPELL", |p| p.header("hspell.h").library_as("@LIBRARIES", "hspell").requires("@LIBRARIES @INCLUDE_DIR")
        .version(Macros("${@INCLUDE_DIR}/hspell.h", "HSPELL_VERSION_MAJOR HSPELL_VERSION_MINOR"))
        .version_also("@VERSION_STRING").version_parts("@VERSION_MAJOR @VERSION_MINOR")),
    ("LibArchive", |p| p.spelled_as_named().header("archive.h").library("archive libarchive")
        .version(Pattern("${@INCLUDE_DIR}/archive.h", "ARCHIVE_VERSION_ONLY_STRING[ \t]+\"([0-9.]+)"))
        .target("LibArchive::LibArchive")),
    ("Libinput", |p| p.spelled_as_named().pkg_config("libinput").header("libinput.h").library("input")
        .version(Variable("PC_Libinput_VERSION")).result("@COMPILE_OPTIONS", "${PC_Libinput_CFLAGS_OTHER}")
        .target("Libinput::Libinput").property("INTERFACE_COMPILE_OPTIONS", "${@COMPILE_OPTIONS}")),
    ("LibLZMA", |p| p.header("lzma.h").builds("lzma liblzma", "lzmad liblzmad")
        .version(Macros("${@INCLUDE_DIR}/lzma/version.h", "LZMA_VERSION_MAJOR LZMA_VERSION_MINOR LZMA_VERSION_PATCH"))
        .version_also("@VERSION @VERSION_STRING").version_parts("@VERSION_MAJOR @VERSION_MINOR @VERSION_PATCH")
        .check(lzma_functions).requires("@LIBRARY @INCLUDE_DIR @HAS_AUTO_DECODER @HAS_EASY_ENCODER @HAS_LZMA_PRESET")
        .target("LibLZMA::LibLZMA").in_language("C")),
    ("LibXml2", |p| p.pkg_config_as("PC_LIBXML").pkg_config("libxml-2.0").header("libxml/xpath.h").under("libxml2")
        .library_may_be_given().library("xml2 libxml2 libxml2_a")
        .program_as("@XMLLINT_EXECUTABLE", "xmllint").set("XMLLINT_EXECUTABLE", "${@XMLLINT_EXECUTABLE}")
        .version(Macros("${@INCLUDE_DIR}/libxml/xmlversion.h", "LIBXML_DOTTED_VERSION")).version_also("@VERSION_STRING")
        .target("LibXml2::LibXml2").property("INTERFACE_COMPILE_OPTIONS", "${@DEFINITIONS}").finally(libxml2_flags)
        .executable("LibXml2::xmllint", "@XMLLINT_EXECUTABLE")),
    ("LibXslt", |p| p.pkg_config("libxslt").set("@DEFINITIONS", "${PC_LIBXSLT_CFLAGS_OTHER}").header("libxslt/xslt.h")
        .library("xslt libxslt").set("@LIBRARIES", "${@LIBRARY}").header_as("@EXSLT_INCLUDE_DIR", "libexslt/exslt.h")
        .library_as("@EXSLT_LIBRARY", "exslt libexslt").set("@EXSLT_LIBRARIES", "${@EXSLT_LIBRARY}")
        .program_as("@XSLTPROC_EXECUTABLE", "xsltproc").requires("@LIBRARIES @INCLUDE_DIR")
        .version(Macros("${@INCLUDE_DIR}/libxslt/xsltconfig.h ${@INCLUDE_DIR}/${CMAKE_LIBRARY_ARCHITECTURE}/libxslt/xsltconfig.h", "LIBXSLT_DOTTED_VERSION")).version_also("@VERSION_STRING")
        .target_for("LibXslt::LibXslt", "@LIBRARY", "${@INCLUDE_DIR}")
        .target_for("LibXslt::LibExslt", "@EXSLT_LIBRARY", "${@EXSLT_INCLUDE_DIR}")
        .executable("LibXslt::xsltproc", "@XSLTPROC_EXECUTABLE")),
    ("LTTngUST", |p| p.header_as("@INCLUDE_DIRS", "lttng/tracepoint.h").library_as("@LIBRARIES", "lttng-ust")
        .set("_lttng_library", "${@LIBRARIES}").requires("@LIBRARIES @INCLUDE_DIRS").run(lttng_features)
        .version(Macros("${@INCLUDE_DIRS}/lttng/ust-version.h", "LTTNG_UST_MAJOR_VERSION LTTNG_UST_MINOR_VERSION LTTNG_UST_PATCHLEVEL_VERSION"))
        .version_also("@VERSION_STRING")
        .target_for("LTTng::UST", "_lttng_library", "${@INCLUDE_DIRS}").in_language("C").links("${CMAKE_DL_LIBS}")),
    ("ODBC", |p| p.program_as("@CONFIG", "odbc_config iodbc-config").header("sql.h").under("odbc iodbc")
        .library("odbc iodbc unixodbc").under("odbc").target("ODBC::ODBC").in_language("C")),
    ("OpenSSL", |p| p.leading_roots("OPENSSL_ROOT_DIR").static_if("OPENSSL_USE_STATIC_LIBS").pkg_config("openssl")
        .header("openssl/ssl.h").library_as("@SSL_LIBRARY", "ssl").under("lib64").library_as("@CRYPTO_LIBRARY", "crypto")
        .under("lib64").run(openssl_libraries).requires("@CRYPTO_LIBRARY @INCLUDE_DIR").with_components()
        .version(Pattern("${@INCLUDE_DIR}/openssl/opensslv.h", "OPENSSL_VERSION_TEXT[ \t]+\"OpenSSL ([0-9.]+[a-z]*)"))
        .version_also("@VERSION").version_parts("@VERSION_MAJOR @VERSION_MINOR @VERSION_FIX")
        .target_for("OpenSSL::Crypto", "@CRYPTO_LIBRARY", "${@INCLUDE_DIR}").in_language("C").links("${_openssl_links}")
        .target_for("OpenSSL::SSL", "@SSL_LIBRARY", "${@INCLUDE_DIR}").in_language("C").links("OpenSSL::Crypto;${_openssl_links}")
        .interface("OpenSSL::applink", "", "").with_ranges()
        .fails_with("Could NOT find OpenSSL, try to set the path to OpenSSL root folder in the system variable OPENSSL_ROOT_DIR")),
    ("PhysFS", |p| p.not_advanced().roots("PHYSFSDIR").header("physfs.h").under("physfs").library("physfs")),
    ("PostgreSQL", |p| p.spelled_as_named().roots("PostgreSQL_ROOT").header("libpq-fe.h").under("pgsql postgresql")
        .run(postgresql_server).builds("pq", "pqd").version(Macros("${@INCLUDE_DIR}/pg_config.h", "PG_VERSION"))
        .version_also("@VERSION_STRING").with_components().target("PostgreSQL::PostgreSQL").always_located()
        .result("@INCLUDE_DIRS", "${@INCLUDE_DIR};${@TYPE_INCLUDE_DIR}").result("@LIBRARY_DIRS", "${@LIBRARY_DIR}")
        .check(|cx| set_parent(cx, "PostgreSQL_LIBRARY_DIR", "PostgreSQL_LIBRARY"))),
    ("SQLite3", |p| p.spelled_as_named().pkg_config("sqlite3").header("sqlite3.h").library("sqlite3 sqlite")
        .version(Macros("${@INCLUDE_DIR}/sqlite3.h", "SQLITE_VERSION")).target("SQLite3::SQLite3")
        .target_for("SQLite::SQLite3", "@LIBRARY", "${@INCLUDE_DIRS}")),
    ("XalanC", |p| p.spelled_as_named().after("XercesC").header("xalanc/XalanTransformer/XalanTransformer.hpp")
        .builds("xalan-c Xalan-C", "xalan-cd Xalan-CD").requires("@LIBRARY @INCLUDE_DIR XercesC_FOUND")
        .version(Macros("${@INCLUDE_DIR}/xalanc/Include/XalanVersion.hpp", "XALAN_VERSION_MAJOR XALAN_VERSION_MINOR XALAN_VERSION_REVISION"))
        .target("XalanC::XalanC").in_language("CXX").always_located().links("XercesC::XercesC")
        .result("@INCLUDE_DIRS", "${@INCLUDE_DIR};${XercesC_INCLUDE_DIRS}").result("@LIBRARIES", "${@LIBRARY};${XercesC_LIBRARIES}")),
    ("XercesC", |p| p.spelled_as_named().header("xercesc/util/PlatformUtils.hpp")
        .builds("xerces-c xerces-c_3", "xerces-cd xerces-c_3D")
        .version(Macros("${@INCLUDE_DIR}/xercesc/util/XercesVersion.hpp", "XERCES_VERSION_MAJOR XERCES_VERSION_MINOR XERCES_VERSION_REVISION"))
        .target("XercesC::XercesC").in_language("CXX").always_located()),
    ("ZLIB", |p| p.roots("ZLIB_ROOT").static_if("ZLIB_USE_STATIC_LIBS").header("zlib.h")
        .builds("z zlib zdll zlib1 zlibstatic", "zd zlibd zdlld zlibd1 zlib1d zlibstaticd")
        .version(Macros("${@INCLUDE_DIR}/zlib.h", "ZLIB_VERSION")).version_also("@VERSION_STRING")
        .version_parts("@VERSION_MAJOR @VERSION_MINOR @VERSION_PATCH @VERSION_TWEAK").with_components()
        .target("ZLIB::ZLIB").result("@MAJOR_VERSION", "${@VERSION_MAJOR}").result("@MINOR_VERSION", "${@VERSION_MINOR}")
        .result("@PATCH_VERSION", "${@VERSION_PATCH}")),
    ("Armadillo", |p| p.header("armadillo").library("armadillo").requires("@INCLUDE_DIR @LIBRARY")
        .version(Macros("${@INCLUDE_DIR}/armadillo_bits/arma_version.hpp", "ARMA_VERSION_MAJOR ARMA_VERSION_MINOR ARMA_VERSION_PATCH"))
        .version_also("@VERSION_STRING").version_parts("@VERSION_MAJOR @VERSION_MINOR @VERSION_PATCH").usual_results()),
    ("Lua51", |p| Package { prefix: "LUA".into(), ..p }.roots("LUA_DIR").header("lua.h").under("lua51 lua5.1 lua-5.1 lua")
        .library("lua51 lua5.1 lua-5.1 lua").library_as("@MATH_LIBRARY", "m").run(lua51_libraries)
        .requires("@LIBRARIES @INCLUDE_DIR").version(Pattern("${@INCLUDE_DIR}/lua.h", "LUA_RELEASE[ \t]+\"Lua ([^\"]+)"))
        .version_also("@VERSION_STRING")),
];

fn google_test(package: Package) -> Package {
    let package =
        package.run(|cx| crate::include(cx, "GoogleTest")).prefers_config(google_test_aliases).with_components();
    let libraries = [
        ("@LIBRARY", "@LIBRARY_DEBUG", "gtest", "gtestd"),
        ("@MAIN_LIBRARY", "@MAIN_LIBRARY_DEBUG", "gtest_main", "gtest_maind"),
        ("GMOCK_LIBRARY", "GMOCK_LIBRARY_DEBUG", "gmock", "gmockd"),
        ("GMOCK_MAIN_LIBRARY", "GMOCK_MAIN_LIBRARY_DEBUG", "gmock_main", "gmock_maind"),
    ];
    let package =
        libraries.into_iter().fold(package.roots("GTEST_ROOT").header("gtest/gtest.h"), |package, library| {
            package.library_as(library.0, library.2).library_as(library.1, library.3)
        });
    (package
        .requires("@LIBRARY @INCLUDE_DIR @MAIN_LIBRARY")
        .finally(|cx| call!(cx, "find_package", "Threads", "QUIET")))
    .target("GTest::gtest")
    .always_located()
    .in_language("CXX")
    .links("Threads::Threads")
    .target_for("GTest::gtest_main", "@MAIN_LIBRARY", "")
    .always_located()
    .in_language("CXX")
    .links("GTest::gtest")
    .target_for("GTest::gmock", "GMOCK_LIBRARY", "${@INCLUDE_DIRS}")
    .always_located()
    .in_language("CXX")
    .links("GTest::gtest;Threads::Threads")
    .target_for("GTest::gmock_main", "GMOCK_MAIN_LIBRARY", "")
    .always_located()
    .in_language("CXX")
    .links("GTest::gmock")
    .interface("GTest::GTest", "", "GTest::gtest")
    .interface("GTest::Main", "", "GTest::gtest_main")
    .result("@MAIN_LIBRARIES", "${@MAIN_LIBRARY}")
    .result("@BOTH_LIBRARIES", "${@LIBRARY};${@MAIN_LIBRARY}")
}
