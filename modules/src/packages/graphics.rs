//! Libraries for images, fonts, windows and sound.

use interpreter::prelude::*;
use model::CacheType;

use super::Row;
use super::package::{Package, Text};
use super::version::Version::{Macros, Pattern, Variable};
use crate::standard_args::conclude;
use crate::support::{call, found, import, words};

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    ("DevIL", |p| p.not_advanced().header_as("IL_INCLUDE_DIR", "il.h").under("IL").library_as("IL_LIBRARIES", "IL DEVIL")
        .library_as("ILU_LIBRARIES", "ILU").library_as("ILUT_LIBRARIES", "ILUT")
        .requires("IL_LIBRARIES ILU_LIBRARIES IL_INCLUDE_DIR").result("IL_FOUND", "TRUE").finally(devil_toolkit)
        .version(Variable("_devil_version")).run(devil_version).with_ranges()
        .target_for("DevIL::IL", "IL_LIBRARIES", "${IL_INCLUDE_DIR}").target_for("DevIL::ILU", "ILU_LIBRARIES", "")
        .links("DevIL::IL").target_for("DevIL::ILUT", "ILUT_LIBRARIES", "").links("DevIL::ILU")),
    ("Fontconfig", |p| p.spelled_as_named().pkg_config("fontconfig").header("fontconfig/fontconfig.h").library("fontconfig")
        .version(Macros("${@INCLUDE_DIR}/fontconfig/fontconfig.h", "FC_MAJOR FC_MINOR FC_REVISION"))
        .target("Fontconfig::Fontconfig").property("INTERFACE_COMPILE_OPTIONS", "${PC_Fontconfig_CFLAGS_OTHER}")),
    ("Freetype", |p| p.roots("FREETYPE_DIR").header_as("@INCLUDE_DIR_ft2build", "ft2build.h").under("freetype2")
        .header_as("@INCLUDE_DIR_freetype2", "freetype/config/ftheader.h config/ftheader.h").under("freetype2")
        .builds("freetype libfreetype", "freetyped libfreetyped").run(freetype_headers).set("@LIBRARIES", "${@LIBRARY}")
        .requires("@LIBRARY @INCLUDE_DIRS").version_also("@VERSION_STRING")
        .version(Macros("${@INCLUDE_DIR_freetype2}/freetype/freetype.h", "FREETYPE_MAJOR FREETYPE_MINOR FREETYPE_PATCH"))
        .target_for("Freetype::Freetype", "@LIBRARY", "${@INCLUDE_DIRS}")),
    ("GDAL", |p| p.roots("GDAL_DIR GDAL_ROOT").header("gdal.h").under("gdal GDAL").program_as("@CONFIG", "gdal-config")
        .library("gdal gdal_i GDAL").target("GDAL::GDAL")
        .version(Macros("${@INCLUDE_DIR}/gdal_version.h", "GDAL_VERSION_MAJOR GDAL_VERSION_MINOR GDAL_VERSION_REV"))),
    ("GIF", |p| p.roots("GIF_DIR").header("gif_lib.h").library("gif libgif ungif libungif giflib giflib4")
        .version(Macros("${@INCLUDE_DIR}/gif_lib.h", "GIFLIB_MAJOR GIFLIB_MINOR GIFLIB_RELEASE"))
        .target("GIF::GIF").in_language("C").includes("CMakePushCheckState CheckStructHasMember")),
    ("GLEW", |p| p.prefers_config(glew_from_config).header("GL/glew.h")
        .builds_as("@SHARED_LIBRARY", "libGLEW.so libglew.so", "libGLEWd.so libglewd.so")
        .builds_as("@STATIC_LIBRARY", "libGLEW.a libglew.a", "libGLEWd.a libglewd.a").run(glew_choice)
        .requires("@INCLUDE_DIRS @LIBRARIES").version_parts("@VERSION_MAJOR @VERSION_MINOR @VERSION_MICRO")
        .version(Pattern("${@INCLUDE_DIR}/GL/glew.h", "VERSION ([0-9]+\\.[0-9]+\\.[0-9]+)"))
        .target_for("GLEW::GLEW", "_glew", "${@INCLUDE_DIRS}").target_for("GLEW::glew", "_glew_shared", "${@INCLUDE_DIRS}")
        .target_for("GLEW::glew_s", "_glew_static", "${@INCLUDE_DIRS}")),
    ("GLUT", |p| p.pkg_config("glut").header("GL/glut.h").library_as("@glut_LIBRARY", "glut")
        .library_as("@Xi_LIBRARY", "Xi").library_as("@Xmu_LIBRARY", "Xmu").requires("@glut_LIBRARY @INCLUDE_DIR")
        .result("@INCLUDE_DIRS", "${@INCLUDE_DIR}").result("@LIBRARIES", "${@glut_LIBRARY};${@Xmu_LIBRARY};${@Xi_LIBRARY}")
        .target_for("GLUT::Xmu", "@Xmu_LIBRARY", "").target_for("GLUT::Xi", "@Xi_LIBRARY", "").finally(glut_links)
        .target_for("GLUT::GLUT", "@glut_LIBRARY", "${@INCLUDE_DIRS}").links("${_glut_links}")
        .includes("SelectLibraryConfigurations")),
    ("Jasper", |p| p.header("jasper/jasper.h").after("JPEG").builds("jasper libjasper", "jasperd")
        .requires("@LIBRARY @INCLUDE_DIR JPEG_LIBRARIES").version(Macros("${@INCLUDE_DIR}/jasper/jas_config.h", "JAS_VERSION"))
        .version_also("@VERSION_STRING").target("Jasper::Jasper").result("@LIBRARIES", "${@LIBRARY};${JPEG_LIBRARIES}")),
    ("JPEG", |p| p.header("jpeglib.h").builds("${@NAMES} jpeg jpeg-static libjpeg libjpeg-static", "jpegd libjpegd")
        .version(Macros(
            "${@INCLUDE_DIR}/jpeglib.h ${@INCLUDE_DIR}/jconfig.h ${@INCLUDE_DIR}/${CMAKE_LIBRARY_ARCHITECTURE}/jconfig.h",
            "JPEG_LIB_VERSION",
        ))
        .target("JPEG::JPEG").in_language("C").always_located()),
    ("Motif", |p| p.header_as("@INCLUDE_DIR", "Xm/Xm.h").library_as("@LIBRARIES", "Xm").requires("@LIBRARIES @INCLUDE_DIR")),
    ("OpenAL", |p| p.roots("OPENALDIR").header("al.h").under("AL OpenAL").library("OpenAL al openal")
        .target_for("OpenAL::OpenAL", "@LIBRARY", "${@INCLUDE_DIR}")),
    ("PNG", |p| p.after("ZLIB").header_as("@PNG_INCLUDE_DIR", "png.h").under("include/libpng include/libpng17 include/libpng16")
        .builds("${@NAMES} png libpng png17 png16 png15 png14 png12", "pngd libpngd png16d")
        .version(Macros("${@PNG_INCLUDE_DIR}/png.h", "PNG_LIBPNG_VER_STRING")).version_also("@VERSION_STRING")
        .requires("@LIBRARY @PNG_INCLUDE_DIR ZLIB_FOUND").result("@INCLUDE_DIR", "${@PNG_INCLUDE_DIR};${ZLIB_INCLUDE_DIR}")
        .target("PNG::PNG").in_language("C").always_located().links("ZLIB::ZLIB;${_png_math}").finally(png_math)
        .result("@LIBRARIES", "${@LIBRARY};${ZLIB_LIBRARY};${_png_math}")),
    ("SDL", |p| p.not_advanced().roots("SDLDIR").header("SDL.h").under("SDL SDL12 SDL11")
        .library_as("@LIBRARY_TEMP", "SDL SDL-1.1").run(sdl_libraries).usual_results()
        .version(Macros("${@INCLUDE_DIR}/SDL_version.h", "SDL_MAJOR_VERSION SDL_MINOR_VERSION SDL_PATCHLEVEL"))
        .version_also("@VERSION_STRING").version_parts("@VERSION_MAJOR @VERSION_MINOR @VERSION_PATCH")
        .interface("SDL::SDL", "${@INCLUDE_DIR}", "${@LIBRARY}")),
    ("SDL_gfx", |p| p.not_advanced().roots("SDLDIR").header_as("@INCLUDE_DIRS", "SDL_framerate.h").under("SDL SDL12")
        .library_as("@LIBRARIES", "SDL_gfx").requires("@LIBRARIES @INCLUDE_DIRS").version_also("@VERSION_STRING")
        .version(Macros("${@INCLUDE_DIRS}/SDL_gfxPrimitives.h", "SDL_GFXPRIMITIVES_MAJOR SDL_GFXPRIMITIVES_MINOR SDL_GFXPRIMITIVES_MICRO"))
        .interface("SDL::SDL_gfx", "${@INCLUDE_DIRS}", "${@LIBRARIES}")),
    ("SDL_image", |p| sdl_extension(p, "SDL_image.h", "SDL_image").result("SDLIMAGE_FOUND", "TRUE")
        .version(Macros("${@INCLUDE_DIR}/SDL_image.h", "SDL_IMAGE_MAJOR_VERSION SDL_IMAGE_MINOR_VERSION SDL_IMAGE_PATCHLEVEL"))
        .result("SDLIMAGE_INCLUDE_DIR", "${@INCLUDE_DIR}").result("SDLIMAGE_LIBRARY", "${@LIBRARY}")),
    ("SDL_mixer", |p| sdl_extension(p, "SDL_mixer.h", "SDL_mixer").result("SDLMIXER_FOUND", "TRUE")
        .version(Macros("${@INCLUDE_DIR}/SDL_mixer.h", "SDL_MIXER_MAJOR_VERSION SDL_MIXER_MINOR_VERSION SDL_MIXER_PATCHLEVEL"))
        .result("SDLMIXER_INCLUDE_DIR", "${@INCLUDE_DIR}").result("SDLMIXER_LIBRARY", "${@LIBRARY}")),
    ("SDL_net", |p| sdl_extension(p, "SDL_net.h", "SDL_net").result("SDLNET_FOUND", "TRUE")
        .version(Macros("${@INCLUDE_DIR}/SDL_net.h", "SDL_NET_MAJOR_VERSION SDL_NET_MINOR_VERSION SDL_NET_PATCHLEVEL"))
        .result("SDLNET_INCLUDE_DIR", "${@INCLUDE_DIR}").result("SDLNET_LIBRARY", "${@LIBRARY}")),
    ("SDL_ttf", |p| sdl_extension(p, "SDL_ttf.h", "SDL_ttf").result("SDLTTF_FOUND", "TRUE")
        .version(Macros("${@INCLUDE_DIR}/SDL_ttf.h", "SDL_TTF_MAJOR_VERSION SDL_TTF_MINOR_VERSION SDL_TTF_PATCHLEVEL"))
        .result("SDLTTF_INCLUDE_DIR", "${@INCLUDE_DIR}").result("SDLTTF_LIBRARY", "${@LIBRARY}")),
    ("TIFF", |p| p.prefers_config_of("Tiff", tiff_from_config).header("tiff.h").builds("${@NAMES} tiff libtiff tiff3 libtiff3", "tiffd libtiffd")
        .run(tiff_streams).with_components().version_also("@VERSION_STRING")
        .version(Pattern("${@INCLUDE_DIR}/tiffvers.h", "TIFFLIB_VERSION_STR[\t ]+\"LIBTIFF, Version +([0-9.]+)"))
        .target("TIFF::TIFF").in_language("C").always_located().result("@LIBRARIES", "${@LIBRARY};${TIFFXX_LIBRARY}")
        .target_for("TIFF::CXX", "TIFFXX_LIBRARY", "${@INCLUDE_DIRS}").in_language("CXX").links("TIFF::TIFF")),
];

