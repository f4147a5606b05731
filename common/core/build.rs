//! Chooses the platform layer, or refuses the platform, and says whether the build is optimised.
//!
//! A `compile_error!` would be followed by an error for every system call that is missing.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(portable, unoptimised)");
    if env::var("OPT_LEVEL").is_ok_and(|level| level == "0") {
        println!("cargo::rustc-cfg=unoptimised");
    }
    match env::var("CARGO_CFG_TARGET_OS").expect("Cargo sets it").as_str() {
        "linux" if env::var_os("CARGO_FEATURE_PORTABLE").is_none() => {}
        "linux" | "macos" => println!("cargo::rustc-cfg=portable"),
        _ => println!(
            "cargo::error=the runtimes need Linux or macOS; on Windows, build inside WSL \
             (`wsl --install`)"
        ),
    }
}
