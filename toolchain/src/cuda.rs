//! The CUDA toolkit, as nvcc describes it, and the GPU architectures of each release.

use model::{ByteSlice, Value, cat, list, path, shell};

use crate::implicit::LinkLine;
use crate::rows::{Row, at_least, set};

/// The output of `nvcc -v` or `nvcc --dryrun`: its settings and the commands that it runs, each after `#$`.
pub struct NvccLog<'a>(pub &'a [u8]);

impl NvccLog<'_> {
    fn lines(&self) -> impl DoubleEndedIterator<Item = &[u8]> {
        self.0.lines().filter_map(|line| line.strip_prefix(b"#$ "))
    }

    pub fn setting(&self, name: &str) -> Option<&[u8]> {
        self.lines().rev().find_map(|line| line.strip_prefix(name.as_bytes())?.strip_prefix(b"="))
    }

    fn number_after(&self, marker: &str) -> Option<&[u8]> {
        let (_, rest) = self.0.split_once_str(marker)?;
        rest.split(|byte| !byte.is_ascii_digit()).next()
    }

    pub fn version(&self) -> Option<Value> {
        let parts = ["MAJOR", "MINOR", "BUILD"].map(|part| self.number_after(&format!("-D__CUDACC_VER_{part}__=")));
        Some(list::join_with(parts.into_iter().collect::<Option<Vec<_>>>()?, "."))
    }

    /// The architecture that nvcc compiles for when it is given none.
    pub fn default_architecture(&self) -> Option<&[u8]> {
        self.number_after("-arch compute_")
    }

    /// The folder that holds `bin/nvcc`.
    pub fn toolkit_root(&self) -> Option<Value> {
        self.setting("TOP").map(path::normalize)
    }

    /// The folder that holds `nvvm`, or Debian's `libdevice`.
    pub fn library_root(&self) -> Option<Value> {
        let libdevice = path::normalize(self.setting("NVVMIR_LIBRARY_DIR")?);
        let above = path::parent(&libdevice);
        Some(Value::new(above.strip_suffix(b"/nvvm").unwrap_or(above)))
    }

    pub fn include_directories(&self) -> Vec<Value> {
        let settings = ["INCLUDES", "SYSTEM_INCLUDES"].into_iter().filter_map(|name| self.setting(name));
        let words = settings.flat_map(shell::split).filter(|word| word != "-isystem");
        words.map(|word| path::normalize(word.strip_prefix(b"-I").unwrap_or(&word))).collect()
    }

    pub fn library_directories(&self) -> Vec<Value> {
        LinkLine::from_words(&shell::split(self.setting("LIBRARIES").unwrap_or_default())).directories
    }

    /// The first command, which preprocesses with the host's compiler.
    pub fn host_compiler(&self) -> Option<Value> {
        shell::split(self.lines().find(|line| line.contains_str(" -E "))?).into_iter().next()
    }

    /// The last command, in which the host's compiler links.
    pub fn host_link(&self) -> Vec<Value> {
        self.lines().rfind(|line| line.contains_str(" -o ")).map(shell::split).unwrap_or_default()
    }
}

/// The version in the output of `nvcc --version`.
pub fn banner_version(banner: &[u8]) -> Option<Value> {
    let (_, rest) = banner.split_once_str(", V")?;
    rest.split(|byte| !byte.is_ascii_digit() && *byte != b'.').next().map(Value::new)
}

/// What differs for an nvcc whose host compiler, which links, is Clang.
pub const WITH_CLANG_HOST: &[Row] = &[
    set("CMAKE_CUDA_LINKER_WRAPPER_FLAG", "-Xlinker; "),
    set("CMAKE_CUDA_LINKER_WRAPPER_FLAG_SEP", ""),
    set("CMAKE_CUDA_LINK_OPTIONS_PIE", ""),
    set("CMAKE_CUDA_LINK_OPTIONS_NO_PIE", ""),
    set("CMAKE_SHARED_LIBRARY_LINK_CUDA_FLAGS", ""),
];

/// Libraries on nvcc's own link line that `CUDA_RUNTIME_LIBRARY` decides on instead.
pub const RUNTIME_LIBRARIES: &[&str] = &["cudadevrt", "cudart", "cudart_static", "rt", "pthread", "dl"];

