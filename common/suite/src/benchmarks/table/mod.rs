//! The tables that `cargo bench` and `cargo gmp` print.
//!
//! A [`Table`] is text in rows and columns. It displays itself for a terminal, and its fields are
//! public so that a report can set the same table in HTML.

mod results;
pub mod units;

use std::fmt;

use comfy_table::{CellAlignment, LineStyle, TableStyle};
use serde::Serialize;

pub use results::{counters, scenarios, steps};

const STYLE: TableStyle = TableStyle::new().header_separator(LineStyle::none().fill('─'));

/// Figures under a title, with notes on how to read them.
#[derive(Clone, Debug, Serialize)]
pub struct Table {
    /// What it shows.
    pub title: String,
    /// The columns, after the first, which holds the rows' labels.
    pub columns: Vec<Column>,
    /// The rows, grouped by workload or scenario.
    pub sections: Vec<Section>,
    /// Lines to print below it.
    pub notes: Vec<String>,
}

/// The head of a column.
#[derive(Clone, Debug, Serialize)]
pub struct Column {
    /// The title of the group of columns that starts here, if one does.
    pub group: Option<String>,
    /// What the column holds.
    pub name: String,
}

/// Rows that belong together.
#[derive(Clone, Debug, Serialize)]
pub struct Section {
    /// What they are about.
    pub heading: String,
    /// Each row's label, followed by a cell for each column.
    pub rows: Vec<Vec<String>>,
}

impl Column {
    /// Columns with these `names`, under one `title`.
    pub fn group(title: &str, names: &[&str]) -> Vec<Column> {
        let mut title = Some(title.to_owned());
        let columns =
            names.iter().map(|&name| Column { group: title.take(), name: name.to_owned() });
        columns.collect()
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut grid = comfy_table::Table::new();
        let heads = self
            .columns
            .iter()
            .map(|column| format!("{}\n{}", column.group.as_deref().unwrap_or(""), column.name));
        grid.load_style(STYLE);
        grid.set_header(std::iter::once(String::new()).chain(heads));
        for section in &self.sections {
            grid.add_row([&section.heading]);
            for row in &section.rows {
                let mut row = row.clone();
                row[0].insert_str(0, "  ");
                grid.add_row(row);
            }
        }
        // Three groups of columns fit in 120 characters only if they are set close.
        let gap = if self.columns.len() > 12 { 1 } else { 2 };
        for (drawn, column) in grid.column_iter_mut().skip(1).zip(&self.columns) {
            drawn.set_cell_alignment(CellAlignment::Right);
            drawn.set_padding((gap * if column.group.is_some() { 2 } else { 1 }, 0));
        }
        writeln!(f, "{}\n\n{}", self.title, grid.trim_fmt())?;
        if !self.notes.is_empty() {
            writeln!(f)?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}"))
    }
}
