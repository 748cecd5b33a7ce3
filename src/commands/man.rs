//! `cipherlab man`: manual pages, made from the same definitions as `--help`.

use std::path::PathBuf;

use anyhow::Context;
use clap::CommandFactory;

use crate::{Cli, terminal};

const EXAMPLES: &str = "\
Examples:
  cipherlab man | man -l -
  cipherlab man --out-dir ~/.local/share/man/man1";

/// Print the manual page, or save one for every command
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Save cipherlab.1 and a page for each command here
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let command = Cli::command().disable_help_subcommand(true);
    match args.out_dir {
        Some(folder) => std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(command, &folder))
            .with_context(|| format!("cannot save manual pages in {}", folder.display())),
        None => Ok(clap_mangen::Man::new(command).render(&mut terminal::Stdout)?),
    }
}
