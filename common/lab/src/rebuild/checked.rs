//! The copy of a learner's crate that is judged.
//!
//! In it, each function of a later step begins by asking whether its step is still ahead, and if so
//! returns what the reference does. So one build serves for all steps, and none fails for the
//! faults of a later one. The question goes on the line of the opening brace, and moves no other.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use gmp_exercises::{REPORT_FILE, TRACE_FILE};
use wait_timeout::ChildExt;

use super::record::Reference;
use super::{Task, Workbook, function, read, rust_files, shown};
use crate::scaffold;

pub const DIRECTORY: &str = ".check";
pub const ROOT: &str = ".check/src/lib.rs";
/// Whatever the learner's code prints.
const OUTPUT_FILE: &str = "output.txt";
const OUTPUT_LINES_SHOWN: usize = 12;
/// The judge ends a hang itself, and far sooner, unless the hang has caught the judge too.
const PATIENCE: Duration = Duration::from_secs(30);

pub fn program(stage: usize) -> String {
    format!("check-stage{stage}")
}

/// The copy, built.
pub struct Judge<'a> {
    workbook: &'a Workbook,
    program: PathBuf,
}

impl<'a> Judge<'a> {
    pub fn build(workbook: &'a Workbook) -> Result<Self> {
        let build = |target: &[&str]| {
            let arguments = [&["--quiet", "--features", "check"], target].concat();
            scaffold::build(&workbook.directory, &arguments)
        };
        // The learner's own files come first, so that the compiler's errors are about those.
        let copied = copy(workbook);
        build(&["--lib"])?;
        copied?;
        let built = build(&["--bin", &program(workbook.stage)]).context(
            "the reference for the later steps no longer fits round your code; \
             keep the signatures, fields and helpers that were there",
        )?;
        Ok(Self { workbook, program: built.into_iter().next().context("cargo built no program")? })
    }

    /// Tries `task`, with the reference for those `ahead`. Returns what went wrong, if anything.
    pub fn try_task(&self, task: &Task, ahead: &[Task]) -> Result<Option<String>> {
        let directory = self.workbook.directory.join(DIRECTORY);
        let [report, trace, output] =
            [REPORT_FILE, TRACE_FILE, OUTPUT_FILE].map(|it| directory.join(it));
        [&report, &trace].into_iter().for_each(|stale| _ = fs::remove_file(stale));

        let printed = File::create(&output)?;
        let mut judge = Command::new(&self.program);
        judge.arg(&directory).args([task].into_iter().chain(ahead).map(|task| task.step.name));
        judge.stdin(Stdio::null()).stdout(printed.try_clone()?).stderr(printed);
        let status =
            finish(&mut judge).with_context(|| format!("cannot run {}", shown(&self.program)))?;
        if status.success() {
            return Ok(None);
        }

        let mut text =
            read(&report).unwrap_or_else(|_| format!("The run was cut short, with {status}.\n"));
        text += &last_lines(&output)?;
        let source = shown(&self.workbook.directory.join("src"));
        text = text.replace(&format!("{DIRECTORY}/src"), &source) + "\n";
        if trace.exists() {
            text += &format!("Watch:    {} view {}\n", scaffold::command()?, shown(&trace));
        }
        Ok(Some(text))
    }
}

fn finish(judge: &mut Command) -> io::Result<ExitStatus> {
    let mut child = judge.spawn()?;
    if child.wait_timeout(PATIENCE)?.is_none() {
        child.kill()?;
    }
    child.wait()
}

fn last_lines(output: &Path) -> Result<String> {
    let bytes = fs::read(output)?;
    let text = String::from_utf8_lossy(&bytes);
    let last = text.lines().rev().take(OUTPUT_LINES_SHOWN).map(|line| format!("  {line}\n"));
    let lines: String = Vec::from_iter(last).into_iter().rev().collect();
    let title = format!("\nThe end of what was printed, from {}:\n", shown(output));
    Ok(if lines.is_empty() { lines } else { title + &lines })
}

pub fn copy(workbook: &Workbook) -> Result<()> {
    let (src, stage) = (workbook.directory.join("src"), workbook.stage);
    let mut files = BTreeMap::new();
    for path in rust_files(&src)? {
        files.insert(path.strip_prefix(&src)?.to_owned(), read(&path)?);
    }
    for task in &workbook.tasks[1..] {
        for reference in &task.functions {
            let (file, name) = (Path::new(&reference.file), &reference.name);
            let stand_in = format!("reference-{}.rs", reference.short_name());
            let source = files.get_mut(file).context("there is no such file");
            let body = source.and_then(|source| divert(source, task, reference, &stand_in));
            let body = body.with_context(|| {
                format!("step {} needs {name} in {}", task.number, shown(&src.join(file)))
            })?;
            files.insert(file.with_file_name(stand_in), body);
        }
    }
    files.insert("rustfmt.toml".into(), "disable_all_formatting = true\n".to_owned());
    let root = files.entry("lib.rs".into()).or_default();
    let main = format!("gmp_exercises::judge::<parts::Stage{stage}>({stage})");
    // The library has been compiled already, and its warnings shown.
    *root = format!(
        "#![allow(warnings)] {root}\nfn main() -> impl std::process::Termination {{ {main} }}\n"
    );

    // A `p.rs` from before a migration would clash with a `p/mod.rs`.
    let copy = workbook.directory.join(DIRECTORY).join("src");
    for path in rust_files(&copy).unwrap_or_default() {
        if !files.contains_key(path.strip_prefix(&copy)?) {
            fs::remove_file(path)?;
        }
    }
    // All are written even if unchanged. Cargo goes by their times, and in a target directory that is
    // shared it cannot tell this crate from another copy of the same stage.
    scaffold::write(&copy, files)
}

/// Has the learner's function defer to the file `stand_in`, and returns what that is to hold.
fn divert(
    source: &mut String,
    task: &Task,
    reference: &Reference,
    stand_in: &str,
) -> Result<String> {
    let theirs = function(source, &reference.name)?;
    let ours = function(&reference.code, reference.short_name())?;
    let step = task.step.name;
    let question =
        format!(" if gmp_exercises::is_ahead({step:?}) {{ return include!({stand_in:?}); }}");
    source.insert_str(theirs.body.start + 1, &question);

    // The learner may have renamed the parameters.
    let names = ours.parameters.into_iter().zip(theirs.parameters);
    let names = names.filter_map(|(ours, theirs)| Some((format!("mut {},", ours?), theirs? + ",")));
    let (patterns, values): (String, String) = names.unzip();
    let (imports, body) = (&reference.imports, &reference.code[ours.body]);
    Ok(format!("{{\n{imports}\nlet ({patterns}) = ({values});\n{body}\n}}\n"))
}
