//! Tables, charts and single figures from the recorded run.
//!
//! `gmp` has worked out and rounded every number. A figure in a chapter is a cell of one of its
//! tables, so the two cannot disagree.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use maud::html;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Page, options};
use crate::files;
use crate::record::Part;

/// How the titles of `gmp compare`'s tables start.
const STEPS: &str = "What each step";
const COUNTERS: &str = "Time and counters";
const SCENARIOS: &str = "Scenarios";
const THROUGHPUT: &str = "Operations per second";

/// The parts of the recorded run. Each is read once, however many figures come from it.
pub struct Recordings {
    data: PathBuf,
    parts: HashMap<Part, Recording>,
}

#[derive(Deserialize)]
struct Recording {
    tables: Vec<Table>,
    remarks: Vec<String>,
}

#[derive(Deserialize)]
pub struct Table {
    title: String,
    columns: Vec<Column>,
    sections: Vec<Section>,
    notes: Vec<String>,
}

#[derive(Deserialize)]
struct Column {
    /// The title of the group of columns that starts here.
    group: Option<String>,
    name: String,
}

#[derive(Deserialize)]
struct Section {
    heading: String,
    /// A label, and then a cell for each column.
    rows: Vec<Vec<String>>,
}

/// A cell with the headings that lead to it.
struct Cell<'a> {
    title: &'a str,
    section: &'a str,
    row: &'a str,
    group: &'a str,
    column: &'a str,
    text: &'a str,
}

pub fn tables(recordings: &mut Recordings, name: &str) -> Result<String> {
    let (part, title) = match name {
        "stages" => (Part::Stages, STEPS),
        "counters" => (Part::Stages, COUNTERS),
        "scenarios" => (Part::Stages, SCENARIOS),
        "peers" => (Part::Peers, ""),
        "wide" => (Part::Wide, ""),
        "simulated" => (Part::Simulated, THROUGHPUT),
        "calibration" => (Part::Calibration, ""),
        "why-p" => (Part::WhyP, ""),
        _ => bail!(
            "expected stages, counters, scenarios, peers, wide, simulated, calibration or why-p"
        ),
    };
    let Recording { tables, remarks } = recordings.get(part)?;
    let tables = tables.iter().filter(|table| table.title.starts_with(title));
    let tables: String = tables.map(Table::markdown).collect();
    ensure!(!tables.is_empty(), "the recorded run has no such table");
    Ok(tables + &small_print(remarks))
}

/// A name is that of a file in `stages/`, or starts with `simulated/`.
pub fn charts(page: &mut Page, names: &[&str]) -> Result<String> {
    let mut images = Vec::new();
    for name in names {
        let name = if name.contains('/') { name.to_string() } else { format!("stages/{name}") };
        let svg = files::read(&page.sources.data.join(format!("{name}.svg")))?;
        let path = page.add_asset(&format!("charts/{name}.svg"), svg);
        images.push((format!("{}{path}", page.up), name.replace(['/', '-'], " ")));
    }
    let figure = html! {
        figure.charts {
            @for (path, what) in images { img src=(path) alt={ "Chart: " (what) ", by number of Ps" }; }
        }
    };
    Ok(figure.into_string())
}

pub fn figure(page: &mut Page, name: &str, args: &[&str]) -> Result<String> {
    let ([stage, peer, procs, of], rest) = options(args, ["stage", "peer", "procs", "of"]);
    ensure!(rest.is_empty(), "expected stage=, peer=, procs= or of=, not {}", rest[0]);
    let procs = procs.unwrap_or("2");
    let procs = format!("{procs} {}", if procs == "1" { "P" } else { "Ps" });
    let found = match (stage, peer) {
        (Some(stage), None) => {
            of_stage(page.recordings, name, &format!("stage{stage}"), &procs, of)?
        }
        (None, Some(peer)) => of_peer(page.recordings, name, peer, &procs, of)?,
        _ => bail!("give either stage= or peer="),
    };
    let (text, anchor) = found.context("the recorded run has no such figure")?;
    Ok(format!("[{}]({}results.md#{anchor})", escape(&text), page.up))
}

