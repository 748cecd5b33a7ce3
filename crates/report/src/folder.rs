//! The files that a benchmark or a study leaves in its folder, each as a name and its content.

use cipherlab_results::Results;
use cipherlab_results::study::Findings;

use crate::Page;

pub fn folder_of(results: &Results) -> [(&'static str, String); 2] {
    [("results.json", results.to_json()), ("report.html", crate::html(results))]
}

/// `text` is the study's own file.
pub fn folder_of_study(
    text: &str,
    findings: &Findings,
    results: &Results,
) -> [(&'static str, String); 4] {
    let json = serde_json::to_string_pretty(findings).expect("findings are plain data");
    [
        ("results.json", results.to_json()),
        ("report.html", Page::of_study(findings, results).html()),
        ("findings.json", json + "\n"),
        ("study.toml", text.to_owned()),
    ]
}
