//! What every command shares: help, exit statuses, pipes, completions and manual pages.

use crate::support::Sandbox;

#[test]
fn an_unknown_command_is_a_wrong_call() {
    Sandbox::new().run("completion bash").fails(2, "completions");
}

#[test]
fn completions_know_the_commands() {
    for shell in ["bash", "zsh", "fish", "PowerShell"] {
        let script = Sandbox::new().run(&format!("completions {shell}")).succeeds();
        assert!(script.contains("out-dir"), "{shell}");
    }
}

#[test]
fn manual_pages_are_printed_and_saved() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run("man").succeeds().contains(".TH cipherlab 1"));
    sandbox.run("man --out-dir man1").succeeds();
    let page = String::from_utf8(sandbox.read("man1/cipherlab-man.1")).unwrap();
    assert!(page.contains(".SH EXAMPLES\n.nf\ncipherlab man | man"), "{page}");
}

#[test]
fn errors_escape_control_characters() {
    let sandbox = Sandbox::new();
    sandbox.write("file", "");
    sandbox.run("man --out-dir file/\x1b[2J").fails(1, r"file/\u{1b}[2J");
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    for args in [&["man"][..], &["completions", "bash"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = Sandbox::new().command(args).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]), "{args:?}");
    }
}
