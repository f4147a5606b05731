//! `gmp new`: a crate with a working scheduler in it, made from this crate's `template` directory.

use std::path::PathBuf;

use anyhow::Result;
use toml::{Table, toml};

use crate::scaffold;

const MAX_NAME: usize = 24;
/// How the names of our own crates and schedulers begin.
const TAKEN: [&str; 3] = ["gmp", "queues-on-m", "stage"];

macro_rules! template {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../template/", $name)))),*] };
}

const FILES: [(&str, &str); 6] = template!(
    "src/lib.rs",
    "src/main.rs",
    "src/schedule.rs",
    "tests/conformance.rs",
    "tests/simulation.rs",
    "benches/workloads.rs"
);

#[derive(clap::Args)]
pub struct Args {
    /// What to call it, in tables and on the command line
    #[arg(value_parser = parse_name)]
    name: String,
    /// The directory to make, which must not exist [default: learn/NAME]
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
}

fn parse_name(name: &str) -> Result<String, String> {
    let is_allowed = |c| matches!(c, 'a'..='z' | '0'..='9' | '-' | '_');
    if !name.starts_with(|c: char| c.is_ascii_lowercase()) || !name.chars().all(is_allowed) {
        return Err("begin with a letter, and use only a-z, 0-9, - and _".to_owned());
    }
    if name.len() > MAX_NAME {
        return Err(format!("use at most {MAX_NAME} characters"));
    }
    match TAKEN.iter().find(|taken| name.starts_with(*taken)) {
        Some(taken) => Err(format!("names that begin with {taken} are the project's own")),
        None => Ok(name.to_owned()),
    }
}

pub fn execute(Args { name, dir }: &Args) -> Result<String> {
    let directory = match dir {
        Some(directory) => std::path::absolute(directory)?,
        None => scaffold::learn()?.join(name),
    };
    let style = scaffold::read("rustfmt.toml")?;
    let files = FILES.into_iter().chain([("rustfmt.toml", &*style)]);
    scaffold::create(&directory, &manifest(name)?, files)?;

    let (shown, gmp) = (directory.display(), scaffold::command()?);
    let it =
        if dir.is_some() { shlex::try_quote(&shown.to_string())?.into() } else { name.clone() };
    Ok(format!(
        "Made {shown}. Its scheduler is src/schedule.rs.\n\n\
         In there:\n  \
           cargo test\n  \
           cargo bench -- pairs\n\n\
         From here:\n  \
           {gmp} view ten_printers --stage {it}\n  \
           {gmp} compare pairs --with {it}\n"
    ))
}

fn manifest(name: &str) -> Result<Table> {
    // Programs of all crates share one directory, where a name such as `build` is taken.
    let program = format!("gmp-with-{name}");
    scaffold::standalone(toml! {
        [package]
        name = name
        edition = "2024"

        [lib]
        name = "scheduler"
        bench = false

        [[bin]]
        name = program
        path = "src/main.rs"
        bench = false
        test = false

        [[test]]
        name = "conformance"
        harness = false

        [[bench]]
        name = "workloads"
        harness = false

        [dependencies]
        gmp-core = { path = "common/core" }
        gmp-suite = { path = "common/suite", features = ["harness"] }
    })
}
