//! A directory of its own, away from the checkout, in which to be a learner.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use assert_cmd::Command;
use tempfile::TempDir;

/// Enough for a first build on a busy machine.
pub const WATCHDOG: Duration = Duration::from_secs(900);
const GMP: &str = env!("CARGO_BIN_EXE_gmp");

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

pub struct Desk {
    directory: TempDir,
    /// The sources that `gmp` is to use.
    checkout: PathBuf,
}

impl Desk {
    pub fn new() -> Self {
        Self { directory: tempfile::tempdir().unwrap(), checkout: checkout().to_owned() }
    }

    /// From now on, `gmp` is as if Cargo had run it in the checkout called `name`.
    pub fn use_checkout(&mut self, name: &str) {
        self.checkout = self.path(name);
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// Replaces the one `old` in a file.
    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert_eq!(text.matches(old).count(), 1, "{name} should have one `{old}`");
        self.write(name, &text.replace(old, new));
    }

    /// Adds a paragraph to a file, which it makes if need be.
    pub fn append(&self, name: &str, text: &str) {
        let before = fs::read_to_string(self.path(name)).map(|it| it + "\n").unwrap_or_default();
        self.write(name, &format!("{before}{}\n", text.trim_end()));
    }

    /// The text of each file in and below a directory.
    pub fn files(&self, name: &str) -> BTreeMap<String, String> {
        Self::files_in(&self.path(name))
    }

    pub fn files_in(directory: &Path) -> BTreeMap<String, String> {
        let paths = walkdir::WalkDir::new(directory).into_iter().map(|it| it.unwrap().into_path());
        let name = |path: &Path| path.strip_prefix(directory).unwrap().display().to_string();
        paths
            .filter(|it| it.is_file())
            .map(|it| (name(&it), fs::read_to_string(it).unwrap()))
            .collect()
    }

    /// What `gmp check` prints before it builds, which with no `cargo` to be found it cannot do.
    #[track_caller]
    pub fn migrate(&self) -> String {
        let output = self.command("check").env("PATH", "").output().unwrap();
        assert!(output.stderr.starts_with(b"error: cannot run cargo"), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn command(&self, line: &str) -> std::process::Command {
        self.run(GMP, line)
    }

    /// It builds where the tests were built, so as not to compile everything again.
    pub fn run(&self, program: &str, line: &str) -> std::process::Command {
        let mut command = std::process::Command::new(program);
        command.args(line.split_whitespace()).current_dir(&self.directory);
        command.env("CARGO_MANIFEST_DIR", self.checkout.join("common/lab"));
        command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap());
        command
    }

    /// Whether it succeeded, and all that it printed.
    pub fn gmp(&self, line: &str) -> (bool, String) {
        let output = Command::from_std(self.command(line)).timeout(WATCHDOG).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (output.status.success(), said)
    }

    #[track_caller]
    pub fn succeeds(&self, line: &str) -> String {
        let (succeeded, said) = self.gmp(line);
        assert!(succeeded, "gmp {line}\n{said}");
        said
    }

    #[track_caller]
    pub fn fails(&self, line: &str) -> String {
        let (succeeded, said) = self.gmp(line);
        assert!(!succeeded, "gmp {line}\n{said}");
        said
    }

    /// Pastes the functions of a step from `listing`, which is laid out as `gmp solution` prints.
    pub fn write_step(&self, stage: usize, number: usize, listing: &str) {
        for gap in gmp_exercises::STAGES[stage - 1][number - 1].gaps {
            let name = gap.function.rsplit("::").next().unwrap();
            let file = format!("learn/stage{stage}/src/{}", gap.file);
            let mut source = self.read(&file);
            let place = gmp_outline::find(&source, gap.function).unwrap().place;
            source.replace_range(place, &gmp_outline::extract(listing, name).unwrap());
            self.write(&file, &source);
        }
    }
}
