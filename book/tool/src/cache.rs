//! Keeps what is slow to make from one build of the book to the next.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs};

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tempfile::NamedTempFile;

/// Tells one build of a program from another, without reading the whole of it.
#[derive(Clone, Copy, Hash)]
pub struct Stamp {
    size: u64,
    modified: SystemTime,
}

impl Stamp {
    pub fn of(program: &Path) -> Result<Self> {
        let file = fs::metadata(program);
        let file = file.with_context(|| format!("cannot read {}", program.display()))?;
        Ok(Self { size: file.len(), modified: file.modified()? })
    }
}

/// Results, each under a hash of all that it was made from, this tool included.
pub struct Cache {
    path: PathBuf,
    tool: Stamp,
    /// What the last build saved, and this one has not asked for yet.
    unused: HashMap<u64, Value>,
    used: HashMap<u64, Value>,
    has_grown: bool,
}

impl Cache {
    /// A file that is missing or damaged gives an empty cache.
    pub fn open(path: PathBuf) -> Result<Self> {
        let saved = fs::read_to_string(&path).unwrap_or_default();
        let unused = serde_json::from_str(&saved).unwrap_or_default();
        let tool = Stamp::of(&env::current_exe()?)?;
        Ok(Self { path, tool, unused, used: HashMap::new(), has_grown: false })
    }

    /// What `make` gives, which must depend on `inputs` alone. A failure is not kept.
    pub fn get<T: Serialize + DeserializeOwned>(
        &mut self,
        inputs: impl Hash,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let mut hasher = DefaultHasher::new();
        (self.tool, inputs).hash(&mut hasher);
        let key = hasher.finish();
        self.used.extend(self.unused.remove_entry(&key));
        if let Some(kept) = self.used.get(&key) {
            return Ok(T::deserialize(kept)?);
        }
        let made = make()?;
        self.used.insert(key, serde_json::to_value(&made)?);
        self.has_grown = true;
        Ok(made)
    }

    /// Keeps only what this build used. The file is replaced whole, since two builds may overlap.
    pub fn save(&self) -> Result<()> {
        if self.has_grown {
            let directory = self.path.parent().context("the cache needs a directory")?;
            fs::create_dir_all(directory)?;
            let mut file = NamedTempFile::new_in(directory)?;
            file.write_all(&serde_json::to_vec(&self.used)?)?;
            file.persist(&self.path)?;
        }
        Ok(())
    }
}