fn sdl_extension(package: Package, header: Text, library: Text) -> Package {
    let package = package.roots("SDLDIR").header(header).under("SDL SDL12 SDL11").library(library);
    package.version_also("@VERSION_STRING").usual_results()
}

/// The header has the version as `178`.
fn devil_version(cx: &mut Context) -> Result {
    let header = cx.host.read(&cat!(cx.value("IL_INCLUDE_DIR"), "/il.h")).unwrap_or_default();
    let digits = super::version::macro_value(&header, "IL_VERSION").unwrap_or_default();
    cx.set("_devil_version", list::join_with(digits.chunks(1), "."));
    Ok(())
}

fn devil_toolkit(cx: &mut Context) -> Result {
    cx.set("DevIL_ILUT_FOUND", text::boolean(cx.is_true("ILUT_LIBRARIES")));
    Ok(())
}

fn freetype_headers(cx: &mut Context) -> Result {
    let folders = ["ft2build", "freetype2"].map(|kind| found(cx, cat!("FREETYPE_INCLUDE_DIR_", kind)));
    if let [Some(first), Some(second)] = folders {
        cx.set("FREETYPE_INCLUDE_DIRS", if first == second { first } else { cat!(first, ";", second) });
    }
    Ok(())
}

fn glew_choice(cx: &mut Context) -> Result {
    let (chosen, target) =
        if cx.is_true("GLEW_USE_STATIC_LIBS") { ("STATIC", "_glew_static") } else { ("SHARED", "_glew_shared") };
    for build in ["", "_RELEASE", "_DEBUG"] {
        let library = cx.value(cat!("GLEW_", chosen, "_LIBRARY", build));
        ["_glew", target].iter().for_each(|name| cx.set(cat!(name, build), &library));
    }
    ["SHARED", "STATIC"]
        .iter()
        .for_each(|kind| cx.set(cat!("GLEW_", kind, "_LIBRARIES"), cx.value(cat!("GLEW_", kind, "_LIBRARY"))));
    cx.set("GLEW_LIBRARIES", cx.value("_glew"));
    cx.set("GLEW_INCLUDE_DIRS", cx.value("GLEW_INCLUDE_DIR"));
    Ok(())
}