/// A figure, and the section of the results page that has it.
type Found = Option<(String, &'static str)>;

fn of_stage(
    recordings: &mut Recordings,
    name: &str,
    stage: &str,
    procs: &str,
    of: Option<&str>,
) -> Result<Found> {
    let column = of.map_or("time", |of| if of == "contended" { "cont." } else { of });
    let mut cells = recordings.get(Part::Stages)?.cells().filter(|cell| cell.section == name);
    Ok(cells.find_map(|cell| {
        let at_procs = cell.group == procs || cell.title.ends_with(&format!(" at {procs}"));
        let (wanted, anchor) = if cell.title.starts_with(SCENARIOS) {
            (cell.group == stage && Some(cell.row) == of, "scenarios")
        } else {
            (cell.row == stage && cell.column == column, "the-four-stages")
        };
        (at_procs && wanted).then(|| (cell.text.to_owned(), anchor))
    }))
}

fn of_peer(
    recordings: &mut Recordings,
    name: &str,
    peer: &str,
    procs: &str,
    of: Option<&str>,
) -> Result<Found> {
    let wanted = |cell: &Cell| {
        let named = of.map_or(cell.row == name, |of| cell.section == name && cell.row == of);
        let at_procs = cell.title.ends_with(&format!(" at {procs}"));
        named && at_procs && cell.group.eq_ignore_ascii_case(peer)
    };
    for (part, anchor) in [(Part::Peers, "against-go-tokio-and-may"), (Part::Wide, "call-by-call")]
    {
        if let Some(cell) = recordings.get(part)?.cells().find(wanted) {
            return Ok(Some((cell.text.to_owned(), anchor)));
        }
    }
    Ok(None)
}

pub fn load<T: DeserializeOwned>(data: &Path, part: Part) -> Result<T> {
    let name = part.name();
    let path = data.join(format!("{name}.json"));
    ensure!(path.exists(), "not recorded yet: run `cargo book record {name}`");
    serde_json::from_str(&files::read(&path)?).with_context(|| format!("in {}", path.display()))
}

impl Recordings {
    pub fn new(data: PathBuf) -> Self {
        Self { data, parts: HashMap::new() }
    }

    fn get(&mut self, part: Part) -> Result<&Recording> {
        Ok(match self.parts.entry(part) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(load(&self.data, part)?),
        })
    }
}

impl Recording {
    /// Those that hold a figure.
    fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        let mut cells = Vec::new();
        for Table { title, columns, sections, .. } in &self.tables {
            for Section { heading: section, rows } in sections {
                for (row, texts) in rows.iter().filter_map(|row| row.split_first()) {
                    let mut group = "";
                    for (column, text) in columns.iter().zip(texts) {
                        group = column.group.as_deref().unwrap_or(group);
                        cells.push(Cell { title, section, row, group, column: &column.name, text });
                    }
                }
            }
        }
        cells.into_iter().filter(|cell| !matches!(cell.text, "" | "-"))
    }
}

impl Table {
    pub fn markdown(&self) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let heads = self.columns.iter().map(|Column { group, name }| {
            format!("{}<br>{}", escape(group.as_deref().unwrap_or("")), escape(name))
        });
        let mut grid = line([String::new()].into_iter().chain(heads).collect());
        grid += &format!("|:--|{}\n", "--:|".repeat(self.columns.len()));
        for section in &self.sections {
            grid += &line(vec![format!("**{}**", escape(&section.heading))]);
            for row in &section.rows {
                grid += &line(row.iter().map(|cell| escape(cell)).collect());
            }
        }
        let (title, notes) = (escape(&self.title), small_print(&self.notes));
        format!("<div class=\"recorded\">\n\n**{title}**\n\n{grid}\n</div>\n\n{notes}")
    }
}

/// Lines made for a terminal: one that does not end a sentence runs on into the next.
pub fn small_print(lines: &[String]) -> String {
    if lines.is_empty() {
        return String::new();
    }
    let notes = lines.chunk_by(|line, _| !line.ends_with('.'));
    let items: String = notes.map(|note| format!("- {}\n", escape(&note.join(" ")))).collect();
    format!("<div class=\"small-print\">\n\n{items}\n</div>\n\n")
}

pub fn escape(text: &str) -> String {
    text.replace('<', "&lt;").replace('|', "\\|").replace('*', "\\*")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_figure_is_the_cell_for_its_stage_and_its_ps() {
        let column = |group: Option<&str>, name| json!({ "group": group, "name": name });
        let table = json!({
            "title": STEPS,
            "columns": [
                column(Some("1 P"), "time"), column(None, "cont."),
                column(Some("2 Ps"), "time"), column(None, "cont."),
            ],
            "sections": [{
                "heading": "pairs",
                "rows": [["stage1", "a", "b", "c", "d"], ["stage2", "e", "f", "-", ""]],
            }],
            "notes": [],
        });
        let data = tempfile::tempdir().unwrap();
        let recording = json!({ "tables": [table], "remarks": [] }).to_string();
        files::write(&data.path().join("stages.json"), &recording).unwrap();
        let recordings = &mut Recordings::new(data.path().into());
        let mut find =
            |stage, procs, of| Some(of_stage(recordings, "pairs", stage, procs, of).unwrap()?.0);
        assert_eq!(find("stage2", "1 P", None).unwrap(), "e");
        assert_eq!(find("stage1", "2 Ps", Some("contended")).unwrap(), "d");
        assert_eq!(find("stage2", "2 Ps", None), None);
        assert!(tables(recordings, "stages").unwrap().contains("| stage1 | a | b | c | d |"));
    }
}
