//! `cargo book serve`: builds the book and serves it to this machine alone.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

const MDBOOK: &str = "mdbook@0.5.2";

#[derive(clap::Args)]
pub struct Args {
    /// The port on 127.0.0.1
    #[arg(long, default_value_t = 3000)]
    port: u16,
    /// Open the book in a browser
    #[arg(long)]
    open: bool,
}

pub fn execute(args: &Args, root: &Path) -> Result<()> {
    let home = root.join("target/mdbook");
    let usual = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths(env::split_paths(&usual).chain([home.join("bin")]))?;
    let mdbook = || {
        let mut command = Command::new("mdbook");
        command.env("PATH", &path).current_dir(root.join("book"));
        command
    };
    if mdbook().arg("--version").output().is_err() {
        eprintln!("mdbook is not on PATH. Installing it, once, in {}", home.display());
        let install = ["install", "--locked", MDBOOK, "--root"];
        run(Command::new("cargo").args(install).arg(&home))?;
    }
    let serve = ["serve", "--hostname", "127.0.0.1", "--port", &args.port.to_string()];
    run(mdbook().args(serve).args(args.open.then_some("--open")))
}

fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot run {program}"))?;
    ensure!(status.success(), "{program} ended with {status}");
    Ok(())
}