fn glew_from_config(cx: &mut Context) -> Result {
    if let Some(target) = cx.model.find_target(cx.directory_id, b"GLEW::GLEW") {
        cx.set("GLEW_INCLUDE_DIRS", cx.model[target].properties.value("INTERFACE_INCLUDE_DIRECTORIES").clone());
        cx.set("GLEW_LIBRARIES", "GLEW::GLEW");
    }
    Ok(())
}

fn glut_links(cx: &mut Context) -> Result {
    let present = ["Xmu", "Xi"].into_iter().filter(|name| cx.is_true(cat!("GLUT_", name, "_LIBRARY")));
    cx.set("_glut_links", list::join(present.map(|name| cat!("GLUT::", name))));
    Ok(())
}

fn png_math(cx: &mut Context) -> Result {
    cx.set("_png_math", if cx.value("PNG_LIBRARY").ends_with(b".a") { "m" } else { "" });
    Ok(())
}

fn sdl_libraries(cx: &mut Context) -> Result {
    if !cx.is_true("SDL_BUILDING_LIBRARY") {
        call!(
            cx,
            "find_library",
            "SDLMAIN_LIBRARY",
            "NAMES",
            "SDLmain",
            "HINTS",
            "ENV",
            "SDLDIR",
            "PATH_SUFFIXES",
            "lib"
        )?;
    }
    call!(cx, "find_package", "Threads")?;
    let Some(library) = found(cx, "SDL_LIBRARY_TEMP") else { return Ok(()) };
    let main = found(cx, "SDLMAIN_LIBRARY").filter(|_| !cx.is_true("SDL_BUILDING_LIBRARY"));
    let libraries = list::join(words![main, library, cx.elements("CMAKE_THREAD_LIBS_INIT")]);
    cx.default_cache("SDL_LIBRARY", libraries, CacheType::String, "The libraries of SDL");
    cx.force_cache("SDL_LIBRARY_TEMP", library, CacheType::Internal, "");
    Ok(())
}

