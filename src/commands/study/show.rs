//! Studies and their findings in the terminal.

use cipherlab_common::text::printable;
use cipherlab_report::{Cell, Table, Tone};
use cipherlab_results::study::{BUILT_IN, Findings, Judgement, Study};
use serde_json::json;

use crate::terminal::table::{self, Color};
use crate::terminal::{self, Format};

pub fn built_in(format: Format) -> anyhow::Result<()> {
    let mut rows = table::new(["Study", "What it measures", "Paper"]);
    let mut entries = Vec::new();
    for (name, text) in BUILT_IN {
        let Study { title, citation, summary, .. } = Study::parse(text)?;
        rows.add_row([name, &title, &citation].map(table::text));
        entries.push(
            json!({ "name": name, "title": title, "citation": citation, "summary": summary }),
        );
    }
    if format == Format::Json {
        return terminal::print_json(&entries);
    }
    table::print(rows)?;
    terminal::print(
        "\nRerun one with `cipherlab study NAME`, or start your own with `cipherlab study NAME --print`.",
    )
}

/// The verdicts come last, where the eye is when the command ends.
pub fn findings(findings: &Findings) -> anyhow::Result<()> {
    lines([&findings.title, &findings.citation].into_iter().filter(|text| !text.is_empty()))?;
    for of in &findings.tables {
        print_table(&Table::of_study("", of))?;
    }
    if !findings.scaled.is_empty() {
        lines(["", "Scaled down to save time (--full runs it all)"])?;
        lines(findings.scaled.iter().map(|scaled| format!("  {scaled}")))?;
    }
    for judgements in findings.by_claim() {
        lines([String::new(), format!("{}. {}", judgements[0].number, judgements[0].claim)])?;
        lines(judgements.chunk_by(|a, b| a.reason == b.reason).map(grounds))?;
    }
    print_table(&Table::of_verdicts(findings))
}

/// One line for implementations that share a verdict and its reason.
fn grounds(alike: &[Judgement]) -> String {
    let names: Vec<String> =
        alike.iter().map(|judgement| judgement.implementation.to_string()).collect();
    format!("  {}: {}. {}", names.join(", "), alike[0].verdict.name(), alike[0].reason)
}

fn lines(lines: impl IntoIterator<Item = impl AsRef<str>>) -> anyhow::Result<()> {
    lines.into_iter().try_for_each(|line| terminal::print(printable(line.as_ref())))
}

fn print_table(source: &Table) -> anyhow::Result<()> {
    if source.rows.is_empty() {
        return Ok(());
    }
    let mut rows = table::new(source.columns.iter().map(|column| column.heading()));
    for row in &source.rows {
        rows.add_row(row.cells.iter().zip(source.texts(row)).map(|(cell, text)| match cell {
            Cell::Number(_) => table::number(text),
            Cell::Badge(_, Tone::Good) => table::text(text).fg(Color::Green),
            Cell::Badge(_, Tone::Bad) => table::text(text).fg(Color::Red),
            Cell::Badge(_, Tone::Doubtful) => table::text(text).fg(Color::Yellow),
            _ => table::text(text),
        }));
    }
    lines(["", &source.title])?;
    table::print(rows)?;
    lines(Some(&source.note).filter(|note| !note.is_empty()))
}
