//! `cipherlab send`: delivers files and folders to a receiver.

use std::path::PathBuf;

use anyhow::bail;
use cipherlab_ciphers::{Mode, Spec};
use cipherlab_common::units::{format_duration, format_size};
use cipherlab_files::sealed::{Choice, Suite};
use cipherlab_transfer::{Delivery, Error, FileReport, Summary};

use crate::batch::{explain, throughput};
use crate::exit::wrong_call;
use crate::secret::{Purpose, SecretArgs};
use crate::terminal::{self, ProgressBar};

const EXAMPLES: &str = "\
Examples:
  cipherlab send 192.168.1.20:7741 report.pdf photos/
  cipherlab send laptop:7741 backup.tar --cipher serpent-256 --password-file secret.txt

Without a secret it asks for the receiver's passphrase.
If a transfer is interrupted, the same command resumes it.";

/// Send files and folders, encrypted, to a machine that runs `cipherlab receive`
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Where the receiver listens
    #[arg(value_name = "ADDR:PORT")]
    address: String,

    /// Files and folders
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// The cipher [default: aes-256, or chacha20 without AES hardware]
    #[arg(long)]
    cipher: Option<Spec>,

    /// Any mode but ecb, xts and stream [default: gcm or poly1305 if the cipher has it, else ctr]
    #[arg(long)]
    mode: Option<Mode>,

    /// The key size, for a cipher whose name gives none
    #[arg(long, value_name = "BITS")]
    key_bits: Option<usize>,

    #[command(flatten)]
    secret: SecretArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let choice = Choice { spec: args.cipher, mode: args.mode, key_bits: args.key_bits };
    let suite = Suite::choose(choice).map_err(explain)?;
    suite.warning().into_iter().for_each(terminal::warn);
    let secret = args.secret.read(Purpose::Send)?;
    secret.check_for_sealing().map_err(explain)?;
    let progress = ProgressBar::start();
    let sent =
        cipherlab_transfer::send(&args.address, &args.paths, &secret, suite, &progress, &report);
    drop(progress);
    match sent {
        Ok(summary) => conclude(&summary, suite),
        Err(error @ Error::BadAddress(_)) => Err(wrong_call(error)),
        Err(error) if error.is_interruption() => {
            bail!("{error}; run the same command again to resume")
        }
        Err(error) => Err(error.into()),
    }
}

fn report(file: &FileReport) {
    let Delivery { renamed, resumed_from, already_there } = match &file.outcome {
        Ok(delivery) => delivery,
        Err(reason) => return terminal::error(format_args!("{}: {reason}", file.name)),
    };
    let mut line = format!("{}: {}, ", file.name, format_size(file.size));
    line += &match already_there {
        true => "already there".into(),
        false => format!("encrypted in {}", format_duration(file.encryption_time)),
    };
    line.extend((*resumed_from > 0).then(|| format!(", resumed from byte {resumed_from}")));
    line.extend(renamed.iter().map(|name| format!(", saved as {name}")));
    // The transfer matters more than its report; the summary will meet the same error.
    let _ = terminal::print(line);
}

fn conclude(summary: &Summary, suite: Suite) -> anyhow::Result<()> {
    let Summary { sent, already_there, failed, bytes, elapsed, .. } = *summary;
    let files = if sent == 1 { "file" } else { "files" };
    let mut line = format!("Sent {sent} {files} with {suite}: {}", throughput(bytes, elapsed));
    line.extend(
        summary
            .mean_encryption_time()
            .map(|mean| format!("; mean encryption time {}", format_duration(mean))),
    );
    line.extend((already_there > 0).then(|| format!("; {already_there} already there")));
    if sent + already_there > 0 || failed == 0 {
        terminal::print(line)?;
    }
    if failed > 0 {
        bail!("{failed} of {} files failed", sent + already_there + failed);
    }
    Ok(())
}
