//! `gmp check` brings a crate from an earlier release up to date, and loses nothing.

use std::fs;
use std::os::unix::fs::symlink;

use gmp_exercises::STAGES;

use crate::desk::{Desk, checkout};
use crate::released::{blank, solved};

const NOT_CARRIED: &str = "Not carried over";
const STEAL: &str = "learn/stage3/src/steal.rs";

/// The text of `function`, in whichever file of the crate it is.
fn function(desk: &Desk, stage: usize, function: &str) -> String {
    let files = desk.files(&format!("learn/stage{stage}/src"));
    files.values().find_map(|file| gmp_outline::extract(file, function).ok()).expect(function)
}

/// A later release: a copy of the checkout whose stage 3 the test can change.
fn later_release(desk: &mut Desk) {
    for (name, text) in Desk::files_in(&checkout().join("stage3-work-stealing")) {
        desk.write(&format!("later/stage3-work-stealing/{name}"), &text);
    }
    for entry in fs::read_dir(checkout()).unwrap().map(Result::unwrap) {
        let link = desk.path("later").join(entry.file_name());
        if !link.exists() {
            symlink(entry.path(), link).unwrap();
        }
    }
    desk.use_checkout("later");
}

/// Replaces `old` in all of the later release's stage 3.
fn change_later(desk: &Desk, old: &str, new: &str) {
    let files = desk.files("later/stage3-work-stealing");
    assert!(files.values().any(|text| text.contains(old)), "stage 3 has no {old}");
    for (name, text) in files {
        desk.write(&format!("later/stage3-work-stealing/{name}"), &text.replace(old, new));
    }
}

fn later_file(name: &str) -> String {
    format!("later/stage3-work-stealing/src/{name}")
}

#[test]
fn an_untouched_crate_becomes_what_start_makes_and_only_once() {
    for stage in 1..=4 {
        let (desk, fresh, place) = (blank(stage), Desk::new(), format!("learn/stage{stage}"));
        let before = desk.files(&place);
        let said = desk.migrate();
        let all = format!("Migrated {place} to this release. The old crate is in {place}.old.\n");
        assert!(said.starts_with(&all) && !said.contains("over"), "{said}");
        assert_eq!(desk.files(&format!("{place}.old")), before);

        fresh.succeeds(&format!("start {stage}"));
        assert_eq!(desk.files(&format!("{place}/src")), fresh.files(&format!("{place}/src")));
        for name in ["Cargo.toml", ".cargo/config.toml", ".reference.toml"] {
            let table = |desk: &Desk| desk.read(&format!("{place}/{name}")).parse::<toml::Table>();
            assert_eq!(table(&desk).unwrap(), table(&fresh).unwrap());
        }
        assert!(desk.migrate().starts_with("Checking") && fresh.migrate().starts_with("Checking"));
        assert_eq!(fs::read_dir(desk.path("learn")).unwrap().count(), 2);
    }
}

/// Half solved, it stops at the third step with this release's note. Wholly solved, it passes.
fn carries_on(stage: usize, helper: &str) {
    let (steps, fresh) = (STAGES[stage - 1], Desk::new());
    let half = solved(stage, 2);
    let said = half.fails("check");
    assert!(said.contains(&format!("step {stage}.3 does not pass yet; 2 of")), "{said}");
    assert!(said.contains("There is a todo!()") && !said.contains(NOT_CARRIED), "{said}");
    fresh.succeeds(&format!("start {stage}"));
    for gap in steps[2..].iter().flat_map(|step| step.gaps) {
        assert_eq!(function(&half, stage, gap.function), function(&fresh, stage, gap.function));
    }

    let whole = solved(stage, steps.len());
    let said = whole.succeeds("check");
    assert!(said.contains(helper) && !said.contains(NOT_CARRIED), "{said}");
}

macro_rules! stages {
    ($($name:ident: $stage:literal $helper:literal),+) => {$(
        #[test]
        #[ignore = "see .ci/exercises"]
        fn $name() {
            carries_on($stage, $helper);
        }
    )+};
}

stages!(stage_1: 1 "::append", stage_2: 2 "P.overflows", stage_3: 3 "::is_poor", stage_4: 4 "Slice::of");

