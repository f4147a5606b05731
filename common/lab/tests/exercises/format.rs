//! A learner's crate must outlive the release that made it.

use std::collections::BTreeMap;

use crate::desk::{Desk, checkout};

/// Stage 3 in format 1, file by file. All its steps are solved otherwise than the stage does it, in
/// the recorded reference too, as if an earlier release had been written that way.
fn version_1() -> Desk {
    let files: BTreeMap<String, String> =
        toml::from_str(include_str!("../fixtures/version-1-stage3.toml")).unwrap();
    let checkout = checkout();
    let desk = Desk::new();
    for (name, mut text) in files {
        if name == "Cargo.toml" {
            let mut manifest: toml::Table = text.parse().unwrap();
            let dependencies = manifest["dependencies"].as_table_mut().unwrap().iter_mut();
            for path in dependencies.filter_map(|(_, dependency)| dependency.get_mut("path")) {
                *path = checkout.join(path.as_str().unwrap()).to_str().unwrap().into();
            }
            text = manifest.to_string();
        }
        desk.write(&format!("learn/stage3/{name}"), &text);
    }
    std::fs::copy(checkout.join("Cargo.lock"), desk.path("learn/stage3/Cargo.lock")).unwrap();
    desk
}

#[test]
fn version_1_gives_its_own_solutions() {
    assert!(version_1().succeeds("solution 3.1").contains("order.swap("));
}

#[test]
#[ignore = "see .ci/exercises"]
fn version_1_passes_although_it_is_written_differently() {
    assert!(version_1().succeeds("check").contains("All 5 steps pass"));
}

#[test]
fn a_later_format_or_a_damaged_record_is_refused() {
    let (desk, record) = (version_1(), "learn/stage3/.reference.toml");
    desk.write(record, "format = 3\nanything = 'else'");
    assert!(desk.fails("check").contains("has format 3, but this release reads formats 1 to 2"));
    desk.write(record, "format = 1");
    assert!(desk.fails("hint").contains(".reference.toml is damaged"));
}
