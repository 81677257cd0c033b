//! Packages that few projects still use.

use interpreter::prelude::*;
use model::CacheType;

use super::Row;
use super::package::Package;
use super::quirks::probe;
use super::version::Version::Macros;
use crate::support::{call, found, words};

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    ("AVIFile", |p| p.not_advanced().header("avifile.h").under("avifile/include include/avifile include/avifile-0.7")
        .library_as("@AVIPLAY_LIBRARY", "aviplay aviplay-0.7").under("avifile/lib").requires("@AVIPLAY_LIBRARY @INCLUDE_DIR")
        .result("@LIBRARIES", "${@AVIPLAY_LIBRARY}").result("@DEFINITIONS", "")),
    ("CABLE", |p| p.not_advanced().header_as("@BUILD_DIR", "cableVersion.h").program_as("CABLE", "cable").under("Executables")
        .library_as("@TCL_LIBRARY", "CableTclFacility").header("WrapTclFacility/wrapCalls.h").under("Cable").without_verdict()),
    ("Coin3D", |p| p.header_as("@INCLUDE_DIRS", "Inventor/So.h").library_as("@LIBRARIES", "Coin").requires("@LIBRARIES @INCLUDE_DIRS")),
    ("Dart", |p| p.roots("DART_ROOT").header_as("@ROOT", "README.INSTALL").under("Dart share/Dart").requires("@ROOT")),
    ("FLTK2", |p| p.not_advanced().after("X11").header("fltk/run.h").program_as("@FLUID_EXECUTABLE", "fluid2")
        .program_as("@CONFIG_SCRIPT", "fltk2-config").library_as("@BASE_LIBRARY", "fltk2").library_as("@GL_LIBRARY", "fltk2_gl")
        .library_as("@IMAGES_LIBRARY", "fltk2_images").requires("@FLUID_EXECUTABLE @INCLUDE_DIR @BASE_LIBRARY @GL_LIBRARY @IMAGES_LIBRARY")
        .result("@LIBRARIES", "${@IMAGES_LIBRARY};${@BASE_LIBRARY};${@GL_LIBRARY};${X11_LIBRARIES};-lm").result("@WRAP_UI", "1")),
    ("GCCXML", |p| p.program_as("GCCXML", "gccxml").without_verdict()),
    ("GTK", |p| p.header_as("@gtk_INCLUDE_PATH", "gtk/gtk.h").under("gtk-1.2 gtk12")
        .header_as("@glibconfig_INCLUDE_PATH", "glibconfig.h").under("glib-1.2 glib12 glib/include lib/glib/include")
        .header_as("@glib_INCLUDE_PATH", "glib.h").under("gtk-1.2 glib-1.2 glib12 glib lib/glib")
        .header_as("@gtkgl_INCLUDE_PATH", "gtkgl/gtkglarea.h").library_as("@gtkgl_LIBRARY", "gtkgl")
        .library_as("@gtk_LIBRARY", "gtk gtk12").library_as("@gdk_LIBRARY", "gdk gdk12")
        .library_as("@gmodule_LIBRARY", "gmodule gmodule12").library_as("@glib_LIBRARY", "glib glib12")
        .library_as("@Xi_LIBRARY", "Xi").library_as("@gthread_LIBRARY", "gthread gthread12")
        .requires("@gtk_LIBRARY @glib_LIBRARY @gtk_INCLUDE_PATH @glibconfig_INCLUDE_PATH @glib_INCLUDE_PATH")
        .result("@INCLUDE_DIR", "${@gtk_INCLUDE_PATH};${@glibconfig_INCLUDE_PATH};${@glib_INCLUDE_PATH};${@gtkgl_INCLUDE_PATH}")
        .result("@LIBRARIES", "${@gtkgl_LIBRARY};${@gtk_LIBRARY};${@gdk_LIBRARY};${@glib_LIBRARY};${@gmodule_LIBRARY};${@gthread_LIBRARY};${@Xi_LIBRARY}")
        .result("@GL_FOUND", "${@gtkgl_LIBRARY}")),
    // These two exist on Windows only.
    ("HTMLHelp", |p| p.set("HTMLHelp_FOUND", "FALSE").without_verdict()),
    ("MFC", |p| p.set("MFC_FOUND", "NO").without_verdict()),
    ("KDE3", |p| p.not_advanced().program_as("KDECONFIG_EXECUTABLE", "kde-config").header("kpassdlg.h").under("kde kde3")
        .library_as("@KDECORE_LIBRARY", "kdecore").requires("@INCLUDE_DIR @KDECORE_LIBRARY").finally(|_| refuse("KDE3"))),
    ("KDE4", |p| p.not_advanced().program_as("@KDECONFIG_EXECUTABLE", "kde4-config").requires("@KDECONFIG_EXECUTABLE")
        .finally(|_| refuse("KDE4"))),
    ("Qt", |p| p.after("Qt4 QUIET").after("Qt3").without_verdict()),
    ("Qt3", |p| Package { prefix: "QT".into(), ..p }.roots("QTDIR").header("qt.h").under("qt3 qt")
        .library_as("@QT_LIBRARY", "qt-mt qt").program_as("@MOC_EXECUTABLE", "moc-qt3 moc3").set("QT_FOUND", "FALSE")
        .requires("@QT_LIBRARY @INCLUDE_DIR @MOC_EXECUTABLE").finally(|_| refuse("Qt3"))),
    ("Squish", |p| p.not_advanced().header_as("@INSTALL_DIR", "bin/squishrunner").requires("@INSTALL_DIR").finally(|_| refuse("Squish"))),
    ("Lua50", |p| Package { prefix: "LUA".into(), ..p }.roots("LUA_DIR").header("lua.h").under("lua50 lua5.0 lua5 lua")
        .library_as("@LIBRARY_lua", "lua50 lua5.0 lua-5.0 lua5 lua").library_as("@LIBRARY_lualib", "lualib50 lualib5.0 lualib5 lualib")
        .run(lua50_libraries).requires("@LIBRARIES @INCLUDE_DIR")),
    ("MPEG", |p| mpeg2(p).result("@LIBRARIES", "${@mpeg2_LIBRARY};${@vo_LIBRARY}")),
    ("MPEG2", |p| mpeg2(p).finally(|cx| call!(cx, "find_package", "SDL"))
        .result("@LIBRARIES", "${@mpeg2_LIBRARY};${@vo_LIBRARY};${SDL_LIBRARY}")),
    ("OpenSP", |p| p.spelled_as_named().pkg_config("opensp").header("ParserEventGeneratorKit.h").under("OpenSP opensp")
        .builds("osp libosp opensp libopensp", "ospd libospd openspd libopenspd").run(opensp_characters)
        .version(Macros("${@INCLUDE_DIR}/config.h", "SP_VERSION")).version_parts("@VERSION_MAJOR @VERSION_MINOR @VERSION_PATCH")
        .target("OpenSP::OpenSP").always_located()),
    ("PHP4", |p| p.header_as("@FOUND_INCLUDE_PATH", "main/php.h").under("php4 php").program_as("@EXECUTABLE", "php4 php")
        .run(php_headers).requires("@EXECUTABLE @INCLUDE_PATH")),
    ("Pike", |p| p.header_as("@INCLUDE_PATH", "program.h").under("pike8.0/pike pike7.8/pike pike7.4/pike")
        .program_as("@EXECUTABLE", "pike8.0 pike7.8 pike7.4").requires("@EXECUTABLE @INCLUDE_PATH")),
    ("Producer", |p| p.not_advanced().roots("@DIR OSG_DIR OSGDIR").header("Producer/CameraGroup").library("Producer")),
    ("QuickTime", |p| p.not_advanced().roots("@DIR").header("QuickTime/QuickTime.h QuickTime.h").library("QuickTime")),
    ("RTI", |p| p.not_advanced().roots("CERTI_HOME").header("RTI.hh").library("RTI RTI-NG").library_as("@FEDTIME_LIBRARY", "FedTime")
        .set("@DEFINITIONS", "-DRTI_USES_STD_FSTREAM").result("@LIBRARIES", "${@LIBRARY};${@FEDTIME_LIBRARY}")),
    ("SDL_sound", |p| p.not_advanced().roots("SDLSOUNDDIR SDLDIR").header("SDL_sound.h").under("SDL SDL12 SDL11").library("SDL_sound")
        .version(Macros("${@INCLUDE_DIR}/SDL_sound.h", "SOUND_VER_MAJOR SOUND_VER_MINOR SOUND_VER_PATCH"))
        .version_also("@VERSION_STRING").run(sdl_sound_extras).result("@LIBRARIES", "${@EXTRAS};${@LIBRARY}")),
    ("XCTest", |p| p.spelled_as_named().header("XCTest/XCTest.h").library("XCTest").requires("@LIBRARY @INCLUDE_DIR @EXECUTABLE")),
];

