//! The one look of every table: a ruled header over plain columns, wrapped to the terminal.

use std::fmt::Display;
use std::io;

use cipherlab_common::text::printable;
pub use comfy_table::Color;
use comfy_table::{Attribute, Cell, CellAlignment, ContentArrangement, Table, TableComponent};

use super::output::takes_colour;

/// An empty table. Fill it with `add_row`, and show it with [`print`].
pub fn new(header: impl IntoIterator<Item = impl Display>) -> Table {
    let mut table = Table::new();
    table
        .load_preset(comfy_table::presets::NOTHING)
        .set_style(TableComponent::HeaderLines, '-')
        .set_content_arrangement(ContentArrangement::Dynamic)
        .set_header(header.into_iter().map(|title| text(title).add_attribute(Attribute::Bold)));
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    table
}

/// A cell of text, which may come from a user. Colour it with `.fg(Color::Red)`.
pub fn text(content: impl Display) -> Cell {
    Cell::new(printable(&content.to_string()))
}

/// A cell aligned to the right.
pub fn number(content: impl Display) -> Cell {
    text(content).set_alignment(CellAlignment::Right)
}

/// Prints a table on standard output.
pub fn print(mut table: Table) -> anyhow::Result<()> {
    // `force_no_tty` drops the colours, but also forgets the terminal's width.
    if !takes_colour(&io::stdout()) {
        let width = table.width();
        table.force_no_tty();
        if let Some(width) = width {
            table.set_width(width);
        }
    }
    super::print(table.trim_fmt())
}
