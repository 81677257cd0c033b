//! Configuring the top directory and those below it.

use interpreter::prelude::*;
use model::{Category, DirectoryId};

/// Runs the top `CMakeLists.txt`.
pub fn configure_root(cx: &mut Context) -> Result {
    let supply_project = |cx: &mut Context, calls: &dyn Fn(&str) -> bool| {
        if calls("project") {
            return Ok(());
        }
        cx.warn_about(
            Category::Author,
            "No project() command is present.  The top-level CMakeLists.txt file must contain a literal, direct call \
             to the project() command.  Add a line of code such as\n  project(ProjectName)\nnear the top of the file, \
             but after cmake_minimum_required().\nCMake is pretending there is a \"project(Project)\" command on the \
             first line.",
        );
        cx.call("project", &["Project".into()])
    };
    cx.configure_directory(DirectoryId::ROOT, supply_project, finish)
}

/// What happens in a directory's scope after its last command.
fn finish(_cx: &mut Context) {}
