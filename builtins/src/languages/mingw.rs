//! What building for Windows adds to enabling a language.

use interpreter::prelude::*;
use model::CacheType;
use toolchain::windows::RESOURCES;
use toolchain::{Family, Language, Seeder};

use super::{in_probe, information, locate};

/// Refuses a compiler for Microsoft's runtime, and enables the resource compiler that goes with MinGW.
pub(super) fn complete(cx: &mut Context, language: &Language) -> Result {
    if cx.value("CMAKE_SYSTEM_NAME") != "Windows" || language.family == Family::Assembly {
        return Ok(());
    }
    if cx.value(language.variable("PLATFORM_ID")) != "MinGW" {
        return Err(Error::unimplemented(cat!(
            "building ",
            language.name,
            " for Windows with a compiler other than MinGW"
        )));
    }
    cx.default_cache("CMAKE_GNUtoMS", "OFF", CacheType::Bool, "Convert GNU import libraries to MS format");
    if cx.is_on("CMAKE_GNUtoMS") {
        return Err(Error::unimplemented("CMAKE_GNUtoMS"));
    }
    if in_probe(cx) { Ok(()) } else { enable_resources(cx) }
}

pub(super) fn enable_resources(cx: &mut Context) -> Result {
    if cx.get("CMAKE_RC_INFORMATION_LOADED").is_some() {
        return Ok(());
    }
    // A program that the user names stays as it is spelled.
    if !cx.is_true("CMAKE_RC_COMPILER") {
        locate::compiler(cx, &RESOURCES)?;
    }
    Seeder::new(cx, RESOURCES.name).apply(RESOURCES.facts);
    information::offer_flags(cx, &RESOURCES);
    cx.model.languages.insert(RESOURCES.name.into());
    for extension in cx.elements("CMAKE_RC_SOURCE_FILE_EXTENSIONS") {
        cx.model.language_by_extension.insert(extension, RESOURCES.name.into());
    }
    Ok(())
}
