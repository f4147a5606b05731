//! The tool as mdBook and `cargo book check` call it, on a book of one page.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

struct Book(TempDir);

impl Book {
    fn new() -> Self {
        let book = Self(tempfile::tempdir().unwrap());
        book.write("book/src/SUMMARY.md", "[A](a.md)");
        book.install_gmp("true");
        book
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// Another process writes the script: it could not be run while a fork of this one had it open.
    fn install_gmp(&self, script: &str) {
        self.write("gmp.sh", &format!("#!/bin/sh\n{script}\n"));
        let installed =
            Command::new("install").args(["gmp.sh", "gmp"]).current_dir(&self.0).status();
        assert!(installed.unwrap().success());
    }

    /// What the tool prints, or its complaint.
    fn call(&self, command: &str, input: &Value) -> Result<String, String> {
        self.write("input", &input.to_string());
        let mut tool = Command::new(env!("CARGO_BIN_EXE_gmp-book"));
        tool.args([command, "--root", ".", "--gmp", "gmp"]).current_dir(&self.0);
        let output = tool.stdin(File::open(self.path("input")).unwrap()).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    }

    fn preprocess(&self, source: &str) -> Result<String, String> {
        let context =
            json!({ "root": "book", "config": {}, "renderer": "html", "mdbook_version": "0.5.2" });
        let chapter = json!({
            "name": "A", "content": source, "path": "a.md", "source_path": "a.md",
            "sub_items": [], "parent_names": [],
        });
        let output =
            self.call("preprocess", &json!([context, { "items": [{ "Chapter": chapter }] }]))?;
        let book: Value = serde_json::from_str(&output).unwrap();
        Ok(book["items"][0]["Chapter"]["content"].as_str().unwrap().to_owned())
    }
}

#[test]
fn a_listing_follows_its_source_and_fails_the_build_once_it_is_gone() {
    let book = Book::new();
    for code in ["fn f() {}", "fn f(_: u8) {}"] {
        book.write("f.rs", code);
        assert!(book.preprocess("{{#listing f.rs f}}").unwrap().contains(code));
    }
    book.write("f.rs", "fn g() {}");
    assert!(book.preprocess("{{#listing f.rs f}}").unwrap_err().contains("book/src/a.md:1:"));
}

#[test]
fn a_run_is_repeated_only_for_other_arguments_or_another_gmp() {
    let book = Book::new();
    let log = book.path("calls");
    let install = |build| book.install_gmp(&format!("echo >>'{}'; echo {build} $2", log.display()));
    let assert_prints = |source, printed, calls| {
        assert!(book.preprocess(source).unwrap().contains(printed));
        assert_eq!(fs::read_to_string(&log).unwrap().lines().count(), calls);
    };
    install("first");
    assert_prints("{{#run a}}", "first a", 1);
    assert_prints("New prose.\n\n{{#run a}}", "first a", 1);
    assert_prints("{{#run b}}", "first b", 2);
    install("second");
    assert_prints("{{#run b}}", "second b", 3);
    book.write("target/book-cache.json", "{ damaged");
    assert_prints("{{#run b}}", "second b", 4);
}

#[test]
fn an_asset_lasts_as_long_as_a_page_needs_it() {
    let book = Book::new();
    let asset = book.path("book/src/build-assets/charts/stages/c.svg");
    for svg in ["<svg/>", "<svg></svg>"] {
        book.write("book/data/stages/c.svg", svg);
        book.preprocess("{{#chart c}}").unwrap();
        assert_eq!(fs::read_to_string(&asset).unwrap(), svg);
    }
    book.preprocess("No chart.").unwrap();
    assert!(!asset.exists());
}

#[test]
fn check_reports_each_problem_at_its_line_of_the_source() {
    let book = Book::new();
    book.install_gmp("[ $1 = list ] || { echo 'error: no such command'; exit 2; }");
    let question = "[[question]]\nsection = 'Generated'\nask = 'Why?'\nshort = ''\ndeep = ''\nfollow_up = ''\n";
    book.write("book/data/questions.toml", &format!("{question}proof = '`cargo gmp list`'"));
    let sound = "{{#questions}}\n\n[a](#generated) [a](build-assets/anki.txt)\n";
    book.write("book/src/a.md", sound);
    book.call("check", &Value::Null).unwrap();

    book.write("book/data/questions.toml", &format!("{question}proof = '`cargo gmp lost`'"));
    book.write("book/src/a.md", &format!("{sound}[a](b.md)\n[a](#none)\n{{{{#what}}}}\n"));
    book.write("book/src/unlisted.md", "");
    let complaint = book.call("check", &Value::Null).unwrap_err();
    let problems = complaint.lines().filter_map(|line| line.strip_prefix("book/src/"));
    let places = Vec::from_iter(problems.filter_map(|line| line.split(": ").next()));
    assert_eq!(places, ["a.md:6", "a.md:4", "a.md:5", "a.md:1", "unlisted.md:1"], "{complaint}");
}
