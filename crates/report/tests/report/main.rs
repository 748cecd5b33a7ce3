//! Charts and tables through the crate's interface. The binary's tests cover whole reports.

mod charts;
mod tables;

/// Means something to HTML, XML, CSV, Markdown, LaTeX and a terminal.
const HOSTILE: &str = "=1+1,\"</text></script><b>&|*_\\input{x}$%\u{1b}[31m\u{202e}\u{ffff}";
