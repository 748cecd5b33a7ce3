//! A table as CSV, with numbers unrounded and in one unit for each column.

use cipherlab_common::text::printable;

use super::{Cell, Column, Exported, Table};
use crate::Unit;

pub fn write(table: &Table) -> Exported {
    let rows = table.rows.iter().map(|row| {
        line(table.columns.iter().zip(&row.cells).map(|(column, cell)| match cell {
            Cell::Number(number) => number.to_string(),
            _ => field(&column.text_of(cell)),
        }))
    });
    let head = line(table.columns.iter().map(|column| field(&heading(column))));
    Exported { head, rows: rows.collect(), tail: String::new() }
}

fn heading(column: &Column) -> String {
    match column.unit {
        Some(Unit::Seconds) => format!("{} (s)", column.title),
        Some(Unit::Bytes) => format!("{} (bytes)", column.title),
        _ => column.heading(),
    }
}

fn line(fields: impl Iterator<Item = String>) -> String {
    fields.collect::<Vec<_>>().join(",") + "\n"
}

/// `text` as a field that a spreadsheet will not take for a formula.
fn field(text: &str) -> String {
    let text = printable(text);
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    // Some locales split fields at semicolons.
    if text.contains([',', '"', ';']) {
        format!("\"{guard}{}\"", text.replace('"', "\"\""))
    } else {
        format!("{guard}{text}")
    }
}