/// For a module that can only report that its package is absent.
fn refuse(package: &str) -> Result {
    Err(Error::unimplemented(format!("the module Find{package} for an installed {package}")))
}

fn mpeg2(package: Package) -> Package {
    let package = package.header("mpeg2.h mpeg2dec/mpeg2.h mpeg2dec/include/video_out.h");
    let package = package.library_as("@mpeg2_LIBRARY", "mpeg2").library_as("@vo_LIBRARY", "vo");
    package.requires("@mpeg2_LIBRARY @INCLUDE_DIR")
}

fn lua50_libraries(cx: &mut Context) -> Result {
    if let (Some(core), Some(standard)) = (found(cx, "LUA_LIBRARY_lua"), found(cx, "LUA_LIBRARY_lualib")) {
        let math = crate::support::search(cx, "find_library", "MATH_LIBRARY_FOR_LUA", words!["m"])?;
        cx.default_cache(
            "LUA_LIBRARIES",
            list::join(words![standard, core, math]),
            CacheType::String,
            "Lua's libraries",
        );
    }
    Ok(())
}

fn opensp_characters(cx: &mut Context) -> Result {
    let Some(headers) = found(cx, "OpenSP_INCLUDE_DIR") else { return Ok(()) };
    let call = words!["check_symbol_exists", "SP_MULTI_BYTE", cat!(headers, "/config.h"), "OpenSP_MULTI_BYTE"];
    probe(cx, "OpenSP", "CheckSymbolExists", &[], call)
}

fn php_headers(cx: &mut Context) -> Result {
    if let Some(top) = found(cx, "PHP4_FOUND_INCLUDE_PATH") {
        cx.set("PHP4_INCLUDE_PATH", list::join(["", "/main", "/Zend", "/TSRM"].map(|folder| cat!(top, folder))));
    }
    Ok(())
}

fn sdl_sound_extras(cx: &mut Context) -> Result {
    cx.default_cache("SDL_SOUND_EXTRAS", "", CacheType::String, "Further flags for linking SDL_sound");
    cx.mark_advanced("SDL_SOUND_EXTRAS");
    Ok(())
}
