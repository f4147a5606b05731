//! The trace file: a stream of JSON values, one a line.
//!
//! The first says what the file is, and how many steps it holds. Then come the [`Header`], the
//! [`Step`]s and the [`Footer`].

use std::io::{self, BufReader, BufWriter, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Footer, Header, Step, Trace};

/// The version of the format that this release writes and reads.
pub const FORMAT_VERSION: u64 = 1;

const FORMAT: &str = "gmp-trace";

#[derive(Serialize, Deserialize)]
struct Label {
    format: String,
    version: u64,
    #[serde(default)]
    steps: usize,
}

/// Why a trace could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TraceError {
    /// The file is of some other kind.
    #[error("not a trace")]
    NotATrace,
    /// Another release wrote the file.
    #[error("the trace has format version {0}, but this release reads version {FORMAT_VERSION}")]
    Version(u64),
    /// The file ends too soon.
    #[error("the trace is truncated")]
    Truncated,
    /// Something in the file makes no sense.
    #[error("the trace is damaged: {0}")]
    Damaged(String),
    /// Reading failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl From<serde_json::Error> for TraceError {
    fn from(error: serde_json::Error) -> Self {
        match error.classify() {
            serde_json::error::Category::Io => Self::Io(error.into()),
            serde_json::error::Category::Eof => Self::Truncated,
            _ => Self::Damaged(error.to_string()),
        }
    }
}

impl Trace {
    /// Saves the trace.
    pub fn write(&self, writer: impl Write) -> io::Result<()> {
        fn line(writer: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
            serde_json::to_writer(&mut *writer, value)?;
            writer.write_all(b"\n")
        }

        let writer = &mut BufWriter::new(writer);
        let steps = self.steps.len();
        line(writer, &Label { format: FORMAT.to_owned(), version: FORMAT_VERSION, steps })?;
        line(writer, &self.header)?;
        self.steps.iter().try_for_each(|step| line(writer, step))?;
        line(writer, &self.footer)?;
        writer.flush()
    }

    /// Reads a saved trace.
    pub fn read(reader: impl Read) -> Result<Self, TraceError> {
        let json = &mut serde_json::Deserializer::from_reader(BufReader::new(reader));

        let label = match next::<Label>(json) {
            Ok(label) if label.format == FORMAT => label,
            Ok(_) | Err(TraceError::Damaged(_)) => return Err(TraceError::NotATrace),
            Err(error) => return Err(error),
        };
        if label.version != FORMAT_VERSION {
            return Err(TraceError::Version(label.version));
        }
        let header: Header = next(json)?;
        let steps: Vec<Step> = (0..label.steps).map(|_| next(json)).collect::<Result<_, _>>()?;
        let footer: Footer = next(json)?;
        json.end()?;

        let trace = Self { header, steps, footer };
        trace.check().map_err(TraceError::Damaged)?;
        Ok(trace)
    }

    /// What readers of a trace rely on.
    fn check(&self) -> Result<(), String> {
        crate::machine::in_range("procs", self.header.procs, 1..=crate::events::MAX_PROCS)?;
        let mut time = 0;
        for (number, step) in (1..).zip(&self.steps) {
            if usize::from(step.file) >= self.header.files.len() {
                return Err(format!("step {number} names a source file that is not there"));
            }
            if step.time < std::mem::replace(&mut time, step.time) {
                return Err(format!("step {number} is earlier than the one before"));
            }
        }
        Ok(())
    }
}

fn next<T: DeserializeOwned>(
    json: &mut serde_json::Deserializer<serde_json::de::IoRead<impl Read>>,
) -> Result<T, TraceError> {
    Ok(T::deserialize(json)?)
}
