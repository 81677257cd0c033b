//! The file names and directories under which a library may be found.

use interpreter::prelude::*;

fn prefixes_and_suffixes(cx: &Context) -> [Vec<Value>; 2] {
    [("CMAKE_FIND_LIBRARY_PREFIXES", "lib"), ("CMAKE_FIND_LIBRARY_SUFFIXES", ".so;.a")].map(|(variable, default)| {
        let value = cx.get(variable).cloned().unwrap_or(Value::constant(default));
        if value.is_empty() { vec![value] } else { value.all_elements().collect() }
    })
}

/// The file names of a library as a regular expression, for a debug log.
pub fn pattern(cx: &Context, name: &Value) -> Value {
    let [prefixes, suffixes] = prefixes_and_suffixes(cx).map(|affixes| {
        let choices = list::join_with(&affixes, "|").replace(".", "\\.");
        if affixes.len() == 1 { choices.into() } else { cat!("(", choices, ")") }
    });
    cat!(prefixes, name, suffixes)
}

/// The file names that a library's name stands for, best first.
pub fn file_names(cx: &Context, name: &Value) -> Vec<Value> {
    let [prefixes, suffixes] = prefixes_and_suffixes(cx);
    let has =
        |suffix: &Value| name.len() > suffix.len() && (name.ends_with(suffix) || name.contains_str(cat!(suffix, ".")));
    let mut names = Vec::from_iter(suffixes.iter().any(has).then(|| name.clone()));
    if !name.contains(&b'/') {
        names.extend(prefixes.iter().flat_map(|prefix| suffixes.iter().map(move |suffix| cat!(prefix, name, suffix))));
    }
    names
}

/// What the platform appends to `lib` for the target's word size.
pub fn word_size_suffix(cx: &Context) -> Option<&'static str> {
    let suffix = match (cx.value("CMAKE_INTERNAL_PLATFORM_ABI").keyword(), cx.value("CMAKE_SIZEOF_VOID_P").keyword()) {
        ("ELF X32", _) => "x32",
        (_, "4") => "32",
        (_, "8") => "64",
        _ => return None,
    };
    cx.model.properties.is_on(cat!("FIND_LIBRARY_USE_LIB", suffix.to_uppercase(), "_PATHS")).then_some(suffix)
}

/// Puts variants such as `lib64` before each directory.
pub fn with_variants(cx: &Context, directories: Vec<Value>) -> Vec<Value> {
    let custom = cx.get("CMAKE_FIND_LIBRARY_CUSTOM_LIB_SUFFIX").cloned();
    let Some(suffix) = custom.or_else(|| word_size_suffix(cx).map(Value::constant)) else {
        return directories;
    };
    let identity = |path: &[u8]| cx.host.metadata(path).ok().map(|metadata| metadata.identity);
    let differs = |variant: &[u8], plain: &[u8]| identity(variant).is_some_and(|own| Some(own) != identity(plain));
    let mut all = Vec::new();
    for directory in directories {
        let mut spellings = vec![Value::EMPTY];
        for part in path::components(&directory) {
            spellings = (spellings.iter().map(|start| cat!(start, "/", part)))
                .flat_map(|plain| {
                    let variant = part.ends_with(b"lib").then(|| cat!(plain, suffix));
                    variant.filter(|variant| differs(variant, &plain)).into_iter().chain([plain])
                })
                .collect();
        }
        for spelling in spellings {
            all.extend(Some(cat!(spelling, "/", suffix)).filter(|inner| differs(inner, &spelling)));
            all.push(if spelling.is_empty() { directory.clone() } else { spelling });
        }
    }
    all
}
