//! What a few packages need beyond their rows.

use interpreter::prelude::*;
use model::CacheType;

use crate::support::{call, found, import, search, status, words};

pub fn set_parent(cx: &mut Context, result: &str, file: &str) -> Result {
    cx.set(result, Value::new(path::parent(&cx.value(file))));
    Ok(())
}

/// Runs a command of a `Check*` module with these settings, and leaves the project's own alone.
pub fn probe(cx: &mut Context, package: &str, module: &str, settings: &[(&str, Value)], call: Vec<Value>) -> Result {
    if !cx.model.languages.iter().any(|language| language == "C" || language == "CXX") {
        return Ok(());
    }
    crate::include(cx, module)?;
    cx.scoped(|cx| {
        cx.set("CMAKE_REQUIRED_QUIET", cx.value(cat!(package, "_FIND_QUIETLY")));
        settings.iter().for_each(|(name, value)| cx.set(cat!("CMAKE_REQUIRED_", name), value));
        cx.call(&call[0], &call[1..])
    })
}

pub fn aspell_components(cx: &mut Context) -> Result {
    if cx.non_empty("ASPELL_FIND_COMPONENTS").is_none() {
        cx.set("ASPELL_FIND_COMPONENTS", "ASPELL;Executable");
        cx.set("ASPELL_FIND_REQUIRED_ASPELL", "TRUE");
    }
    let mut needs = Vec::new();
    for (component, entries) in [("ASPELL", "ASPELL_LIBRARY;ASPELL_INCLUDE_DIR"), ("Executable", "ASPELL_EXECUTABLE")] {
        cx.set(cat!("ASPELL_", component, "_FOUND"), text::boolean(entries.split(';').all(|entry| cx.is_true(entry))));
        needs.extend(cx.is_true(cat!("ASPELL_FIND_REQUIRED_", component)).then_some(entries));
    }
    cx.set("_aspell_needs", list::join(needs));
    Ok(())
}

pub fn backtrace_library(cx: &mut Context) -> Result {
    cx.default_cache("Backtrace_HEADER", "execinfo.h", CacheType::String, "The header that declares backtrace()");
    cx.mark_advanced("Backtrace_HEADER");
    if cx.get("Backtrace_LIBRARY").is_none() {
        let mut settings =
            ["FLAGS", "DEFINITIONS", "LIBRARIES", "LINK_OPTIONS"].map(|name| (name, Value::EMPTY)).to_vec();
        settings.push(("INCLUDES", found(cx, "Backtrace_INCLUDE_DIR").unwrap_or_default()));
        let call = words!["check_symbol_exists", "backtrace", cx.value("Backtrace_HEADER"), "_Backtrace_SYM_FOUND"];
        probe(cx, "Backtrace", "CheckSymbolExists", &settings, call)?;
        if cx.is_true("_Backtrace_SYM_FOUND") {
            cx.default_cache("Backtrace_LIBRARY", "", CacheType::FilePath, "The library that defines backtrace()");
            if !cx.is_true("Backtrace_FIND_QUIETLY") {
                status(cx, "backtrace facility detected in default set of libraries")?;
            }
        }
    }
    search(cx, "find_library", "Backtrace_LIBRARY", words!["NAMES", "execinfo"])?;
    let library = if cx.value("Backtrace_LIBRARY").is_empty() { "" } else { "Backtrace_LIBRARY;" };
    cx.set("_backtrace_needs", cat!(library, "Backtrace_INCLUDE_DIR"));
    Ok(())
}

pub fn bzip2_prefix(cx: &mut Context) -> Result {
    let settings = [("INCLUDES", cx.value("BZIP2_INCLUDE_DIR")), ("LIBRARIES", cx.value("BZIP2_LIBRARIES"))];
    let call = words!["check_symbol_exists", "BZ2_bzCompressInit", "bzlib.h", "BZIP2_NEED_PREFIX"];
    probe(cx, "BZip2", "CheckSymbolExists", &settings, call)
}

