//! A table as GitHub-flavoured Markdown.

use cipherlab_common::text::printable;

use super::{Exported, Table};

pub fn write(table: &Table) -> Exported {
    let headings = line(table.columns.iter().map(|column| escape(&column.heading())));
    let rule =
        line(table.columns.iter().map(|c| if c.unit.is_some() { "---:" } else { "---" }.into()));
    let rows = table.rows.iter().map(|row| line(table.texts(row).map(|text| escape(&text))));
    Exported {
        head: format!("## {}\n\n{headings}{rule}", escape(&table.title)),
        rows: rows.collect(),
        tail: if table.note.is_empty() {
            String::new()
        } else {
            format!("\n{}\n", escape(&table.note))
        },
    }
}

fn line(cells: impl Iterator<Item = String>) -> String {
    format!("| {} |\n", cells.collect::<Vec<_>>().join(" | "))
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in printable(text).chars() {
        match c {
            // Not every dialect honours a backslash before these.
            '<' => escaped.push_str("&lt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}
