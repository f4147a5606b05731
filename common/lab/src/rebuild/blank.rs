//! Makes a learner's crate from the stage's own source.

use std::path::Path;

use anyhow::{Context, Result};
use gmp_exercises::Gap;
use toml::{Table, Value, toml};

use super::fingerprints::Fingerprints;
use super::record::{self, Record, RecordedStep, Reference};
use super::{Sources, checked, function, function_in, numbered, outlines};
use crate::catalog::STAGES;
use crate::scaffold;

const LINE_WIDTH: usize = 100;

/// This release's stage, with its gaps.
pub struct Skeleton {
    pub sources: Sources,
    pub manifest: Table,
    pub record: Record,
}

impl Skeleton {
    pub fn of(stage: usize) -> Result<Self> {
        let original = STAGES[stage - 1].name();
        let mut sources = library(original, stage)?;
        let mut steps = Vec::new();
        for (number, step) in numbered(stage) {
            let functions = step.gaps.iter().map(|gap| cut(&mut sources, gap, &number));
            let functions =
                functions.collect::<Result<_>>().with_context(|| format!("in {original}"))?;
            steps.push(RecordedStep { name: step.name.to_owned(), functions });
        }
        let manifest = manifest(original, stage)?;
        let skeleton = Fingerprints::of(&sources, &manifest);
        Ok(Self { sources, manifest, record: Record { format: record::FORMAT, steps, skeleton } })
    }

    pub fn create(self, directory: &Path) -> Result<()> {
        let sources = self.sources.into_iter().map(|(file, it)| (format!("src/{file}"), it.text));
        let others = [
            (record::FILE.to_owned(), self.record.text()?),
            ("rustfmt.toml".to_owned(), scaffold::read("rustfmt.toml")?),
            (".gitignore".to_owned(), format!("/{}\n", checked::DIRECTORY)),
        ];
        scaffold::create(directory, &self.manifest, sources.chain(others))
    }
}

/// The stage's source without its demonstration, under the new crate's name.
fn library(original: &str, stage: usize) -> Result<Sources> {
    let (ours, theirs) = (original.replace('-', "_"), format!("my_stage{stage}"));
    let src = scaffold::sources()?.join(original).join("src");
    let mut sources = outlines(&src, |text| without_tests(text.replace(&ours, &theirs)))?;
    sources.remove("main.rs");
    Ok(sources)
}

/// The unit tests are of our way of doing a thing, and the learner's may differ.
fn without_tests(mut source: String) -> String {
    if let Ok(tests) = gmp_outline::find(&source, "tests") {
        source.replace_range(tests.place, "");
    }
    source.trim_end().to_owned() + "\n"
}

/// Leaves a `todo!()` in place of the function's body, and returns the function as it was.
fn cut(sources: &mut Sources, gap: &Gap, number: &str) -> Result<Reference> {
    let holders = sources.iter_mut().filter(|(_, it)| function_in(it, gap.function).is_some());
    let holder = holders.max_by_key(|(file, _)| *file == gap.file);
    let (file, outline) = holder.with_context(|| format!("there is no {}", gap.function))?;
    let source = &outline.text;
    let reference = Reference {
        file: file.clone(),
        name: gap.function.to_owned(),
        imports: gmp_outline::imports(source)?.join("\n"),
        code: gmp_outline::extract(source, gap.function)?,
    };
    let function = function(source, gap.function)?;
    let last_line = source[function.body.clone()].lines().last().unwrap_or_default();
    let margin = &last_line[..last_line.len() - last_line.trim_start().len()];

    let comment = format!("{margin}    // ");
    let layout = textwrap::Options::new(LINE_WIDTH).initial_indent(&comment);
    let layout = layout.subsequent_indent(&comment).break_words(false);
    let tools = textwrap::fill(&format!("Step {number}. {}", gap.tools), layout);
    // The compiler must be able to tell which type is returned.
    let todo = if function.returns_impl { "std::iter::once(todo!())" } else { "todo!()" };
    let body = format!("{{\n{tools}\n{margin}    {todo}\n{margin}}}");
    outline.replace(function.body, &body)?;
    Ok(reference)
}

fn manifest(original: &str, stage: usize) -> Result<Table> {
    let (name, judge, root) = (format!("my-stage{stage}"), checked::program(stage), checked::ROOT);
    let workspace = &table("Cargo.toml")?["workspace"];
    let edition = workspace["package"]["edition"].clone();
    let mut dependencies = dependencies(original, &workspace["dependencies"])?;
    dependencies.extend(toml! { gmp-exercises = { path = "common/exercises", optional = true } });
    let mut manifest = toml! {
        [package]
        name = name
        edition = edition

        [[bin]]
        name = judge
        path = root
        required-features = ["check"]

        [features]
        check = ["dep:gmp-exercises"]

        // Until the last gap is filled, much is unused.
        [lints.rust]
        dead_code = "allow"
        unreachable_code = "allow"
        unused_imports = "allow"
        unused_mut = "allow"
        unused_variables = "allow"
    };
    manifest.insert("dependencies".to_owned(), dependencies.into());
    scaffold::standalone(manifest)
}

/// The stage's dependencies, with what it inherits from our workspace written out.
fn dependencies(original: &str, shared: &Value) -> Result<Table> {
    let manifest = table(&format!("{original}/Cargo.toml"))?;
    let listed = manifest["dependencies"].as_table().into_iter().flatten();
    let resolve = |(name, own): (&String, &Value)| {
        let dependency = if own.get("workspace").is_some() { &shared[name] } else { own };
        let Some(path) = dependency.get("path").and_then(Value::as_str) else {
            return (name.clone(), dependency.clone());
        };
        // With no version, so that a later release in that place will do.
        (name.clone(), toml! { path = path }.into())
    };
    Ok(listed.map(resolve).collect())
}

fn table(name: &str) -> Result<Table> {
    Ok(scaffold::read(name)?.parse()?)
}
