//! The plain data that describes a configured project.
