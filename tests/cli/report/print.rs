//! LaTeX and PDF, through the programs that read them.

use std::process::Command;

use super::fixture::everything;
use super::holding;
use crate::support::{Sandbox, finish};

fn run(sandbox: &Sandbox, program: &str, args: &[&str]) -> String {
    let mut command = Command::new(program);
    command.args(args).current_dir(sandbox.path(""));
    let finished = finish(command, b"");
    assert_eq!(finished.status, Some(0), "{}{}", finished.text(), finished.stderr);
    finished.text()
}

fn typeset(sandbox: &Sandbox, name: &str) -> String {
    run(sandbox, "pdflatex", &["-interaction=nonstopmode", "-halt-on-error", name]);
    run(sandbox, "pdftotext", &[&format!("{name}.pdf"), "-"])
}

#[test]
#[ignore = "needs pdflatex and pdftotext"]
fn latex_compiles_alone_and_inside_a_paper() {
    let sandbox = holding(&everything());
    sandbox.run("report r.json -o tables.tex").succeeds();
    let text = typeset(&sandbox, "tables");
    assert!(text.contains("Average throughput for each mode") && text.contains(r"\input{x}"));

    // Every character that is let through, or given a command.
    let title: String = (' '..='\u{17f}').chain("–—…‘’“”≈≤≥−".chars()).collect();
    let options = ["--table", "averages", "--rows", "3", "--title", &title];
    sandbox
        .run_args(&[&["report", "r.json", "-o", "averages.tex"], &options[..]].concat())
        .succeeds();
    let paper = r"\documentclass{article}\usepackage{longtable}\begin{document}\input{averages}The end.\end{document}";
    sandbox.write("paper.tex", paper);
    let text = typeset(&sandbox, "paper");
    assert!(text.contains("aes-128") && text.contains("The end."), "{text}");
}

#[test]
#[ignore = "needs pdftotext and pdffonts"]
fn a_pdf_has_text_and_its_own_fonts() {
    let sandbox = holding(&everything());
    sandbox.run("report r.json --chart libraries -o chart.pdf").succeeds();
    let text = run(&sandbox, "pdftotext", &["chart.pdf", "-"]);
    assert!(text.contains("Speed by library") && text.contains("(weak)"), "{text}");
    let fonts = run(&sandbox, "pdffonts", &["chart.pdf"]);
    assert_eq!(
        fonts.lines().skip(2).map(|font| font.contains("yes yes")).collect::<Vec<_>>(),
        [true; 2]
    );
}
