//! Turns CUDA sources into custom commands that run nvcc.

use builtins::invoke;
use builtins::languages::true_value;
use interpreter::prelude::*;

/// The files and options that the `cuda_*` commands take after their first arguments.
#[derive(Arguments, Default)]
pub struct Inputs {
    #[keyword("STATIC", "SHARED", "MODULE")]
    pub kind: Option<&'static str>,
    #[keyword("WIN32", "MACOSX_BUNDLE", "EXCLUDE_FROM_ALL")]
    pub switches: Switches,
    pub options: Vec<Value>,
    /// The files are the sources of no target, so they take the directory's definitions and include path.
    pub phony: bool,
    #[unparsed]
    pub files: Vec<Value>,
}

/// Keywords that are passed on to the command that makes the target.
#[derive(Default)]
pub struct Switches(pub Vec<&'static str>);

impl interpreter::arguments::Field for Switches {
    fn open(&mut self, keyword: &'static str) -> interpreter::arguments::Appetite {
        self.0.push(keyword);
        interpreter::arguments::Appetite::Full
    }

    fn push(&mut self, _: &Value) -> interpreter::arguments::Appetite {
        interpreter::arguments::Appetite::Full
    }
}

/// Runs nvcc for one file. Flags are pasted in as code, since projects count on that to split a flag at its spaces.
const SCRIPT: &str = r#"set(nvcc_flags @NVCC_FLAGS@)
set(host_flags @HOST_FLAGS@)
set(definitions [==[@DEFINITIONS@]==])
set(includes [==[@INCLUDES@]==])
foreach(kind definitions includes)
  list(FILTER ${kind} EXCLUDE REGEX "^$")
  list(REMOVE_DUPLICATES ${kind})
endforeach()
list(TRANSFORM definitions PREPEND -D)
list(TRANSFORM includes PREPEND -I)
if(NOT "${host_flags}" STREQUAL "")
  list(JOIN host_flags "\",\"" host_flags)
  set(host_flags -Xcompiler ",\"${host_flags}\"")
endif()
set(host_compiler @HOST_COMPILER@)
if("${nvcc_flags}" MATCHES "(^|;)(-ccbin|--compiler-bindir)(;|=)")
  set(host_compiler)
endif()
set(common ${host_compiler} @FIXED@ ${definitions} ${host_flags} ${nvcc_flags} -DNVCC ${includes})
"#;

fn is_cuda(cx: &Context, file: &Value) -> Option<Value> {
    let properties = cx.directory().source(&cx.source_path(file)).map(|source| &source.properties);
    let stated = properties.and_then(|properties| properties.non_empty("CUDA_SOURCE_PROPERTY_FORMAT")).cloned();
    let is_header = properties.is_some_and(|properties| properties.is_on("HEADER_FILE_ONLY"));
    ((file.ends_with(b".cu") || stated.is_some()) && !is_header).then(|| stated.unwrap_or_default())
}

/// The configuration whose flags apply.
fn configuration(cx: &Context) -> Value {
    cx.non_empty("CMAKE_BUILD_TYPE").map_or("DEBUG".into(), |name| name.upper())
}

pub fn host_language(cx: &Context) -> &'static str {
    if cx.is_true("CUDA_HOST_COMPILATION_CPP") { "CXX" } else { "C" }
}

pub fn word_size(cx: &Context) -> &'static str {
    if cx.is_true("CUDA_64_BIT_DEVICE_CODE") { "-m64" } else { "-m32" }
}

impl Inputs {
    /// The options for every configuration, and those that follow the name of the current one.
    fn options(&self, cx: &Context) -> [Vec<Value>; 2] {
        let names: Vec<Value> = super::configurations(cx).iter().map(Value::upper).collect();
        let (mut general, mut own, mut section) = (Vec::new(), Vec::new(), None);
        for option in &self.options {
            match &section {
                _ if names.contains(option) => section = Some(option),
                None => general.push(option.clone()),
                Some(name) if **name == configuration(cx) => own.push(option.clone()),
                Some(_) => {}
            }
        }
        [general, own]
    }

