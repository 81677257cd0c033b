//! Compilers and platforms: their facts, their detection and their probes.