pub fn curl_from_config(cx: &mut Context) -> Result {
    cx.mark_advanced("CURL_DIR");
    cx.set("CURL_VERSION_STRING", cx.value("CURL_VERSION"));
    let Some(target) = cx.model.find_target(cx.directory_id, b"CURL::libcurl") else { return Ok(()) };
    cx.set("CURL_INCLUDE_DIRS", cx.model[target].properties.value("INTERFACE_INCLUDE_DIRECTORIES").clone());
    cx.set("CURL_LIBRARIES", "CURL::libcurl");
    Ok(())
}

pub fn curl_components(cx: &mut Context) -> Result {
    cx.mark_advanced("CURL_DIR");
    for kind in ["features", "protocols"].into_iter().filter(|_| cx.is_true("PC_CURL_FOUND")).collect::<Vec<_>>() {
        let variable = cat!("CURL_SUPPORTED_", kind.to_uppercase());
        call!(cx, "pkg_get_variable", variable, "libcurl", cat!("supported_", kind))?;
        cx.set(&variable, cx.value(&variable).replace(" ", ";"));
    }
    for component in cx.elements("CURL_FIND_COMPONENTS") {
        let supported = ["FEATURES", "PROTOCOLS"]
            .iter()
            .any(|kind| cx.value(cat!("CURL_SUPPORTED_", kind)).has_element(&component));
        cx.set(cat!("CURL_", component, "_FOUND"), text::boolean(supported));
    }
    cx.set("_curl_definitions", if cx.is_true("CURL_USE_STATIC_LIBS") { "CURL_STATICLIB" } else { "" });
    Ok(())
}

pub fn gsl_root(cx: &mut Context) -> Result {
    if let Some(headers) = found(cx, "GSL_INCLUDE_DIR") {
        cx.default_cache("GSL_ROOT_DIR", path::parent(&headers), CacheType::String, "Where GSL is installed");
        cx.mark_advanced("GSL_ROOT_DIR");
    }
    Ok(())
}

pub fn google_test_aliases(cx: &mut Context) -> Result {
    let targets = [
        ("GTest::GTest", "GTest::gtest", "GTEST_LIBRARIES"),
        ("GTest::Main", "GTest::gtest_main", "GTEST_MAIN_LIBRARIES"),
    ];
    for (alias, target, variable) in targets {
        cx.set(variable, target);
        import(cx, alias, "INTERFACE", &[("INTERFACE_LINK_LIBRARIES", target.into())])?;
    }
    cx.set("GTEST_BOTH_LIBRARIES", "GTest::gtest;GTest::gtest_main");
    Ok(())
}

pub fn lzma_functions(cx: &mut Context) -> Result {
    let Some(library) = found(cx, "LIBLZMA_LIBRARY_RELEASE").or_else(|| found(cx, "LIBLZMA_LIBRARY")) else {
        return Ok(());
    };
    for function in ["auto_decoder", "easy_encoder", "lzma_preset"] {
        let result = cat!("LIBLZMA_HAS_", function.to_uppercase());
        let call = words!["check_library_exists", library, cat!("lzma_", function), "", result];
        probe(cx, "LibLZMA", "CheckLibraryExists", &[], call)?;
    }
    Ok(())
}

/// What pkg-config says applies only if it speaks of the library that was found.
pub fn libxml2_flags(cx: &mut Context) -> Result {
    let folder = cx.host.canonicalize(path::parent(&cx.value("LIBXML2_LIBRARY"))).ok();
    if cx.elements("PC_LIBXML_LIBRARY_DIRS").iter().any(|own| cx.host.canonicalize(own).ok() == folder) {
        cx.set(
            "LIBXML2_INCLUDE_DIRS",
            list::join(words![cx.value("LIBXML2_INCLUDE_DIR"), cx.elements("PC_LIBXML_INCLUDE_DIRS")]),
        );
        cx.set("LIBXML2_DEFINITIONS", cx.value("PC_LIBXML_CFLAGS_OTHER"));
    }
    Ok(())
}