    /// The part of the script that all files of one format share.
    fn script(&self, cx: &Context, target: &Value, is_object: bool) -> Value {
        let (language, configuration) = (host_language(cx), configuration(cx));
        let is_shared = matches!(self.kind, Some("SHARED" | "MODULE"));
        let [general, own] = self.options(cx);
        let mut nvcc_flags = vec![cx.value("CUDA_NVCC_FLAGS"), list::join(general)];
        let propagated = |suffix: Value| {
            cx.non_empty(cat!("CMAKE_", language, "_FLAGS", suffix)).filter(|_| cx.is_true("CUDA_PROPAGATE_HOST_FLAGS"))
        };
        let shared = cx.non_empty(cat!("CMAKE_SHARED_LIBRARY_", language, "_FLAGS")).filter(|_| is_shared);
        let mut host_flags = list::join_with(
            propagated(Value::EMPTY).into_iter().chain(shared).chain(propagated(cat!("_", configuration))),
            " ",
        );
        let mut fixed = cat!(word_size(cx));
        // nvcc must know this standard itself, and cannot take it twice.
        if host_flags.contains_str("-std=c++11") {
            host_flags = host_flags.replace("-std=c++11", "").into();
            fixed.push(if ["-std=c++11", "-std;c++11"].iter().any(|flag| nvcc_flags[0].contains_str(flag)) {
                ""
            } else {
                " --std c++11"
            });
        }
        if is_shared {
            fixed.push(cat!(" ", text::quoted(&cat!("-D", text::c_identifier(target), "_EXPORTS"))));
        }
        if is_object {
            nvcc_flags.extend([cx.value(cat!("CUDA_NVCC_FLAGS_", configuration)), list::join(own)]);
        }
        let property = |name: &str| {
            if self.phony {
                cx.directory().properties.value(name).clone()
            } else {
                cat!("$<TARGET_PROPERTY:", target, ",", name, ">")
            }
        };
        let includes =
            [cx.value("CUDA_NVCC_INCLUDE_DIRS_USER"), cx.value("CUDA_INCLUDE_DIRS"), property("INCLUDE_DIRECTORIES")];
        let host_compiler = true_value(cx, "CUDA_HOST_COMPILER").map(|program| cat!("-ccbin ", text::quoted(&program)));
        let fields = [
            ("NVCC_FLAGS", list::join_with(nvcc_flags, " ")),
            ("HOST_FLAGS", if is_object { host_flags } else { Value::EMPTY }),
            ("DEFINITIONS", property("COMPILE_DEFINITIONS")),
            ("INCLUDES", list::join(includes)),
            ("HOST_COMPILER", host_compiler.unwrap_or_default()),
            ("FIXED", fixed),
        ];
        let piece = |text: &'static str| {
            fields.iter().find(|(name, _)| *name == text).map_or(text.into(), |(_, value)| value.clone())
        };
        list::join_with(SCRIPT.split('@').map(piece), "")
    }

    /// Adds a rule for each CUDA file, and returns the files that the rules make.
    pub fn wrap(&self, cx: &mut Context, target: &Value, format: &Value) -> Result<Vec<Value>> {
        if cx.is_true("CUDA_BUILD_EMULATION") {
            return Err(Error::unimplemented("CUDA_BUILD_EMULATION, which CUDA 3.1 removed"));
        }
        let mut outputs = Vec::new();
        for file in &self.files {
            if let Some(stated) = is_cuda(cx, file) {
                outputs.push(self.add_rule(cx, target, file, if stated.is_empty() { format } else { &stated })?);
            }
        }
        Ok(outputs)
    }

    fn add_rule(&self, cx: &mut Context, target: &Value, file: &Value, format: &Value) -> Result<Value> {
        let is_separable = format == "OBJ" && cx.is_true("CUDA_SEPARABLE_COMPILATION");
        let (mode, extension) = match format.keyword() {
            "OBJ" => (
                if is_separable { "-dc" } else { "-c" },
                cx.value(cat!("CMAKE_", host_language(cx), "_OUTPUT_EXTENSION")),
            ),
            "PTX" => ("-ptx", ".ptx".into()),
            "CUBIN" => ("-cubin", ".cubin".into()),
            "FATBIN" => ("-fatbin", ".fatbin".into()),
            _ => {
                let text = cat!(
                    "Invalid format flag passed to CUDA_WRAP_SRCS or set with CUDA_SOURCE_PROPERTY_FORMAT file property for file '",
                    file,
                    "': '",
                    format,
                    "'.  Use OBJ, PTX, CUBIN or FATBIN."
                );
                return Err(Error::message(text).fatal());
            }
        };
        let (source, binary_dir) = (cx.source_path(file), cx.directory().binary_dir.clone());
        let private = cat!(binary_dir, "/CMakeFiles/", target, ".dir/", subfolder(cx, &source));
        let folder = true_value(cx, "CUDA_GENERATED_OUTPUT_DIR")
            .unwrap_or_else(|| if format == "OBJ" { private.clone() } else { binary_dir.clone() });
        let name = cat!(target, "_generated_", path::name(&source), extension);
        // Projects keep these paths, so they are spelled as CMake spells them.
        let output = cat!(folder, if format == "OBJ" { "/./" } else { "/" }, name);
        let [script, depfile] = [".cmake", ".d"].map(|suffix| path::absolute(&cat!(name, suffix), &private));

        let echo = if cx.is_true("CUDA_VERBOSE_BUILD") { " COMMAND_ECHO STDOUT" } else { "" };
        let nvcc = list::join_with(
            cx.elements("CUDA_NVCC_EXECUTABLE").iter().chain([&source]).map(|word| text::quoted(word)),
            " ",
        );
        let language = if source.ends_with(b".cu") { "" } else { " -x=cu" };
        let run = |mode: &str, output: &[u8], more: Value| {
            cat!(
                "execute_process(COMMAND ",
                nvcc,
                language,
                " ",
                mode,
                " -o ",
                text::quoted(output),
                " ${common}",
                more,
                echo,
                " COMMAND_ERROR_IS_FATAL ANY)\n"
            )
        };
        let mut content = cat!(
            self.script(cx, target, format == "OBJ"),
            run(mode, &output, cat!(" -MD -MF ", text::quoted(&depfile)))
        );
        if format == "OBJ" && cx.is_true("CUDA_BUILD_CUBIN") {
            content.push(run("-cubin", &cat!(output, ".cubin.txt"), Value::EMPTY));
        }
        invoke!(cx, "file", "GENERATE", "OUTPUT", script, "CONTENT", content)?;

        let shown = path::relative(&cx.model.root().binary_dir, &path::normalize(&output));
        let comment = if format == "OBJ" {
            cat!("Building NVCC (Device) object ", shown)
        } else {
            cat!("Building NVCC ", &mode[1..], " file ", shown)
        };
        let attachment = if cx.is_true("CUDA_ATTACH_VS_BUILD_RULE_TO_CUDA_FILE") && !self.phony {
            "MAIN_DEPENDENCY"
        } else {
            "DEPENDS"
        };
        let command = [cx.value("CMAKE_COMMAND"), "-P".into(), script.clone()];
        let rest = [
            "DEPFILE".into(),
            depfile,
            "WORKING_DIRECTORY".into(),
            path::normalize(&private),
            "COMMENT".into(),
            comment,
        ];
        invoke!(
            cx,
            "add_custom_command",
            "OUTPUT",
            output,
            attachment,
            source,
            "DEPENDS",
            script,
            "COMMAND",
            command,
            rest,
            "VERBATIM"
        )?;
        if format == "OBJ" {
            invoke!(cx, "set_source_files_properties", output, "PROPERTIES", "EXTERNAL_OBJECT", "TRUE")?;
        }
        if is_separable {
            let objects = cx.symbol(cat!(target, "_SEPARABLE_COMPILATION_OBJECTS"));
            cx.modify(objects, |list| list.push_element(&output));
        }
        Ok(output)
    }
}

/// Where a source's private files go, so that sources of one name in different folders stay apart.
fn subfolder(cx: &Context, source: &[u8]) -> Value {
    let directory = cx.directory();
    let base = if path::within(source, &directory.binary_dir).is_some() {
        &directory.binary_dir
    } else {
        &directory.source_dir
    };
    let relative = path::relative(base, source).replace("../", "__/").replace(":", "_").replace(" ", "_");
    path::parent(&relative).into()
}
