//! `cargo book`: the book's mdBook preprocessor, which also checks it and serves it.

mod blocks;
mod book;
mod cache;
mod check;
mod commands;
mod directives;
mod files;
mod gmp;
mod links;
mod markdown;
mod preprocess;
mod record;
mod serve;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use blocks::Sources;

/// Serve the book, check it, and record its figures.
#[derive(Parser)]
#[command(bin_name = "cargo book")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The `gmp` to call [default: the one that cargo builds]
    #[arg(long, global = true, value_name = "PATH")]
    gmp: Option<PathBuf>,
    /// The repository [default: the one that this tool was built in]
    #[arg(long, global = true, value_name = "DIR")]
    root: Option<PathBuf>,
    /// The directory of the recorded run [default: book/data]
    #[arg(long, global = true, value_name = "DIR")]
    data: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// Fail if a directive, a link, an anchor or a quoted command is broken
    Check,
    /// Build the book and serve it on loopback, installing mdbook under target/ if need be
    Serve(serve::Args),
    /// Make the run that the book's measured figures come from; the machine should be quiet
    Record(record::Args),
    /// Expand the directives in the chapters on standard input; mdBook calls this
    Preprocess,
}

fn main() -> ExitCode {
    match execute(&Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn execute(cli: &Cli) -> Result<()> {
    let manifest = Path::new(env!("CARGO_MANIFEST_DIR"));
    let home = manifest.ancestors().nth(2).expect("this crate is book/tool");
    let root = cli.root.as_deref().unwrap_or(home);
    let data = cli.data.clone().unwrap_or(root.join("book/data"));
    let gmp = |profile| cli.gmp.clone().map_or_else(|| gmp::build(root, profile), Ok);
    let sources = || gmp("dev").map(|gmp| Sources { root: root.into(), data: data.clone(), gmp });
    match &cli.command {
        Command::Preprocess => preprocess::execute(&sources()?),
        Command::Check => check::execute(&sources()?),
        Command::Serve(args) => serve::execute(args, root),
        Command::Record(args) => record::execute(args, root, &gmp("release")?, &data),
    }
}
