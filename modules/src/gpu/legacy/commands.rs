//! The `cuda_*` commands.

use builtins::invoke;
use builtins::languages::true_value;
use interpreter::prelude::*;

use super::wrap::{Inputs, host_language, word_size};

pub const COMMANDS: &[Builtin] = &[
    Builtin::function("cuda_add_library", "Adds a library whose CUDA sources nvcc compiles.", |cx, arguments| {
        add_target(cx, true, arguments)
    }),
    Builtin::function("cuda_add_executable", "Adds a program whose CUDA sources nvcc compiles.", |cx, arguments| {
        add_target(cx, false, arguments)
    }),
    Builtin::function(
        "cuda_wrap_srcs",
        "Adds rules for a target's CUDA sources, and lists their outputs.",
        wrap_sources,
    ),
    Builtin::function("cuda_compile", "Adds rules that compile to objects.", |cx, arguments| {
        compile(cx, "cuda_compile", "OBJ", arguments)
    }),
    Builtin::function("cuda_compile_ptx", "Adds rules that compile to PTX.", |cx, arguments| {
        compile(cx, "cuda_compile_ptx", "PTX", arguments)
    }),
    Builtin::function("cuda_compile_cubin", "Adds rules that compile to cubin files.", |cx, arguments| {
        compile(cx, "cuda_compile_cubin", "CUBIN", arguments)
    }),
    Builtin::function("cuda_compile_fatbin", "Adds rules that compile to fatbin files.", |cx, arguments| {
        compile(cx, "cuda_compile_fatbin", "FATBIN", arguments)
    }),
    Builtin::function("cuda_include_directories", "Adds directories to nvcc's include path.", |cx, arguments| {
        let folders = cx.symbol("CUDA_NVCC_INCLUDE_DIRS_USER");
        cx.modify(folders, |list| words(arguments).iter().for_each(|folder| list.push_element(folder)));
        Ok(())
    }),
    Builtin::function("cuda_add_cublas_to_target", "Links cuBLAS to a target.", |cx, arguments| {
        link_variable(cx, arguments, "CUDA_cublas_LIBRARY")
    }),
    Builtin::function("cuda_add_cufft_to_target", "Links cuFFT to a target.", |cx, arguments| {
        link_variable(cx, arguments, "CUDA_cufft_LIBRARY")
    }),
    Builtin::function(
        "cuda_build_clean_target",
        "Adds an idle target: the build tool tracks nvcc's dependencies.",
        |cx, _| invoke!(cx, "add_custom_target", "CleanCudaDepends"),
    ),
    Builtin::function(
        "cuda_compute_separable_compilation_object_file_name",
        "Names the object that links a target's device code.",
        |cx, arguments| {
            let [variable, target, objects, ..] = arguments else { return Err(Error::wrong_count()) };
            cx.set(variable, if objects.is_empty() { Value::EMPTY } else { link_object(cx, target) });
            Ok(())
        },
    ),
    Builtin::function(
        "cuda_link_separable_compilation_objects",
        "Adds the rule that links device code.",
        |cx, arguments| {
            let [output, _, options, objects, ..] = arguments else { return Err(Error::wrong_count()) };
            link_device_code(cx, output, &Vec::from_iter(options.elements()), objects)
        },
    ),
];

/// A quoted list counts as its elements.
pub fn words(arguments: &[Value]) -> Vec<Value> {
    arguments.iter().flat_map(Value::elements).collect()
}

fn link_variable(cx: &mut Context, arguments: &[Value], variable: &str) -> Result {
    let target = arguments.first().ok_or_else(Error::wrong_count)?;
    invoke!(cx, "target_link_libraries", target, cx.non_empty("CUDA_LINK_LIBRARIES_KEYWORD"), cx.elements(variable))
}

pub fn include_toolkit(cx: &mut Context) -> Result {
    let toolkit = cx.value("CUDA_INCLUDE_DIRS");
    match cx.directory().properties.value("INCLUDE_DIRECTORIES").element_position(&toolkit) {
        Some(_) => Ok(()),
        None => invoke!(cx, "include_directories", toolkit),
    }
}

