//! Makes a learner's crate: a workspace of its own, which uses the sources that this `gmp` was
//! built from. Those are the checkout, or Cargo's copy of it after `cargo install --git`.

pub mod paths;

use std::fs::File;
use std::io::ErrorKind;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Deserializer, Value};
use toml::{Table, toml};

pub const MANIFEST: &str = "Cargo.toml";
const CONFIG: &str = ".cargo/config.toml";

/// The root of the project's sources.
///
/// Cargo does not rebuild a checkout that has been moved, so where this program was built is only
/// one of the places to look.
pub fn sources() -> Result<&'static Path> {
    const BUILT_IN: &str = env!("CARGO_MANIFEST_DIR");
    static ROOT: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
        let run_by_cargo_in = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
        let run_by_cargo_in = run_by_cargo_in.filter(|package| package.ends_with("common/lab"));
        let places = [
            run_by_cargo_in,
            Some(BUILT_IN.into()),
            env::current_exe().ok(),
            env::current_dir().ok(),
        ];
        let mut roots = places.iter().flatten().flat_map(|place| place.ancestors());
        roots.find(|root| root.join("common/lab/template").is_dir())?.canonicalize().ok()
    });
    ROOT.as_deref().with_context(|| {
        format!(
            "this needs the project's sources, which are not at {BUILT_IN}; run it in a checkout"
        )
    })
}

/// The directory that holds learners' crates, unless they ask for another place.
pub fn learn() -> Result<PathBuf> {
    Ok(home()?.join("learn"))
}

/// What the user types to run this program, where they are.
pub fn command() -> Result<&'static str> {
    Ok(if home()? == sources()? { "cargo gmp" } else { "gmp" })
}

/// The checkout if the user is inside it, and otherwise the current directory.
fn home() -> Result<PathBuf> {
    let (here, sources) = (env::current_dir()?, sources()?);
    Ok(if here.starts_with(sources) { sources.to_owned() } else { here })
}

/// Adds what makes a crate a workspace of its own, with our profiles.
pub fn standalone(mut manifest: Table) -> Result<Table> {
    let mut ours: Table = read("Cargo.toml")?.parse()?;
    manifest.extend(ours.remove_entry("profile"));
    manifest.insert("workspace".to_owned(), Table::new().into());
    Ok(manifest)
}

/// Makes a crate in `directory`, which must not exist, from its manifest and its other files. The
/// manifest names our crates by their paths from the root of the sources.
///
/// It gets our lock file and target directory, so that what has been built is reused.
pub fn create(
    directory: &Path,
    manifest: &Table,
    files: impl IntoIterator<Item = (impl AsRef<Path>, impl AsRef<[u8]>)>,
) -> Result<()> {
    let directory = path::absolute(directory)?;
    claim(&directory)?;
    let fill = || {
        let mut manifest = manifest.to_string().parse()?;
        paths::point_at_sources(&mut manifest, &directory)?;
        let wiring = [
            (MANIFEST, manifest.to_string()),
            ("Cargo.lock", read("Cargo.lock")?),
            (CONFIG, cargo_config(&directory)?.to_string()),
        ];
        write(&directory, wiring).and_then(|()| write(&directory, files))
    };
    // Half a crate would stand in the way of the next attempt.
    fill().inspect_err(|_| _ = fs::remove_dir_all(&directory))
}

/// Builds the crate in `directory`, and returns its programs. Errors go to the terminal.
pub fn build(directory: &Path, arguments: &[&str]) -> Result<Vec<PathBuf>> {
    if paths::are_broken(directory) {
        paths::mend(directory)?;
    }
    let mut cargo = Command::new("cargo");
    // Only from in there does Cargo read the crate's settings.
    cargo.current_dir(directory).stderr(Stdio::inherit());
    cargo.args(["build", "--message-format=json-render-diagnostics"]).args(arguments);
    let output = cargo.output().context("cannot run cargo")?;
    ensure!(output.status.success(), "{} does not build", directory.display());
    let messages = Deserializer::from_slice(&output.stdout).into_iter::<Value>().flatten();
    Ok(messages.filter_map(|it| it["executable"].as_str().map(PathBuf::from)).collect())
}

fn cargo_config(directory: &Path) -> Result<Table> {
    let target = paths::relative(&home()?, directory)? + "/target";
    let mut config = toml! { build.target-dir = target };
    if directory.parent() == Some(&sources()?.join("learn")) {
        // The checkout's own alias would look for `gmp-lab` in the learner's workspace.
        config.extend(toml! {
            alias.gmp = "run --release --quiet --manifest-path ../../Cargo.toml --package gmp-lab --"
        });
    }
    Ok(config)
}

/// Making the directory is itself the test of whether it is there, so no work can be overwritten.
fn claim(directory: &Path) -> Result<()> {
    let shown = directory.display();
    ensure!(directory.file_name().is_some(), "{shown} cannot be the name of a new directory");
    let parent = directory.parent().expect("it has a name");
    fs::create_dir_all(parent).with_context(|| format!("cannot make {}", parent.display()))?;
    match fs::create_dir(directory) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            bail!("{shown} already exists, and is left as it is")
        }
        made => made.with_context(|| format!("cannot make {shown}")),
    }
}

/// Writes `files`, which are named from `directory`, over any that are there.
pub fn write(
    directory: &Path,
    files: impl IntoIterator<Item = (impl AsRef<Path>, impl AsRef<[u8]>)>,
) -> Result<()> {
    files.into_iter().try_for_each(|(name, contents)| {
        let path = directory.join(name);
        fs::create_dir_all(path.parent().expect("it is in the crate"))
            .and_then(|()| fs::write(&path, contents))
            .with_context(|| format!("cannot write {}", path.display()))
    })
}

/// The text of one of the project's files, named from the root.
pub fn read(name: impl AsRef<Path>) -> Result<String> {
    let path = sources()?.join(name);
    fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))
}

/// Gives the file at `path` new contents. Whatever happens meanwhile, it has the old or the new.
pub fn replace(path: &Path, contents: &str) -> Result<()> {
    let draft = path.with_added_extension("gmp-draft");
    let replace = || {
        fs::create_dir_all(path.parent().expect("it is in the crate"))?;
        fs::write(&draft, contents)?;
        File::open(&draft)?.sync_all()?;
        fs::rename(&draft, path)
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}
