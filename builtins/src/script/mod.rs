//! The commands that a `-P` script can call, apart from `find_*` and those for properties.

pub mod cmake_path;
pub mod configure;
mod configure_log;
mod diagnostic;
mod distribution;
pub mod environment;
pub mod file;
mod filename;
pub mod forms;
pub mod hash;
mod host_information;
pub mod include;
pub mod language;
mod legacy;
mod list;
mod math;
pub mod message;
mod options;
mod parse_arguments;
pub mod paths;
pub mod policy;
pub mod process;
mod separate_arguments;
mod string;
pub mod timestamp;
mod variables;
mod watch;

pub use configure_log::log_event;
use interpreter::Builtin;
pub use string::json_string;

pub const COMMANDS: &[Builtin] = &[
    cmake_path::CMAKE_PATH,
    configure::CONFIGURE_FILE,
    diagnostic::CMAKE_DIAGNOSTIC,
    file::FILE,
    filename::GET_FILENAME_COMPONENT,
    host_information::HOST_SYSTEM_INFORMATION,
    host_information::SITE_NAME,
    include::INCLUDE,
    include::INCLUDE_GUARD,
    language::CMAKE_LANGUAGE,
    legacy::EXEC_PROGRAM,
    legacy::MAKE_DIRECTORY,
    legacy::REMOVE,
    legacy::WRITE_FILE,
    legacy::removed::<0>(),
    legacy::removed::<1>(),
    legacy::removed::<2>(),
    legacy::removed::<3>(),
    legacy::removed::<4>(),
    legacy::removed::<5>(),
    legacy::removed::<6>(),
    legacy::removed::<7>(),
    list::LIST,
    math::MATH,
    message::MESSAGE,
    parse_arguments::CMAKE_PARSE_ARGUMENTS,
    policy::CMAKE_MINIMUM_REQUIRED,
    policy::CMAKE_POLICY,
    process::EXECUTE_PROCESS,
    separate_arguments::SEPARATE_ARGUMENTS,
    string::STRING,
    options::MARK_AS_ADVANCED,
    options::OPTION,
    variables::SET,
    variables::UNSET,
    watch::VARIABLE_WATCH,
];
