//! Crates as release 0.1.0 made them, and a learner's work on them.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use crate::desk::{Desk, checkout};

/// Where the crates believe the checkout to be.
const FORMER_CHECKOUT: &str = "/where/the/checkout/was";

#[derive(Deserialize)]
struct Record {
    steps: Vec<Step>,
}

#[derive(Deserialize)]
struct Step {
    functions: Vec<Reference>,
}

#[derive(Deserialize)]
struct Reference {
    file: String,
    name: String,
    code: String,
}

/// See `additions.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Edit {
    file: String,
    old: Option<String>,
    new: String,
}

fn fixture<T: serde::de::DeserializeOwned>(name: &str) -> T {
    let path = checkout().join(format!("common/lab/tests/fixtures/released/{name}.toml"));
    toml::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

/// Puts the crate in `fixtures/released/NAME.toml` at `learn/NAME`.
pub fn unpack(name: &str, checkout_path: &Path) -> Desk {
    let (desk, place) = (Desk::new(), checkout_path.to_str().unwrap());
    for (file, text) in fixture::<BTreeMap<String, String>>(name) {
        let text = text.replace("HOME", place).replace("CHECKOUT", place);
        desk.write(&format!("learn/{name}/{file}"), &text);
    }
    std::fs::copy(checkout().join("Cargo.lock"), desk.path(&format!("learn/{name}/Cargo.lock")))
        .unwrap();
    desk
}

/// The crate of `stage`, untouched, from a checkout that has since been moved.
pub fn blank(stage: usize) -> Desk {
    unpack(&format!("stage{stage}"), Path::new(FORMER_CHECKOUT))
}

/// The same with its first `steps` solved as that release did it, and the learner's additions.
pub fn solved(stage: usize, steps: usize) -> Desk {
    let (desk, name) = (blank(stage), format!("stage{stage}"));
    let record: Record =
        toml::from_str(&desk.read(&format!("learn/{name}/.reference.toml"))).unwrap();
    for function in record.steps.iter().take(steps).flat_map(|step| &step.functions) {
        let file = format!("learn/{name}/src/{}", function.file);
        let mut source = desk.read(&file);
        let place = gmp_outline::find(&source, &function.name).unwrap().place;
        source.replace_range(place, &function.code);
        desk.write(&file, &source);
    }
    for Edit { file, old, new } in &fixture::<BTreeMap<String, Vec<Edit>>>("additions")[&name] {
        let file = format!("learn/{name}/{file}");
        match old {
            Some(old) => desk.edit(&file, old, new),
            None => desk.append(&file, new),
        }
    }
    desk
}
