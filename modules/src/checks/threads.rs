//! `find_package(Threads)`.

use builtins::invoke;
use builtins::languages::probe::Probe;
use interpreter::prelude::*;

use super::check::{Check, announced, c_or_cxx};
use super::declarations::library_exists;
use super::sources::named_probe;
use crate::support::import;

/// Some C libraries have a few of these functions and leave the rest to a library of their own.
const PROGRAM: &str = "#include <pthread.h>
static void *work(void *nothing) { return nothing; }
int main(void)
{
  pthread_t other;
  if (pthread_atfork(NULL, NULL, NULL) || pthread_create(&other, NULL, work, NULL))
    pthread_exit(NULL);
  return pthread_cancel(other) ? pthread_detach(other) : pthread_join(other, NULL);
}";

const HAVE_FLAG: &str = "THREADS_HAVE_PTHREAD_ARG";

/// nvcc passes the flag on only when told to.
const COMPILE_OPTIONS: [&str; 2] = [
    "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:SHELL:-Xcompiler -pthread>",
    "$<$<AND:$<NOT:$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>>,$<NOT:$<COMPILE_LANGUAGE:Swift>>>:-pthread>",
];

pub fn find(cx: &mut Context) -> Result {
    let unusable = |_| Error::message("FindThreads only works if either C or CXX language is enabled").fatal();
    let extension = c_or_cxx(cx, "FindThreads").map_err(unusable)?;
    let own = if extension == "c" {
        ["CheckIncludeFile", "CheckCSourceCompiles"]
    } else {
        ["CheckIncludeFileCXX", "CheckCXXSourceCompiles"]
    };
    super::include(cx, &["CheckLibraryExists", own[0], own[1]])?;
    let library = cx.scoped(|cx| {
        cx.set("CMAKE_REQUIRED_QUIET", cx.value("Threads_FIND_QUIETLY"));
        search(cx, extension)
    })?;
    let is_windows = cx.value("CMAKE_SYSTEM_NAME") == "Windows";
    for (kind, is_present) in [("PTHREADS", library.is_some()), ("WIN32_THREADS", is_windows)] {
        if is_present {
            cx.set(cat!("CMAKE_USE_", kind, "_INIT"), "1");
        }
    }
    let library = library.or(is_windows.then_some(""));
    cx.set("Threads_FOUND", text::boolean(library.is_some()));
    library.into_iter().for_each(|library| cx.set("CMAKE_THREAD_LIBS_INIT", library));
    invoke!(cx, "include", "FindPackageHandleStandardArgs")?;
    invoke!(cx, "find_package_handle_standard_args", "Threads", "DEFAULT_MSG", "Threads_FOUND")?;
    if let Some(library) = library {
        let options = if cx.is_true(HAVE_FLAG) { list::join(COMPILE_OPTIONS) } else { Value::EMPTY };
        let properties = [("INTERFACE_COMPILE_OPTIONS", options), ("INTERFACE_LINK_LIBRARIES", library.into())];
        import(cx, "Threads::Threads", "INTERFACE", &properties)?;
    }
    Ok(())
}

/// What a program must link to have threads, if it can have them.
fn search(cx: &mut Context, extension: &str) -> Result<Option<&'static str>> {
    let in_libc = Value::from("CMAKE_HAVE_LIBC_PTHREAD");
    Check::test(&in_libc).build(cx, |cx| Ok(named_probe(cx, extension, PROGRAM.as_bytes(), &in_libc)))?;
    if cx.is_true(&in_libc) {
        return Ok(Some(""));
    }
    if cx.is_true("THREADS_PREFER_PTHREAD_FLAG") && takes_flag(cx, extension)? {
        return Ok(Some("-pthread"));
    }
    for (flag, variable) in [("-lpthreads", "CMAKE_HAVE_PTHREADS_CREATE"), ("-lpthread", "CMAKE_HAVE_PTHREAD_CREATE")] {
        library_exists(cx, &[&flag[2..], "pthread_create", "", variable].map(Value::from))?;
        if cx.is_true(variable) {
            return Ok(Some(flag));
        }
    }
    Ok(takes_flag(cx, extension)?.then_some("-pthread"))
}

fn takes_flag(cx: &mut Context, extension: &str) -> Result<bool> {
    if cx.get(HAVE_FLAG).is_none() {
        let probe =
            Probe { link_libraries: Some(vec!["-pthread".into()]), ..Probe::of_text(cat!("src.", extension), PROGRAM) };
        announced(cx, "Check if compiler accepts -pthread".into(), ["no", "yes"], |cx| {
            let built = probe.build(cx, HAVE_FLAG.as_bytes())?;
            built.store(cx, HAVE_FLAG.as_bytes(), true);
            Ok(built.succeeded)
        })?;
    }
    Ok(cx.is_true(HAVE_FLAG))
}