fn tiff_from_config(cx: &mut Context) -> Result {
    let target = |cx: &Context, name: &str| cx.model.find_target(cx.directory_id, name.as_bytes());
    if let Some(library) = target(cx, "TIFF::tiff").or(target(cx, "TIFF::TIFF")) {
        let properties = &cx.model[library].properties;
        let any = cat!("_", properties.value("IMPORTED_CONFIGURATIONS").element(0).unwrap_or_default());
        let [release, debug] = ["_RELEASE", "_DEBUG"].map(|build| {
            let mut files = [build, any.keyword(), ""].into_iter();
            files.find_map(|build| properties.non_empty(cat!("IMPORTED_LOCATION", build))).cloned().unwrap_or_default()
        });
        cx.set("TIFF_INCLUDE_DIRS", properties.value("INTERFACE_INCLUDE_DIRECTORIES").clone());
        cx.set("TIFF_LIBRARIES", cat!("optimized;", release, ";debug;", debug));
        import(cx, "TIFF::TIFF", "INTERFACE", &[("INTERFACE_LINK_LIBRARIES", "TIFF::tiff".into())])?;
    }
    cx.set("TIFF_CXX_FOUND", text::boolean(target(cx, "TIFF::CXX").is_some()));
    ["TIFF_VERSION", "TIFF_VERSION_STRING"].iter().for_each(|name| cx.set(name, cx.value("Tiff_VERSION")));
    let verdict = words!["TIFF", "REQUIRED_VARS", "Tiff_DIR", "VERSION_VAR", "TIFF_VERSION", "HANDLE_COMPONENTS"];
    conclude(cx, verdict).map(drop)
}

fn tiff_streams(cx: &mut Context) -> Result {
    if cx.value("TIFF_FIND_COMPONENTS").has_element("CXX") {
        let library = crate::support::search(cx, "find_library", "TIFFXX_LIBRARY_RELEASE", words!["NAMES", "tiffxx"])?;
        cx.set("TIFF_CXX_FOUND", text::boolean(library.is_some()));
        cx.set("TIFFXX_LIBRARY", library.unwrap_or_default());
    }
    Ok(())
}
