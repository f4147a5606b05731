//! Learners' crates go on finding the project when it, or they, are moved.

use std::fs;
use std::path::Path;

use crate::desk::{Desk, checkout};
use crate::released;

/// The `path` of each dependency that has one.
fn paths(desk: &Desk, directory: &str) -> Vec<String> {
    let manifest: toml::Table = desk.read(&format!("{directory}/Cargo.toml")).parse().unwrap();
    let dependencies = manifest["dependencies"].as_table().unwrap().values();
    dependencies.filter_map(|it| Some(it.get("path")?.as_str()?.to_owned())).collect()
}

#[test]
fn a_checkout_can_be_moved_with_its_crates() {
    let mut desk = Desk::new();
    for name in ["Cargo.toml", "Cargo.lock", "rustfmt.toml"] {
        desk.write(&format!("here/{name}"), &fs::read_to_string(checkout().join(name)).unwrap());
    }
    for (name, text) in Desk::files_in(&checkout().join("stage1-gm-global-lock")) {
        desk.write(&format!("here/stage1-gm-global-lock/{name}"), &text);
    }
    for name in ["core", "exercises", "suite", "lab/template"] {
        fs::create_dir_all(desk.path("here/common").join(name)).unwrap();
    }
    desk.use_checkout("here");
    for line in ["start 1", "new mine"] {
        assert!(
            desk.command(line).current_dir(desk.path("here")).output().unwrap().status.success()
        );
    }
    fs::rename(desk.path("here"), desk.path("there")).unwrap();

    assert_eq!(paths(&desk, "there/learn/mine"), ["../../common/core", "../../common/suite"]);
    assert!(paths(&desk, "there/learn/stage1").iter().all(|it| it.starts_with("../../common/")));
    assert!(desk.read("there/learn/mine/.cargo/config.toml").contains("\"../../target\""));
    desk.use_checkout("there");
    let before = desk.files("there/learn/stage1/src");
    let check =
        desk.command("check").current_dir(desk.path("there")).env("PATH", "").output().unwrap();
    assert!(check.stdout.starts_with(b"Checking learn/stage1"), "{check:?}");
    assert!(check.stderr.starts_with(b"error: cannot run cargo"), "{check:?}");
    assert_eq!(desk.files("there/learn/stage1/src"), before);
}

#[test]
fn a_crate_that_has_lost_the_project_is_pointed_at_it() {
    let desk = released::unpack("new", Path::new("/where/the/checkout/was"));
    let view = desk.command("view pairs --stage new").env("PATH", "").output().unwrap();
    assert!(view.stderr.starts_with(b"Pointed "), "{view:?}");
    let core = desk.path("learn/new").join(&paths(&desk, "learn/new")[0]);
    assert_eq!(
        core.canonicalize().unwrap(),
        checkout().join("common/core").canonicalize().unwrap()
    );
    assert!(desk.read("learn/new/.cargo/config.toml").contains("\"../../target\""));
}

#[test]
#[ignore = "see .ci/own-scheduler"]
fn a_released_crate_from_new_works_unchanged() {
    let desk = released::unpack("new", checkout());
    let files = || {
        let mut files = desk.files("learn/new");
        files.remove("Cargo.lock");
        files
    };
    let before = files();
    for line in ["test --quiet", "test --quiet --bench workloads -- pairs"] {
        let mut cargo = assert_cmd::Command::from_std(desk.run("cargo", line));
        cargo.current_dir(desk.path("learn/new")).timeout(crate::desk::WATCHDOG).assert().success();
    }
    desk.succeeds("view ten_printers --stage new");
    assert!(desk.read("gmp-view.html").contains("mine/src/schedule.rs"));
    assert!(desk.succeeds("compare pairs --with new --sim --small --procs 2").contains("mine"));
    assert_eq!(files(), before);
}
