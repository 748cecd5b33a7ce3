//! Headings, lines and tables, to be printed for a terminal or as Markdown.

use cipherlab_common::text::printable;

use crate::terminal::{self, table, table::Color};

/// Lines of text are wrapped at this width, or the terminal's if that is less.
const TEXT_WIDTH: usize = 100;

#[derive(Default)]
pub struct Page(Vec<Block>);

enum Block {
    Heading(String),
    Text(String),
    Table(Vec<Column>),
}

pub(super) struct Column {
    title: String,
    is_numeric: bool,
    need: Need,
    cells: Vec<Cell>,
}

/// How readily a narrow terminal goes without a column.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Optional,
    Wanted,
    Essential,
}

#[derive(Clone, Default)]
pub(super) struct Cell {
    text: String,
    colour: Option<Color>,
}

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self { text: text.into(), colour: None }
    }
}

impl Cell {
    pub(super) fn coloured(text: impl Into<String>, colour: Option<Color>) -> Self {
        Self { text: text.into(), colour }
    }
}

impl Column {
    pub(super) fn text(
        title: impl Into<String>,
        cells: impl IntoIterator<Item = impl Into<Cell>>,
    ) -> Self {
        let cells = cells.into_iter().map(Into::into).collect();
        Self { title: title.into(), is_numeric: false, need: Need::Essential, cells }
    }

    pub(super) fn numbers(
        title: impl Into<String>,
        cells: impl IntoIterator<Item = impl Into<Cell>>,
    ) -> Self {
        Self { is_numeric: true, ..Self::text(title, cells) }
    }

    pub(super) fn optional(self) -> Self {
        Self { need: Need::Optional, ..self }
    }

    pub(super) fn wanted(self) -> Self {
        Self { need: Need::Wanted, ..self }
    }

    fn width(&self) -> usize {
        let texts = self.cells.iter().map(|cell| &cell.text).chain([&self.title]);
        texts.map(|text| text.chars().count() + 2).max().unwrap_or(0)
    }
}

impl Page {
    pub(super) fn heading(&mut self, text: impl Into<String>) {
        self.0.push(Block::Heading(text.into()));
    }

    pub(super) fn text(&mut self, text: impl Into<String>) {
        self.0.push(Block::Text(text.into()));
    }

    /// Columns with nothing in them are left out.
    pub(super) fn table(&mut self, columns: impl IntoIterator<Item = Column>) {
        let has_content = |column: &Column| column.cells.iter().any(|cell| !cell.text.is_empty());
        let columns: Vec<Column> = columns.into_iter().filter(has_content).collect();
        self.0.extend((!columns.is_empty()).then_some(Block::Table(columns)));
    }

    pub fn print(&self) -> anyhow::Result<()> {
        let width = table::new([""]).width().map_or(usize::MAX, usize::from);
        for (index, block) in self.0.iter().enumerate() {
            match block {
                Block::Heading(text) => {
                    let gap = if index == 0 { "" } else { "\n" };
                    terminal::print(format!("{gap}{}", terminal::bold(&printable(text))))?;
                }
                Block::Text(text) => {
                    terminal::print(wrap(&printable(text), width.min(TEXT_WIDTH)))?
                }
                Block::Table(columns) => print_table(fitting(columns, width))?,
            }
        }
        Ok(())
    }

    pub fn markdown(&self) -> String {
        let block = |block: &Block| match block {
            Block::Heading(text) => format!("### {}", escape(text)),
            Block::Text(text) => escape(text),
            Block::Table(columns) => markdown_table(columns),
        };
        self.0.iter().map(block).collect::<Vec<_>>().join("\n\n")
    }
}

/// Drops the least needed columns, last first, until the rest fit.
fn fitting(columns: &[Column], width: usize) -> Vec<&Column> {
    let mut kept: Vec<&Column> = columns.iter().collect();
    while kept.iter().map(|column| column.width()).sum::<usize>() > width {
        let last_with = |need| kept.iter().rposition(|column| column.need == need);
        let Some(last) = last_with(Need::Optional).or(last_with(Need::Wanted)) else { break };
        kept.remove(last);
    }
    kept
}

fn print_table(columns: Vec<&Column>) -> anyhow::Result<()> {
    let styled = |column: &Column, text: &str| {
        if column.is_numeric { table::number(text) } else { table::text(text) }
    };
    let mut output = table::new(columns.iter().map(|column| &column.title));
    for line in 0..columns[0].cells.len() {
        output.add_row(columns.iter().map(|column| {
            let Cell { text, colour } = &column.cells[line];
            colour.iter().fold(styled(column, text), |cell, &colour| cell.fg(colour))
        }));
    }
    for (target, _) in
        output.column_iter_mut().zip(&columns).filter(|(_, column)| column.is_numeric)
    {
        target.set_cell_alignment(comfy_table::CellAlignment::Right);
    }
    table::print(output)
}

fn markdown_table(columns: &[Column]) -> String {
    let line = |cell: &dyn Fn(&Column) -> String| {
        format!("| {} |", columns.iter().map(cell).collect::<Vec<_>>().join(" | "))
    };
    let mut lines = vec![
        line(&|column| escape(&column.title)),
        line(&|column| if column.is_numeric { "---:" } else { "---" }.to_owned()),
    ];
    lines.extend(
        (0..columns[0].cells.len())
            .map(|index| line(&|column| escape(column.cells[index].text.trim()))),
    );
    lines.join("\n")
}

fn escape(text: &str) -> String {
    let escaped =
        |letter: char| "\\`*_[]<>|&".contains(letter).then_some('\\').into_iter().chain([letter]);
    printable(text).chars().flat_map(escaped).collect()
}

/// Breaks at spaces, and indents the lines after the first.
fn wrap(text: &str, width: usize) -> String {
    let (mut wrapped, mut column) = (String::new(), 0);
    for word in text.split(' ') {
        let length = word.chars().count();
        if column > 0 && column + 1 + length > width {
            wrapped += "\n  ";
            column = 2;
        } else if column > 0 {
            wrapped.push(' ');
            column += 1;
        }
        wrapped += word;
        column += length;
    }
    wrapped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_terminal_loses_the_least_needed_columns_first() {
        let column = |title| Column::text(title, ["12345678"]);
        let columns = [column("a"), column("b").optional(), column("c").wanted()];
        let kept =
            |width| String::from_iter(fitting(&columns, width).iter().map(|kept| &*kept.title));
        assert_eq!([30, 29, 19, 1].map(kept), ["abc", "ac", "a", "a"]);
    }

    #[test]
    fn labels_stay_text_in_markdown() {
        let mut page = Page::default();
        page.table([Column::text("Name", ["a|<b>"])]);
        assert_eq!(page.markdown(), "| Name |\n| --- |\n| a\\|\\<b\\> |");
    }
}
