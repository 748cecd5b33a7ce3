//! Why something could not be exported.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("'{0}' names no format; use html, svg, png, pdf, csv, md or tex")]
    UnknownFormat(String),
    #[error(
        "these results have no chart or table called '{name}'; their charts are {}, and their \
         tables {}",
        listed(charts),
        listed(tables)
    )]
    NoSuchPart { name: String, charts: Vec<String>, tables: Vec<String> },
    #[error("a {part} cannot be written in that format; use {formats}")]
    WrongFormat { part: &'static str, formats: &'static str },
    #[error("these results hold nothing to make a {0} of; run the benchmark again")]
    NothingToShow(&'static str),
    #[error(
        "a picture of {width} by {height} pixels is past the limit of 100 million; ask for fewer \
         rows, a smaller size, or SVG or PDF"
    )]
    PictureTooLarge { width: u32, height: u32 },
    #[error("the chart could not be drawn ({0}); try SVG")]
    Drawing(String),
}

impl Error {
    /// Whether the request was at fault, and not the results.
    pub fn is_wrong_call(&self) -> bool {
        !matches!(self, Self::NothingToShow(_) | Self::Drawing(_))
    }
}

fn listed(names: &[String]) -> String {
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}
