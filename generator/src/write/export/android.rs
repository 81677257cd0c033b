//! Writes an export as an `Android.mk`, for the Android NDK's own build system.

use model::{ByteSlice, TargetKind, Value, cat, list, path, put};

use super::Exporter;
use super::rewrite::PREFIX;
use crate::unit::Unit;

impl Exporter<'_> {
    /// `destination` is where the file is installed.
    pub fn android_makefile(&self, destination: &[u8]) -> Vec<u8> {
        let mut out = b"LOCAL_PATH := $(call my-dir)\n".to_vec();
        if self.for_install {
            put!(out, "_IMPORT_PREFIX := $(LOCAL_PATH)", "/..".repeat(path::components(destination).count()), "\n");
        }
        put!(out, "\n");
        for unit in self.targets.iter().filter(|unit| unit.kind.has_artifact()) {
            put!(
                out,
                "include $(CLEAR_VARS)\nLOCAL_MODULE := ",
                self.name(unit),
                "\nLOCAL_SRC_FILES := ",
                self.location(unit),
                "\n"
            );
            let mut properties = self.properties(unit, false);
            properties.sort_keys();
            put!(out, if properties.is_empty() { "" } else { "LOCAL_CPP_FEATURES := rtti exceptions\n" });
            for (name, value) in &properties {
                let joined = |separator: &str| list::join_with(value.elements(), separator);
                match name.keyword() {
                    "INTERFACE_COMPILE_OPTIONS" => put!(out, "LOCAL_CPP_FEATURES += ", value, "\n"),
                    "INTERFACE_INCLUDE_DIRECTORIES" => put!(out, "LOCAL_EXPORT_C_INCLUDES := ", joined("\\\n"), "\n"),
                    "INTERFACE_LINK_OPTIONS" => put!(out, "LOCAL_EXPORT_LDFLAGS := ", joined(" "), "\n"),
                    "INTERFACE_LINK_LIBRARIES" => self.write_libraries(&mut out, unit),
                    _ => put!(out, "# ", name, " ", value, "\n"),
                }
            }
            let is_archive = unit.kind == TargetKind::Static;
            put!(out, if is_archive && unit.link_language() == "CXX" { "LOCAL_HAS_CPP := true\n" } else { "" });
            put!(out, "include $(PREBUILT_", if is_archive { "STATIC" } else { "SHARED" }, "_LIBRARY)\n\n");
        }
        out.replace(PREFIX, "$(_IMPORT_PREFIX)")
    }

    fn write_libraries(&self, out: &mut Vec<u8>, unit: &Unit) {
        let mut lists =
            ["SHARED_LIBRARIES", "STATIC_LIBRARIES", "EXPORT_LDLIBS"].map(|name| (name, Vec::<Value>::new()));
        for item in unit.interface_items(unit.link_scope()).iter() {
            let is_spelled_out = item.name.starts_with(b"-") || item.name.contains(&b'/');
            match item.target {
                Some(id) => lists[usize::from(!unit.other(id).kind.is_linked())].1.extend(self.reference(unit, id)),
                None => lists[2].1.push(cat!(if is_spelled_out { "" } else { "-l" }, item.name)),
            }
        }
        for (name, words) in lists.iter().filter(|(_, words)| !words.is_empty()) {
            put!(*out, "LOCAL_", name, " := ", list::join_with(words, " "), "\n");
        }
    }
}
