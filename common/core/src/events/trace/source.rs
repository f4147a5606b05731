//! A scheduler's own source, so that a trace can show the line behind each decision.

use std::path::Path;

use super::File;

/// One source file, compiled in. Make these with [`sources!`](crate::sources).
#[derive(Clone, Copy, Debug)]
pub struct Source {
    /// The crate's name.
    pub package: &'static str,
    /// What the compiler calls the crate's root file, which depends on where it was built.
    pub root: &'static str,
    /// The path from the root's directory.
    pub name: &'static str,
    /// The contents.
    pub text: &'static str,
}

/// A slice of [`Source`]s for the named files. Call it from the crate's root file.
#[macro_export]
macro_rules! sources {
    ($($name:literal),* $(,)?) => {
        &[$($crate::trace::Source {
            package: env!("CARGO_PKG_NAME"),
            root: file!(),
            name: $name,
            text: include_str!($name),
        }),*]
    };
}

impl File {
    /// The file that the compiler calls `path`, under a name that is the same on every machine.
    pub(super) fn find(path: &str, sources: &[Source]) -> Self {
        let path = Path::new(path);
        match sources
            .iter()
            .find(|source| Path::new(source.root).with_file_name(source.name) == path)
        {
            Some(source) => Self {
                path: format!("{}/src/{}", source.package, source.name),
                text: source.text.to_owned(),
            },
            None => Self {
                path: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
                text: String::new(),
            },
        }
    }
}