fn add_target(cx: &mut Context, is_library: bool, arguments: &[Value]) -> Result {
    let (target, rest) = arguments.split_first().ok_or_else(Error::wrong_count)?;
    let mut inputs = Inputs::parse(&words(rest))?;
    include_toolkit(cx)?;
    let stated = inputs.kind;
    if is_library && cx.is_true("BUILD_SHARED_LIBS") {
        inputs.kind.get_or_insert("SHARED");
    }
    let mut outputs = inputs.wrap(cx, target, &"OBJ".into())?;
    let separable = cx.value(cat!(target, "_SEPARABLE_COMPILATION_OBJECTS"));
    outputs.extend(inputs.files.iter().cloned().chain((!separable.is_empty()).then(|| link_object(cx, target))));
    invoke!(cx, if is_library { "add_library" } else { "add_executable" }, target, stated, inputs.switches.0, outputs)?;
    link_device_code(cx, &link_object(cx, target), &inputs.options, &separable)?;
    link_variable(cx, arguments, "CUDA_LIBRARIES")?;
    if is_library && cx.is_true("CUDA_SEPARABLE_COMPILATION") {
        link_variable(cx, arguments, "CUDA_cudadevrt_LIBRARY")?;
    }
    invoke!(cx, "set_target_properties", target, "PROPERTIES", "LINKER_LANGUAGE", host_language(cx))
}

fn wrap_sources(cx: &mut Context, arguments: &[Value]) -> Result {
    let [target, format, variable, rest @ ..] = arguments else { return Err(Error::wrong_count()) };
    let outputs = Inputs::parse(&words(rest))?.wrap(cx, target, format)?;
    cx.set(variable, list::join(outputs));
    Ok(())
}

fn compile(cx: &mut Context, command: &str, format: &str, arguments: &[Value]) -> Result {
    // Each call in a directory gets a number, so that one file can be compiled in several ways.
    const COUNTER: &str = "_CUDA_COMPILE_CALLS";
    let (variable, rest) = arguments.split_first().ok_or_else(Error::wrong_count)?;
    let number = text::integer(cx.directory().properties.value(COUNTER)).unwrap_or(0) + 1;
    cx.directory_mut().properties.set(COUNTER, cat!(number));
    let inputs = Inputs { phony: true, ..Inputs::parse(&words(rest))? };
    let outputs = inputs.wrap(cx, &cat!(command, "_", number), &format.into())?;
    cx.set(variable, list::join(outputs));
    Ok(())
}

fn link_object(cx: &Context, target: &Value) -> Value {
    let extension = cx.value(cat!("CMAKE_", host_language(cx), "_OUTPUT_EXTENSION"));
    cat!(cx.directory().binary_dir, "/CMakeFiles/", target, ".dir/./", target, "_intermediate_link", extension)
}

fn link_device_code(cx: &mut Context, output: &Value, options: &[Value], objects: &Value) -> Result {
    let objects: Vec<Value> = objects.elements().collect();
    if objects.is_empty() {
        return Ok(());
    }
    let suffixes = [Some(Value::EMPTY), cx.non_empty("CMAKE_BUILD_TYPE").map(|name| cat!("_", name.upper()))];
    let flags_of =
        |stem: Value| suffixes.iter().flatten().map(|suffix| cx.value(cat!(stem, suffix))).collect::<Vec<_>>();
    let names: Vec<Value> = super::configurations(cx).iter().map(Value::upper).collect();
    let mut flags = words(&flags_of("CUDA_NVCC_FLAGS".into()));
    flags.extend(options.iter().take_while(|option| !names.contains(option)).cloned());
    let names_host = flags.iter().any(|flag| flag.starts_with(b"-ccbin") || flag.starts_with(b"--compiler-bindir"));
    let host = true_value(cx, "CUDA_HOST_COMPILER").filter(|_| !names_host).map(|program| ["-ccbin".into(), program]);
    let is_relocatable =
        flags_of(cat!("CMAKE_", host_language(cx), "_FLAGS")).iter().any(|flags| flags.contains_str("-fPIC"));
    let relocatable = is_relocatable.then_some(["-Xcompiler", "-fPIC"]);
    let comment = cat!(
        "Building NVCC intermediate link file ",
        path::relative(&cx.model.root().binary_dir, &path::normalize(output))
    );
    let (nvcc, size) = (cx.elements("CUDA_NVCC_EXECUTABLE"), word_size(cx));
    invoke!(cx, "set_source_files_properties", output, "PROPERTIES", "EXTERNAL_OBJECT", "TRUE", "GENERATED", "TRUE")?;
    let line = [nvcc, flags, vec![size.into()], host.into_iter().flatten().collect()].concat();
    invoke!(
        cx,
        "add_custom_command",
        "OUTPUT",
        output,
        "DEPENDS",
        objects,
        "COMMAND",
        line,
        "-dlink",
        objects,
        "-o",
        output,
        relocatable,
        "COMMENT",
        comment,
        "COMMAND_EXPAND_LISTS",
        "VERBATIM"
    )
}
