//! Links the program so that it starts quickly: a build runs `rmake -E` and `rmake -P` many times.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // A position-independent program spends a third of its start on relocations.
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With the unwinder linked in, there is one library less to load.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
}
