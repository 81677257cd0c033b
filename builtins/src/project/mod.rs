//! The commands that describe a build.

mod custom_commands;
mod directories;
mod directory_usage;
mod export;
mod file_api;
mod file_sets;
mod fltk;
mod header_checks;
mod initial_properties;
mod install;
mod link_libraries;
mod missing;
mod package_info;
mod properties;
mod qt;
mod source_lists;
mod target_usage;
mod targets;
mod tests;

pub use custom_commands::add_custom_rule;
pub use directories::{complete_targets, configure_root};
pub use export::note_package;
use interpreter::Builtin;
pub use missing::MISSING;
pub use qt::add_qt_steps;
pub use targets::{add_imported_target, add_target};
pub use tests::DiscoverTests;

pub const COMMANDS: &[Builtin] = &[
    fltk::FLTK_WRAP_UI,
    Builtin::of::<targets::AddExecutable>("add_executable").project_only(),
    Builtin::of::<targets::AddLibrary>("add_library").project_only(),
    Builtin::of::<targets::AddDependencies>("add_dependencies").project_only(),
    Builtin::of::<directories::AddSubdirectory>("add_subdirectory").project_only(),
    Builtin::of::<directories::Subdirs>("subdirs").project_only(),
    Builtin::declared::<custom_commands::AddCustomCommand>("add_custom_command", custom_commands::add_command)
        .project_only(),
    Builtin::of::<custom_commands::AddCustomTarget>("add_custom_target").project_only(),
    Builtin::of::<directory_usage::AddCompileDefinitions>("add_compile_definitions").project_only(),
    Builtin::of::<directory_usage::AddCompileOptions>("add_compile_options").project_only(),
    Builtin::of::<directory_usage::AddLinkOptions>("add_link_options").project_only(),
    Builtin::of::<directory_usage::AddDefinitions>("add_definitions").project_only(),
    Builtin::of::<directory_usage::RemoveDefinitions>("remove_definitions").project_only(),
    Builtin::of::<directory_usage::IncludeDirectories>("include_directories").project_only(),
    Builtin::of::<directory_usage::LinkDirectories>("link_directories").project_only(),
    Builtin::of::<directory_usage::IncludeRegularExpression>("include_regular_expression").project_only(),
    Builtin::of::<link_libraries::LinkLibraries>("link_libraries").project_only(),
    Builtin::of::<link_libraries::TargetLinkLibraries>("target_link_libraries").project_only(),
    Builtin::of::<target_usage::CompileDefinitions>("target_compile_definitions").project_only(),
    Builtin::of::<target_usage::CompileFeatures>("target_compile_features").project_only(),
    Builtin::of::<target_usage::CompileOptions>("target_compile_options").project_only(),
    Builtin::of::<target_usage::IncludeDirectories>("target_include_directories").project_only(),
    Builtin::of::<target_usage::LinkDirectories>("target_link_directories").project_only(),
    Builtin::of::<target_usage::LinkOptions>("target_link_options").project_only(),
    Builtin::of::<target_usage::PrecompileHeaders>("target_precompile_headers").project_only(),
    Builtin::of::<target_usage::Sources>("target_sources").project_only(),
    Builtin::of::<source_lists::AuxSourceDirectory>("aux_source_directory").project_only(),
    Builtin::of::<source_lists::CreateTestSourcelist>("create_test_sourcelist").project_only(),
    Builtin::of::<source_lists::SourceGroup>("source_group").project_only(),
    Builtin::of::<qt::QtWrapCpp>("qt_wrap_cpp").project_only(),
    Builtin::of::<qt::QtWrapUi>("qt_wrap_ui").project_only(),
    Builtin::of::<tests::EnableTesting>("enable_testing").project_only(),
    Builtin::function("add_test", tests::HELP, tests::add_test).project_only(),
    Builtin::of::<file_api::FileApi>("cmake_file_api"),
    Builtin::of::<DiscoverTests>("discover_tests").project_only(),
    Builtin::of::<tests::BuildCommand>("build_command").project_only(),
    Builtin::function("install", install::HELP, install::run).project_only(),
    Builtin::of::<install::legacy::InstallFiles>("install_files").project_only(),
    Builtin::of::<install::legacy::InstallPrograms>("install_programs").project_only(),
    Builtin::of::<install::legacy::InstallTargets>("install_targets").project_only(),
    Builtin::function("export", export::HELP, export::run).project_only(),
    Builtin::of::<properties::define::DefineProperty>("define_property").project_only(),
    Builtin::of::<properties::set::SetProperty>("set_property"),
    Builtin::of::<properties::set::SetDirectoryProperties>("set_directory_properties"),
    Builtin::of::<properties::set::SetTargetProperties>("set_target_properties").project_only(),
    Builtin::of::<properties::set::SetSourceFilesProperties>("set_source_files_properties").project_only(),
    Builtin::of::<properties::set::SetTestsProperties>("set_tests_properties").project_only(),
    Builtin::of::<properties::get::GetProperty>("get_property"),
    Builtin::of::<properties::get::GetCmakeProperty>("get_cmake_property"),
    Builtin::of::<properties::get::GetDirectoryProperty>("get_directory_property"),
    Builtin::of::<properties::get::GetTargetProperty>("get_target_property").project_only(),
    Builtin::of::<properties::get::GetSourceFileProperty>("get_source_file_property").project_only(),
    Builtin::of::<properties::get::GetTestProperty>("get_test_property").project_only(),
];
