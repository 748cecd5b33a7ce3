//! Tables, which pages show and which export as CSV, Markdown and LaTeX.
//!
//! ```
//! use cipherlab_report::{Cell, Column, Table, TableFormat, Tone, Unit};
//!
//! let columns = [Column::text("Claim"), Column::number("Ratio", Unit::Ratio), Column::text("Verdict")];
//! let mut table = Table::new("claims", "Claims", columns);
//! table.push(["DES beats 3DES".into(), 2.9.into(), Cell::badge("holds", Tone::Good)]);
//! assert!(table.export(TableFormat::Markdown).contains("| DES beats 3DES | 2.90× | holds |"));
//! ```

mod csv;
mod latex;
mod markdown;

use crate::{Label, Tags, Unit};

#[derive(Clone, Debug)]
pub struct Table {
    /// What a user asks for to export it.
    pub name: String,
    pub title: String,
    pub note: String,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    /// Replaces the CSV of the cells, for a table whose rows have more fields than it shows.
    pub(crate) full_csv: Option<Exported>,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub title: String,
    /// `None` for text.
    pub unit: Option<Unit>,
}

#[derive(Clone, Debug)]
pub struct Row {
    /// One for each column.
    pub cells: Vec<Cell>,
    pub tags: Tags,
}

#[derive(Clone, Debug)]
pub enum Cell {
    Empty,
    Text(Label),
    /// In the unit of its column.
    Number(f64),
    Badge(String, Tone),
}

/// What a badge or a card means for the reader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Neutral,
    Good,
    Doubtful,
    Bad,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableFormat {
    Csv,
    Markdown,
    Latex,
}

/// A table in one format, in pieces, so that a page can export the rows that it shows in the
/// order that it shows them without a second writer for the format.
#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct Exported {
    pub head: String,
    pub rows: Vec<String>,
    pub tail: String,
}

impl Exported {
    fn joined(self) -> String {
        self.head + &self.rows.concat() + &self.tail
    }
}

impl Table {
    pub fn new(
        name: impl Into<String>,
        title: impl Into<String>,
        columns: impl IntoIterator<Item = Column>,
    ) -> Self {
        let (name, title, columns) = (name.into(), title.into(), columns.into_iter().collect());
        Self { name, title, note: String::new(), columns, rows: Vec::new(), full_csv: None }
    }

    pub fn note(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }

    /// Adds a row. Cells that it lacks are empty.
    pub fn push(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.push_tagged(cells, Tags::default());
    }

    /// Adds a row that a page's filters can hide.
    pub fn push_tagged(&mut self, cells: impl IntoIterator<Item = Cell>, tags: Tags) {
        let cells = cells.into_iter().chain(std::iter::repeat(Cell::Empty));
        self.rows.push(Row { cells: cells.take(self.columns.len()).collect(), tags });
    }

    /// Keeps the first `rows` rows.
    pub fn first_rows(mut self, rows: usize) -> Self {
        self.rows.truncate(rows);
        if let Some(csv) = &mut self.full_csv {
            csv.rows.truncate(rows);
        }
        self
    }

    /// A complete file.
    pub fn export(&self, format: TableFormat) -> String {
        self.pieces(format).joined()
    }

    /// Several tables as one Markdown file.
    pub(crate) fn markdown_of(tables: &[Table]) -> String {
        tables.iter().map(|table| markdown::write(table).joined()).collect::<Vec<_>>().join("\n")
    }

    /// Several tables as one LaTeX file.
    pub(crate) fn latex_of(tables: &[Table]) -> String {
        let bodies: String = tables.iter().map(|table| latex::write(table).joined()).collect();
        [latex::OPENING, &bodies, latex::CLOSING].concat()
    }

    pub(crate) fn pieces(&self, format: TableFormat) -> Exported {
        match format {
            TableFormat::Csv => self.full_csv.clone().unwrap_or_else(|| csv::write(self)),
            TableFormat::Markdown => markdown::write(self),
            TableFormat::Latex => {
                let Exported { head, rows, tail } = latex::write(self);
                Exported {
                    head: latex::OPENING.to_owned() + &head,
                    rows,
                    tail: tail + latex::CLOSING,
                }
            }
        }
    }

    /// The cells of `row` as they read.
    pub fn texts<'a>(&'a self, row: &'a Row) -> impl Iterator<Item = String> + 'a {
        self.columns.iter().zip(&row.cells).map(|(column, cell)| column.text_of(cell))
    }
}

impl Column {
    pub fn text(title: impl Into<String>) -> Self {
        Self { title: title.into(), unit: None }
    }

    pub fn number(title: impl Into<String>, unit: Unit) -> Self {
        Self { title: title.into(), unit: Some(unit) }
    }

    /// The title, with the unit where the cells do not carry it.
    pub fn heading(&self) -> String {
        self.unit.as_ref().map_or_else(|| self.title.clone(), |unit| unit.heading(&self.title))
    }

    pub(crate) fn text_of(&self, cell: &Cell) -> String {
        match (cell, &self.unit) {
            (Cell::Empty, _) => String::new(),
            (Cell::Text(label), _) => label.to_string(),
            (Cell::Badge(text, _), _) => text.clone(),
            (Cell::Number(number), Some(unit)) => unit.format(*number),
            (Cell::Number(number), None) => number.to_string(),
        }
    }
}

impl Cell {
    pub fn badge(text: impl Into<String>, tone: Tone) -> Self {
        Self::Badge(text.into(), tone)
    }
}

impl From<Label> for Cell {
    fn from(label: Label) -> Self {
        Self::Text(label)
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<f64> for Cell {
    fn from(number: f64) -> Self {
        if number.is_finite() { Self::Number(number) } else { Self::Empty }
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(content: Option<T>) -> Self {
        content.map_or(Self::Empty, Into::into)
    }
}

impl Tone {
    pub(crate) fn class(self) -> &'static str {
        match self {
            Self::Neutral => "neutral",
            Self::Good => "good",
            Self::Doubtful => "doubtful",
            Self::Bad => "bad",
        }
    }
}
