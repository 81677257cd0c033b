//! The modules that include() and find_package() find.