#[test]
#[ignore = "see .ci/exercises"]
fn work_follows_renamed_files_and_moved_functions() {
    let mut desk = solved(3, 5);
    desk.migrate();
    later_release(&mut desk);
    let file = STAGES[2][0].gaps[1].file;
    let (module, source) = (file.trim_end_matches(".rs"), desk.read(&later_file(file)));
    let order = gmp_outline::extract(&source, "random_order").unwrap();
    fs::remove_file(desk.path(&later_file(file))).unwrap();
    let source = source.replace(&order, "use crate::order::random_order;");
    desk.write(&later_file(&format!("{module}/theft.rs")), &source);
    desk.write(&later_file(&format!("{module}/mod.rs")), "mod theft;\npub use theft::*;");
    desk.write(&later_file("order.rs"), &order.replace("fn random", "pub(crate) fn random"));
    change_later(&desk, &format!("mod {module};"), &format!("mod order;\nmod {module};"));
    change_later(&desk, &format!("\"{file}\""), &format!("\"{module}/theft.rs\""));

    let said = desk.succeeds("check");
    assert!(said.contains("stage3.old2") && !said.contains(NOT_CARRIED), "{said}");
    assert!(desk.read("learn/stage3/src/order.rs").contains("fn random_order(procs: usize)"));
    assert!(desk.read("learn/stage3/src/order.rs").contains("/// How many Ps there are."));
    assert!(desk.read("learn/stage3/Cargo.toml").contains("# For my own use."));
    assert!(!desk.path("learn/stage3/src").join(file).exists());
    assert!(desk.path("learn/stage3/examples/answer.rs").exists());
}

#[test]
fn a_begun_step_gets_the_new_signature_and_note_and_keeps_its_names() {
    let mut desk = blank(3);
    desk.edit(STEAL, "thief: &mut P, limit: usize)", "me: &mut P, mut most: usize)");
    desk.write(STEAL, &desk.read(STEAL).replace("todo!()", "// My plan.\ntodo!()"));
    later_release(&mut desk);
    change_later(
        &desk,
        "(&self, thief: &mut P, limit: usize)",
        "(&self, limit: u32, fresh: u8, thief: &mut P)",
    );
    let said = desk.migrate();
    let code = function(&desk, 3, "steal_half");
    assert!(code.contains("(&self, mut most: u32, fresh: u8, me: &mut P)"), "{code}");
    assert!(code.contains("// My plan.") && said.contains("steal_half is now `fn"), "{said}");
}

#[test]
fn a_stale_note_is_replaced_above_a_learners_own_words() {
    let (desk, file) = (Desk::new(), STAGES[2][1].gaps[0].file);
    desk.succeeds("start 3");
    let (file, record) = (format!("learn/stage3/src/{file}"), "learn/stage3/.reference.toml");
    let blank = function(&desk, 3, "steal_half");
    let note = Vec::from_iter(blank.lines().map(str::trim).filter(|line| line.starts_with("// ")));
    let stale = "// Step 3.2. Stale.";
    desk.edit(
        record,
        &gmp_outline::hash_of_text(&note.concat()),
        &gmp_outline::hash_of_text(stale),
    );
    desk.edit(&file, &note.join("\n        "), &format!("{stale}\n        // Mine."));
    desk.migrate();
    assert_eq!(function(&desk, 3, "steal_half"), blank.replace("todo!()", "// Mine.\n    todo!()"));
}

/// Makes both releases' stage 3 end with some code of the test's, and the learner's copy too.
fn merged(old: &str, theirs: &str, new: &str) -> (String, String) {
    let mut desk = Desk::new();
    later_release(&mut desk);
    let (ours, file) = (later_file("lib.rs"), "learn/stage3/src/lib.rs");
    desk.append(&ours, old);
    desk.succeeds("start 3");
    desk.edit(file, old, theirs);
    desk.edit(&ours, old, new);
    (desk.migrate(), desk.read(file))
}