/// An architecture, the toolkit releases that added and dropped it, and the first Clang that knows it.
const ARCHITECTURES: &[(u32, &str, &str, &str)] = &[
    (30, "0", "11", "0"),
    (35, "0", "12", "0"),
    (37, "0", "12", "0"),
    (50, "0", "13", "0"),
    (52, "0", "13", "0"),
    (53, "0", "13", "0"),
    (60, "8", "13", "0"),
    (61, "8", "13", "0"),
    (62, "8", "13", "0"),
    (70, "9", "13", "0"),
    (72, "9", "13", "0"),
    (75, "10", "", "0"),
    (80, "11", "", "11"),
    (86, "11.1", "", "13"),
    (87, "11.4", "", "16"),
    (88, "13", "", "22"),
    (89, "11.8", "", "16"),
    (90, "11.8", "", "16"),
    (100, "12.8", "", "21"),
    (101, "12.8", "13", "21"),
    (103, "12.9", "", "21"),
    (110, "13", "", "22"),
    (120, "12.8", "", "21"),
    (121, "12.9", "", "21"),
];

/// The architectures that a toolkit can compile for, with nvcc or with a version of Clang.
pub fn architectures(toolkit: &[u8], clang: Option<&[u8]>) -> Vec<u32> {
    let supported = ARCHITECTURES.iter().filter(|(_, added, dropped, first_clang)| {
        at_least(toolkit, added)
            && (dropped.is_empty() || !at_least(toolkit, dropped))
            && clang.is_none_or(|version| at_least(version, first_clang))
    });
    supported.map(|row| row.0).collect()
}

/// The oldest architecture of each generation.
pub fn majors(architectures: &[u32]) -> Vec<u32> {
    let mut majors = architectures.to_vec();
    majors.dedup_by_key(|architecture| *architecture / 10);
    majors
}

/// A value for `CUDA_ARCHITECTURES`: real code for each, and PTX for the last.
pub fn architecture_list(architectures: &[u32]) -> Value {
    let is_last = |at: usize| at + 1 == architectures.len();
    list::join(
        architectures.iter().enumerate().map(|(at, number)| cat!(number, if is_last(at) { "" } else { "-real" })),
    )
}

/// Whether `CMAKE_CUDA_ARCHITECTURES` may have this value.
pub fn is_architecture_list(value: &Value) -> bool {
    let is_architecture = |entry: Value| {
        let name = entry.strip_suffix(b"-real").or_else(|| entry.strip_suffix(b"-virtual")).unwrap_or(&entry);
        let number = name.strip_suffix(b"a").or_else(|| name.strip_suffix(b"f")).unwrap_or(name);
        !number.is_empty() && number.iter().all(u8::is_ascii_digit)
    };
    matches!(value.keyword(), "all" | "all-major" | "native") || value.elements().all(is_architecture)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_toolkit_has_its_own_architectures() {
        let all_major = |toolkit: &str| architecture_list(&majors(&architectures(toolkit.as_bytes(), None)));
        assert_eq!(all_major("12.9.86"), "50-real;60-real;70-real;80-real;90-real;100-real;120");
        assert_eq!(all_major("13.0.88"), "75-real;80-real;90-real;100-real;110-real;120");
        assert_eq!(architectures(b"12.9.86", Some(b"20.1.8")).last(), Some(&90));
    }

    #[test]
    fn a_list_holds_numbers_with_known_suffixes() {
        let valid = ["native", "90a-real;100f;75-virtual", "sm_90", "80 90", "80;all"];
        assert_eq!(valid.map(|list| is_architecture_list(&list.into())), [true, true, false, false, false]);
    }

    #[test]
    fn the_log_names_the_toolkit() {
        let log = NvccLog(
            b"#$ TOP=/cuda/bin/..\n#$ INCLUDES=\"-I/cuda/bin/../include\"  \n\
              #$ SYSTEM_INCLUDES=\"-isystem\" \"/cuda/include/cccl\"\n#$ \"/my gcc\"/g++ -E -x c++ \
              -D__CUDACC_VER_MAJOR__=13 -D__CUDACC_VER_MINOR__=0 -D__CUDACC_VER_BUILD__=88 a.cu\n",
        );
        assert_eq!((log.toolkit_root().unwrap(), log.version().unwrap()), ("/cuda".into(), "13.0.88".into()));
        assert_eq!(log.include_directories(), ["/cuda/include", "/cuda/include/cccl"]);
        assert_eq!(log.host_compiler().unwrap(), "/my gcc/g++");
    }
}
