//! `gmp new`, short of building what it makes, which `.ci/own-scheduler` does.

use std::fs;
use std::path::Path;

use crate::{gmp, json, read, stderr, stdout};

#[test]
fn the_crate_is_a_workspace_of_its_own_that_finds_core() {
    let home = tempfile::Builder::new().prefix("it's \"here\"").tempdir().unwrap();
    let advice = stdout(gmp("new my-own").current_dir(&home));
    assert!(advice.contains("  gmp compare pairs --with my-own\n"), "{advice}");

    let directory = home.path().join("learn/my-own");
    let manifest: toml::Table = read(&directory, "Cargo.toml").parse().unwrap();
    assert_eq!(manifest["package"]["name"].as_str(), Some("my-own"));
    assert!(manifest["workspace"].is_table());
    let core = manifest["dependencies"]["gmp-core"]["path"].as_str().unwrap();
    assert!(Path::new(core).is_relative(), "{core}");
    assert!(read(&directory.join(core), "Cargo.toml").contains("name = \"gmp-core\""));
    let config: toml::Table = read(&directory, ".cargo/config.toml").parse().unwrap();
    assert_eq!(config["build"]["target-dir"].as_str(), Some("../../target"));
}

#[test]
fn it_never_overwrites() {
    let home = tempfile::tempdir().unwrap();
    stdout(gmp("new mine --dir work").current_dir(&home));
    fs::write(home.path().join("work/src/schedule.rs"), "a day's work").unwrap();
    let message = stderr(gmp("new other --dir work").current_dir(&home), 1);
    assert!(message.contains("work already exists"), "{message}");
    assert_eq!(read(home.path(), "work/src/schedule.rs"), "a day's work");
}

#[test]
fn a_bad_name_gets_one_line_and_makes_nothing() {
    let home = tempfile::tempdir().unwrap();
    let cases = [
        ("new ../up", "only a-z"),
        ("new 5", "begin with a letter"),
        ("new stage5", "the project's own"),
        ("new a-name-that-no-table-has-room-for", "at most 24"),
        ("view pairs --stage 5", "choose from 1, 2, 3, 4"),
    ];
    for (line, advice) in cases {
        let message = stderr(gmp(line).current_dir(&home), 2);
        assert!(message.contains(advice) && message.lines().count() == 1, "{message}");
    }
    assert_eq!(fs::read_dir(&home).unwrap().count(), 0);
}

#[test]
fn a_missing_crate_is_named_with_the_place_where_it_was_sought() {
    let home = tempfile::tempdir().unwrap();
    for line in ["compare --with mine", "view pairs --stage 3,mine"] {
        let message = stderr(gmp(line).current_dir(&home), 1);
        assert!(message.contains("learn/mine; `gmp new` makes one"), "{message}");
    }
}

#[test]
fn a_fifth_scheduler_comes_after_the_four() {
    let out = tempfile::tempdir().unwrap();
    let mut command = gmp("compare ring --small --rounds 1 --procs 1 --with queues-on-m --out");
    let comparison = json(command.arg(out.path()));
    assert_eq!(comparison["tables"][1]["sections"][0]["rows"][4][0], "queues-on-m");
    assert!(read(out.path(), "ring-throughput.svg").contains("queues-on-m"));
}
