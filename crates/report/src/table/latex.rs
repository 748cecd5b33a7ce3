//! A table as LaTeX that needs only the base distribution.

use cipherlab_common::text::printable;

use super::{Exported, Table};

/// `\@nodocument` is `\relax` once a document has begun, which lets one file serve both ways.
pub const OPENING: &str = r"% Compile this file alone, or \input it in a document that loads longtable.
% Columns line up on the second run.
\expandafter\ifx\csname @nodocument\endcsname\relax
  \def\cipherlabend{}
\else
  \documentclass{article}
  \usepackage[landscape,margin=12mm,includefoot]{geometry}
  \usepackage{longtable}
  \def\cipherlabend{\end{document}}
  \begin{document}
\fi
";
pub const CLOSING: &str = "\\cipherlabend\n";

/// Columns with text longer than this wrap it.
const LONGEST_UNWRAPPED: usize = 32;

pub fn write(table: &Table) -> Exported {
    let alignments: String =
        (0..table.columns.len()).map(|index| alignment(table, index)).collect();
    let headings = line(table.columns.iter().map(|column| column.heading()));
    let note = match table.note.as_str() {
        "" => String::new(),
        note => format!("\\noindent {}\\par\n", escape(note)),
    };
    Exported {
        head: format!(
            "\n\\begingroup\\footnotesize\\setlength{{\\tabcolsep}}{{4pt}}\\renewcommand{{\\arraystretch}}{{1.15}}\n\
             \\begin{{longtable}}{{{alignments}}}\n\\caption{{{}}}\\\\\n\
             \\hline\n{headings}\\hline\n\\endfirsthead\n\
             \\hline\n{headings}\\hline\n\\endhead\n\\hline\n\\endfoot\n",
            escape(&table.title)
        ),
        rows: table.rows.iter().map(|row| line(table.texts(row))).collect(),
        tail: format!("\\end{{longtable}}\n{note}\\endgroup\n"),
    }
}

fn alignment(table: &Table, index: usize) -> &'static str {
    let column = &table.columns[index];
    let mut texts =
        table.rows.iter().filter_map(|row| row.cells.get(index)).map(|c| column.text_of(c));
    match column.unit {
        Some(_) => "r",
        None if texts.any(|text| text.chars().count() > LONGEST_UNWRAPPED) => r"p{0.2\linewidth}",
        None => "l",
    }
}

fn line(texts: impl Iterator<Item = String>) -> String {
    texts.map(|text| escape(&text)).collect::<Vec<_>>().join(" & ") + " \\\\\n"
}

/// `text` in what the default fonts can set. Any other character is shown by its code point,
/// because pdfLaTeX would stop at it.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in printable(text).chars() {
        match c {
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => escaped.extend(['\\', c]),
            // At the start of a row these would be read as part of the `\\` before them.
            '[' | '*' => escaped.extend(['{', c, '}']),
            '-' if escaped.ends_with('-') => escaped.push_str("{}-"),
            _ => match command_for(c) {
                Some(command) => escaped.push_str(command),
                None if c.is_ascii() || is_composed_from_ascii(c) => escaped.push(c),
                None => escaped.push_str(&format!("{{[}}U+{:04X}]", u32::from(c))),
            },
        }
    }
    escaped
}

fn command_for(c: char) -> Option<&'static str> {
    Some(match c {
        '\\' => r"\textbackslash{}",
        '~' => r"\textasciitilde{}",
        '^' => r"\textasciicircum{}",
        '<' => r"\textless{}",
        '>' => r"\textgreater{}",
        '|' => r"\textbar{}",
        '"' => "\\texttt{\"}",
        '`' => r"\`{}",
        'µ' => r"$\mu$",
        '×' => r"$\times$",
        '±' => r"$\pm$",
        '·' => r"$\cdot$",
        '≈' => r"$\approx$",
        '≤' => r"$\le$",
        '≥' => r"$\ge$",
        '−' => "$-$",
        '–' => "--{}",
        '—' => "---{}",
        '…' => r"\dots{}",
        '‘' => "`{}",
        '’' => "'{}",
        '“' => "``{}",
        '”' => "''{}",
        '\u{a0}' => "~",
        _ => return None,
    })
}

/// Whether LaTeX builds `c` from a letter and an accent that its default fonts have.
fn is_composed_from_ascii(c: char) -> bool {
    (('À'..='ÿ').contains(&c) && !"ÐðÞþ÷".contains(c))
        || "ĆćČčĚěĞğŁłŃńŐőŒœŘřŚśŞşŠšŰűŹźŻżŽž".contains(c)
}