pub fn lttng_features(cx: &mut Context) -> Result {
    let (Some(headers), Some(library)) = (found(cx, "LTTNGUST_INCLUDE_DIRS"), found(cx, "LTTNGUST_LIBRARIES")) else {
        return Ok(());
    };
    for feature in ["tracef", "tracelog"] {
        let present = cx.host.exists(&cat!(headers, "/lttng/", feature, ".h"));
        cx.set(cat!("LTTNGUST_HAS_", feature.to_uppercase()), text::boolean(present));
    }
    cx.set("LTTNGUST_LIBRARIES", list::join(words![library, cx.elements("CMAKE_DL_LIBS")]));
    Ok(())
}

pub fn lua51_libraries(cx: &mut Context) -> Result {
    if let Some(library) = found(cx, "LUA_LIBRARY") {
        let libraries = list::join(words![library, found(cx, "LUA_MATH_LIBRARY")]);
        cx.default_cache("LUA_LIBRARIES", libraries, CacheType::String, "The libraries of Lua");
        cx.mark_advanced("LUA_LIBRARIES");
    }
    Ok(())
}

/// A static OpenSSL brings along what it was built with.
pub fn openssl_libraries(cx: &mut Context) -> Result {
    let (mut files, mut links) = (Vec::new(), Vec::new());
    if cx.value("OPENSSL_CRYPTO_LIBRARY").ends_with(b".a") {
        let kind = if cx.is_true("OPENSSL_USE_STATIC_LIBS") { "STATIC_" } else { "" };
        let stated = cx.value(cat!("PC_OPENSSL_", kind, "LIBRARIES"));
        let needs_loader = stated.is_empty() || stated.has_element("dl");
        let loader = needs_loader.then(|| cx.elements("CMAKE_DL_LIBS"));
        if stated.has_element("z") {
            call!(cx, "find_package", "ZLIB")?;
            files.extend(cx.elements("ZLIB_LIBRARY"));
            links.extend(words!["ZLIB::ZLIB"]);
        }
        call!(cx, "find_package", "Threads")?;
        files.extend(words![cx.elements("CMAKE_THREAD_LIBS_INIT"), loader]);
        links.extend(words!["Threads::Threads", loader]);
    }
    cx.set("_openssl_links", list::join(links));
    let [ssl, crypto] = ["SSL", "CRYPTO"].map(|name| cx.value(cat!("OPENSSL_", name, "_LIBRARY")));
    for (component, name, library) in [("SSL", "SSL", &ssl), ("Crypto", "CRYPTO", &crypto)] {
        cx.set(cat!("OPENSSL_", name, "_LIBRARIES"), list::join(words![library, files]));
        if cx.value("OpenSSL_FIND_COMPONENTS").has_element(component) {
            cx.set(
                cat!("OpenSSL_", component, "_FOUND"),
                text::boolean(!text::is_off(library) && cx.is_true("OPENSSL_INCLUDE_DIR")),
            );
        }
    }
    cx.set("OPENSSL_LIBRARIES", list::join(words![ssl, crypto, files]));
    Ok(())
}

pub fn postgresql_server(cx: &mut Context) -> Result {
    let versioned: Vec<Value> = (9..20).rev().map(|version| cat!("postgresql/", version, "/server")).collect();
    let options = words![
        "NAMES",
        "catalog/pg_type.h",
        "PATH_SUFFIXES",
        versioned,
        "postgresql/server",
        "pgsql/server",
        "server",
        "postgresql"
    ];
    let headers = search(cx, "find_path", "PostgreSQL_TYPE_INCLUDE_DIR", options)?;
    if cx.value("PostgreSQL_FIND_COMPONENTS").has_element("Server") {
        cx.set("PostgreSQL_Server_FOUND", text::boolean(headers.is_some()));
    }
    Ok(())
}
