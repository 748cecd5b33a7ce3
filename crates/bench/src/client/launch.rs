//! Turns a provider's name into a running process that has said hello.

use std::env;
use std::process::Command;
use std::time::Duration;

use cipherlab_common::{Progress, text};

use super::process::{Process, displayable};
use super::{Failure, Kind, ProviderSpec, runtimes};
use crate::protocol::Hello;

pub fn start(
    spec: &ProviderSpec,
    timeout: Duration,
    progress: &dyn Progress,
) -> Result<(Process, Hello), Failure> {
    let mut process = spawn(&mut command(spec, progress)?)?;
    let Hello { version, note, path } =
        Hello::from_line(&process.expect("hello", timeout, progress)?)?;
    let hello = Hello {
        version: displayable(&version),
        note: note.as_deref().map(displayable),
        path: path.as_deref().map(displayable),
    };
    Ok((process, hello))
}

pub fn spawn(command: &mut Command) -> Result<Process, Failure> {
    Process::spawn(command).map_err(|cause| {
        let program = command.get_program().to_string_lossy();
        Failure::Unavailable(format!("cannot start {}: {cause}", text::printable(&program)))
    })
}

fn command(spec: &ProviderSpec, progress: &dyn Progress) -> Result<Command, Failure> {
    let (kind, path) = match spec {
        ProviderSpec::Known { kind, path } => (*kind, path.as_deref()),
        ProviderSpec::Custom { command: words, .. } => {
            let mut command = Command::new(words.first().map_or("", String::as_str));
            command.args(words.iter().skip(1));
            return Ok(command);
        }
    };
    let (program, library) = match (kind, path) {
        (Kind::Java, _) => return runtimes::java(path, progress),
        (Kind::BouncyCastle, _) => return runtimes::bouncy_castle(path, progress),
        (Kind::Dotnet, _) => return runtimes::dotnet(path, progress),
        (Kind::Cipherlab, Some(other_build)) => (Ok(other_build.to_owned()), None),
        (_, library) => (env::current_exe(), library),
    };
    let program = program
        .map_err(|cause| Failure::Unavailable(format!("cannot find cipherlab itself: {cause}")))?;
    let mut command = Command::new(program);
    command.args(["worker", "--", kind.name()]).args(library);
    Ok(command)
}
