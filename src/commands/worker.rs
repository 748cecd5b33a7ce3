//! `cipherlab worker`: the child process in which `bench` runs one native provider.

use std::io;
use std::path::PathBuf;

use cipherlab_bench::client::Kind;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  cipherlab worker openssl < requests.txt";

/// Answer the worker protocol on standard input and output
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, hide = true)]
pub struct Args {
    /// The library to time
    #[arg(value_parser = native_kind())]
    provider: Kind,

    /// A particular build of it
    library: Option<PathBuf>,
}

fn native_kind() -> impl TypedValueParser<Value = Kind> {
    let native = || Kind::ALL.into_iter().filter(|kind| kind.is_native());
    PossibleValuesParser::new(native().map(Kind::name)).try_map(move |name| {
        native().find(|kind| kind.name() == name).ok_or("not a native provider")
    })
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let library = args.library.as_deref();
    Ok(cipherlab_bench::worker::serve(
        args.provider,
        library,
        io::stdin().lock(),
        terminal::Stdout,
    )?)
}
