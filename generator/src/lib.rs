//! Turns a configured project into a build graph and writes it.
