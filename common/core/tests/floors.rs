//! Each floor of this crate uses only those below it.

use std::fs;
use std::path::Path;

/// From the bottom.
const FLOORS: [&str; 5] = ["machine", "events", "engine", "preempt", "api"];

/// Whatever the files of a floor name through the crate's root, but for comments and for what a
/// macro names on its user's behalf.
fn paths_in(floor: &str) -> Vec<String> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(floor);
    let mut paths = Vec::new();
    for entry in walkdir::WalkDir::new(directory).sort_by_file_name() {
        let Ok(text) = fs::read_to_string(entry.unwrap().path()) else { continue };
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        let words = code.flat_map(|line| line.split([' ', '(', ';', '<', '&']));
        paths.extend(words.filter_map(|word| word.strip_prefix("crate::")).map(str::to_owned));
    }
    paths
}

#[test]
fn only_the_fields_for_preemption_point_up() {
    let mut upward = Vec::new();
    for (level, floor) in FLOORS[..FLOORS.len() - 1].iter().enumerate() {
        // A macro that is exported can be named only at the root.
        let is_allowed = |path: &String| {
            FLOORS[..=level].iter().any(|below| path.starts_with(below)) || path.starts_with("__")
        };
        let paths = paths_in(floor).into_iter().filter(|path| !is_allowed(path));
        upward.extend(paths.map(|path| format!("{floor}: {path}")));
    }
    assert_eq!(upward, ["engine: preempt::Suspension", "engine: preempt::Preemption"]);
}
