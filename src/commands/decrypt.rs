//! `cipherlab decrypt`: opens sealed files.

use cipherlab_common::units::parse_size;
use cipherlab_files::Decryptor;
use cipherlab_files::batch::Naming;
use cipherlab_files::sealed::DEFAULT_ARGON2_LIMIT;

use crate::batch::{self, BatchArgs, explain};
use crate::secret::{Purpose, SecretArgs};

const EXAMPLES: &str = "\
Examples:
  cipherlab decrypt photo.jpg.clab               Writes photo.jpg
  cipherlab decrypt backup/photos --out-dir .    Writes photos/...
  cipherlab decrypt --key-file key.hex < project.tar.clab | tar x";

/// Decrypt files, folders or a pipe
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    batch: BatchArgs,

    /// Let a sealed file demand this much memory for its password, for up to 4 passes, or less
    /// memory for more passes [default: 1GiB]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    argon2_limit: Option<u64>,

    #[command(flatten)]
    secret: SecretArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let plan = args.batch.plan(Naming::Decrypted, &args.secret)?;
    if !plan.has_work() {
        return batch::run_without_work(plan, "Decrypted");
    }
    let secret = args.secret.read(Purpose::Decrypt)?;
    let limit = args.argon2_limit.unwrap_or(DEFAULT_ARGON2_LIMIT);
    let mut decryptor = Decryptor::new(&secret, limit).map_err(explain)?;
    batch::run(plan, "Decrypted", |source, sink| decryptor.decrypt(source, sink))
}