#[test]
fn an_edit_of_our_code_is_carried_unless_we_changed_it_too() {
    let (said, text) = merged(
        "fn a() { 1 }\nfn b() { 1 }\nfn c() { 1 }\nfn d() { 1 }\nfn e() {}\nfn f() {}",
        "fn a() { 2 }\nfn b() { 2 }\nfn c() { 1 }\nfn d() { 2 }\n// A note.\nfn e() {}\n// The end.",
        "/// New.\nfn a() { 1 }\nfn b() { 3 }\nfn c() { 3 }\nfn e() { 3 }\nfn f() {}",
    );
    assert!(
        text.ends_with("fn a() { 2 }\nfn b() { 3 }\nfn c() { 3 }\nfn e() { 3 }\nfn f() {}\n"),
        "{text}"
    );
    let (carried, left) = said.split_once(NOT_CARRIED).expect(&said);
    assert!(carried.contains("your edit of a"), "{said}");
    let left =
        left.lines().filter_map(|line| line.strip_prefix("  src/lib.rs: ")?.split(':').next());
    assert_eq!(Vec::from_iter(left), ["b", "comments between items", "d", "e", "f"]);
}

#[test]
fn helpers_survive_a_renamed_type_a_taken_name_and_a_removed_function() {
    let (said, text) = merged(
        "struct Old { a: u8 }\nimpl Old { fn new() -> Self { Self { a: 0 } } }\nfn gone() {}\nfn unused() {}",
        "struct Old { a: u8, mine: u8 }\nfn gone() {}\nfn unused() {}\nfn taken() { gone() }\n\
         impl Old { fn new() -> Self { Self { a: 0, mine: 7 } } fn get(&self) { taken() } }",
        "struct New { a: u8 }\nimpl New { fn new() -> Self { Self { a: 1 } } }\nfn taken() {}",
    );
    for code in [
        "mine: u8,",
        "Self { mine: 7, a: 1 } } fn get(&self) { my_taken() } }",
        "fn taken() {}",
        "fn my_taken() { gone() }",
        "fn gone() {}",
    ] {
        assert!(text.contains(code), "no {code} in {text}");
    }
    assert!(!text.contains("unused") && !said.contains(NOT_CARRIED), "{said}");
    assert!(said.contains("Old is now called New") && said.contains("gone (once ours)"), "{said}");
}

#[test]
fn an_added_impl_block_is_not_taken_for_ours() {
    let (ours, theirs) =
        ("struct A;\nimpl A { fn a() {} }", "#[cfg(test)]\nimpl A {\nfn b() {}\n}");
    let (_, text) = merged(
        ours,
        &ours.replace("impl", &format!("{theirs}\nimpl")),
        &format!("fn new() {{}}\n{ours}"),
    );
    assert!(text.contains(ours) && text.contains(theirs), "{text}");
}

#[test]
fn a_file_that_does_not_parse_stops_it_and_nothing_changes() {
    let desk = solved(3, 2);
    desk.append(STEAL, "fn unparsable(;) {}");
    let (before, line) = (desk.files("learn"), desk.read(STEAL).lines().count());
    let said = desk.fails("check");
    let error = format!("left as it is: {STEAL} does not parse: line {line}:");
    assert!(said.contains(&error), "{said}");
    assert_eq!(desk.files("learn"), before);
}

#[test]
fn an_interrupted_migration_is_finished_and_work_done_meanwhile_is_kept() {
    let (desk, whole) = (solved(3, 2), solved(3, 2));
    let before = desk.files("learn/stage3");
    // By this file's turn, the record already says that the crate is up to date.
    let obstacle = desk.path("learn/stage3/Cargo.toml.gmp-draft");
    fs::create_dir(&obstacle).unwrap();
    assert!(desk.fails("check").contains("is unfinished"));
    assert_eq!(desk.files("learn/stage3.old"), before);

    fs::remove_dir(obstacle).unwrap();
    desk.append(STEAL, "fn meanwhile() {}");
    let said = desk.migrate();
    assert!(said.contains("::is_poor") && said.contains("since is in learn/stage3.old2"), "{said}");
    assert!(desk.read("learn/stage3.old2/src/steal.rs").contains("fn meanwhile"));
    whole.migrate();
    assert_eq!(desk.files("learn/stage3"), whole.files("learn/stage3"));
}

#[test]
fn the_copy_holds_what_a_linked_directory_held() {
    let desk = solved(3, 2);
    let before = desk.files("learn/stage3/src");
    fs::rename(desk.path("learn/stage3/src"), desk.path("elsewhere")).unwrap();
    symlink(desk.path("elsewhere"), desk.path("learn/stage3/src")).unwrap();
    desk.migrate();
    assert_ne!(desk.files("elsewhere"), before);
    assert_eq!(desk.files("learn/stage3.old/src"), before);
}
