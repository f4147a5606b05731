//! Runs: what they print, their traces, and the player.

use std::path;

use anyhow::{Context, Result, ensure};
use maud::html;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ASSETS, Page, options};
use crate::gmp::Scratch;
use crate::{files, markdown, record};

const TRACE: &str = "run.trace";

pub fn output(page: &mut Page, args: &[&str]) -> Result<String> {
    let run = simulated(args);
    let output = page.with_gmp(("run", &run), |gmp| gmp.call(&run))?;
    Ok(markdown::fenced("sh", &typed(&run)) + "\n" + &printed(&output))
}

pub fn trace(page: &mut Page, args: &[&str]) -> Result<String> {
    let ([from, to], args) = options(args, ["from", "to"]);
    let (run, print) = ([&simulated(&args)[..], &["--trace", TRACE]].concat(), ["trace", TRACE]);
    let whole =
        page.with_gmp(("trace", &run), |gmp| gmp.call(&run).and_then(|_| gmp.call(&print)))?;
    let number = |text: &str| text.parse().context("from= and to= take the number of a step");
    let (from, to) = (from.map_or(Ok(1), number)?, to.map_or(Ok(usize::MAX), number)?);
    let steps = excerpt(&whole, from, to)?;
    Ok(markdown::fenced("sh", &(typed(&run) + "\n" + &typed(&print))) + "\n" + &printed(&steps))
}

/// The heading, and the steps `from` to `to`, counted from 1 as in the player.
fn excerpt(trace: &str, from: usize, to: usize) -> Result<String> {
    let lines: Vec<_> = trace.lines().collect();
    let last = lines.len().saturating_sub(1);
    ensure!((1..=to.min(last)).contains(&from), "the trace has no such steps; it has {last} lines");
    let gap = |left_out: bool| left_out.then_some("         ...");
    let steps = lines[from..=to.min(last)].iter().copied();
    let shown = [lines[0]].into_iter().chain(gap(from > 1)).chain(steps).chain(gap(to < last));
    Ok(Vec::from_iter(shown).join("\n"))
}

/// Pages load the player's data as scripts, since from `file://` they may fetch nothing else.
#[derive(Serialize, Deserialize)]
struct Scripts {
    run: String,
    /// The name and the script of each source file that the run refers to.
    sources: Vec<(String, String)>,
}

pub fn player(page: &mut Page, args: &[&str]) -> Result<String> {
    let ([step, follow], args) = options(args, ["step", "follow"]);
    let view = [&["view"], &args[..]].concat();
    // A real run is never the same twice, so it is the recorded one, with the source as it was.
    let scripts = if let [name, "--real"] = args[..] {
        let trace = path::absolute(record::trace_path(&page.sources.data, name))?;
        let view = ["view", &trace.to_string_lossy()];
        let inputs = ("recorded", view, step, files::read(&trace)?);
        page.with_gmp(inputs, |gmp| scripts(gmp, &view, step, "recorded-sources"))?
    } else {
        ensure!(!args.contains(&"--real"), "a real run is a recorded one, and takes no options");
        page.with_gmp(("player", &view, step), |gmp| scripts(gmp, &view, step, "sources"))?
    };
    let program = page.with_gmp("script", |gmp| {
        gmp.call(&["view", "--script"]).and_then(|_| gmp.read("gmp-player.js"))
    })?;
    page.add_asset("player.js", program);
    for (name, script) in scripts.sources {
        page.add_asset(&name, script);
    }
    let words = args.iter().map(|word| word.trim_start_matches('-'));
    let name = Vec::from_iter(words).join("-").replace(['=', ',', '/'], "-");
    let run = page.add_asset(&format!("runs/{name}.js"), scripts.run);
    let player = html! {
        figure.gmp-player {
            div data-run=(run) data-step=[step] data-follow=[follow] {}
            figcaption { "In a window of its own: " code { (typed(&view)) } }
        }
    };
    Ok(player.into_string())
}

/// Runs share their source files, so those are taken out, to be kept in `directory`.
fn scripts(gmp: &Scratch, view: &[&str], step: Option<&str>, directory: &str) -> Result<Scripts> {
    gmp.call(&[view, &["--payload"]].concat())?;
    let mut payload: Value = serde_json::from_str(&gmp.read("gmp-view.json")?)?;
    step.map_or(Ok(()), |step| ensure_step(&payload, step))?;
    let mut sources = Vec::new();
    for run in payload["runs"].as_array_mut().into_iter().flatten() {
        for file in run["files"].as_array_mut().into_iter().flatten() {
            let path = file["path"].as_str().context("a source file has no path")?;
            let name = format!("{directory}/{path}.js");
            let source = std::mem::replace(file, format!("{ASSETS}/{name}").into());
            sources.push((name, script(&source)));
        }
    }
    Ok(Scripts { run: script(&payload), sources })
}

/// The player would quietly start at an end of the run instead.
fn ensure_step(payload: &Value, step: &str) -> Result<()> {
    let lists = |key| items(&payload["runs"]).iter().map(move |run| items(&run[key]));
    if let Ok(number) = step.parse::<usize>() {
        let steps: usize = lists("steps").map(<[Value]>::len).sum();
        ensure!(number <= steps, "there are only {steps} steps");
        return Ok(());
    }
    let decisions = lists("decisions").flatten();
    let mut kinds: Vec<_> = decisions.filter_map(|decision| decision["kind"].as_str()).collect();
    kinds.sort_unstable();
    kinds.dedup();
    ensure!(kinds.contains(&step), "no step is of that kind; there are {}", kinds.join(", "));
    Ok(())
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// `theme/player.js` takes the value from the script's own element.
fn script(value: &Value) -> String {
    format!("document.currentScript.data = {value};\n")
}

fn simulated<'a>(args: &[&'a str]) -> Vec<&'a str> {
    let others = args.iter().copied().filter(|&arg| arg != "--sim");
    ["run"].into_iter().chain(others).chain(["--sim"]).collect()
}

fn typed(args: &[&str]) -> String {
    format!("cargo gmp {}", args.join(" "))
}

fn printed(output: &str) -> String {
    markdown::fenced("text", if output.is_empty() { "(It prints nothing.)" } else { output })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_keeps_the_heading_and_shows_its_gaps() {
        let excerpt = |from, to| excerpt("head\n1\n2\n3", from, to).map(|it| it.replace(' ', ""));
        assert_eq!(excerpt(2, 2).unwrap(), "head\n...\n2\n...");
        assert_eq!(excerpt(1, 9).unwrap(), "head\n1\n2\n3");
        assert!(excerpt(0, 2).is_err() && excerpt(4, 9).is_err() && excerpt(3, 2).is_err());
    }

    #[test]
    fn the_player_must_have_the_step_to_open_at() {
        let run = serde_json::json!({ "steps": [{}], "decisions": [{ "kind": "steal" }] });
        let payload = serde_json::json!({ "runs": [run, run] });
        let known = ["2", "steal", "3", "park"].map(|step| ensure_step(&payload, step).is_ok());
        assert_eq!(known, [true, true, false, false]);
    }
}
