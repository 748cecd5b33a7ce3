//! The flags that say where a password or a key comes from, and the prompt that stands in for them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::bail;
use cipherlab_files::{KeyFormat, Password, RawKey, Secret};
use zeroize::Zeroizing;

use crate::batch::explain;
use crate::exit::wrong_call;
use crate::terminal;

#[derive(clap::Args)]
#[command(next_help_heading = "Secret (at most one)")]
#[command(group(clap::ArgGroup::new("secret")))]
pub struct SecretArgs {
    /// Take the password from the first line of this file
    #[arg(long, value_name = "FILE", group = "secret")]
    pub password_file: Option<PathBuf>,

    /// Take the password from this environment variable
    #[arg(long, value_name = "VAR", group = "secret")]
    pub password_env: Option<OsString>,

    /// Use this raw key. Other users of the machine can see arguments, so prefer --key-file
    #[arg(long, value_name = "HEX", group = "secret")]
    pub key: Option<String>,

    /// Use the raw key in this file
    #[arg(long, value_name = "FILE", group = "secret")]
    pub key_file: Option<PathBuf>,

    /// How key files hold their key
    #[arg(long, value_name = "FORMAT", value_enum, default_value_t, ignore_case = true)]
    pub key_format: KeyFormatArg,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum KeyFormatArg {
    #[default]
    Hex,
    Raw,
}

/// What to ask for when no flag gives a secret.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Asked twice, because a slip would lock the data away for good.
    Encrypt,
    Decrypt,
    Send,
}

impl SecretArgs {
    /// The secret that a flag gives, or else the user's answer to a prompt.
    pub fn read(&self, purpose: Purpose) -> anyhow::Result<Secret> {
        self.given()?.map_or_else(|| prompt(purpose), Ok)
    }

    /// The secret that a flag gives.
    pub fn given(&self) -> anyhow::Result<Option<Secret>> {
        let format = match self.key_format {
            KeyFormatArg::Hex => KeyFormat::Hex,
            KeyFormatArg::Raw => KeyFormat::Raw,
        };
        let secret = match self {
            Self { password_file: Some(path), .. } => {
                Password::from_file(path).map(Secret::Password)
            }
            Self { password_env: Some(name), .. } => Password::from_env(name).map(Secret::Password),
            Self { key: Some(hex), .. } => RawKey::from_hex(hex).map(Secret::Key),
            Self { key_file: Some(path), .. } => RawKey::from_file(path, format).map(Secret::Key),
            _ => return Ok(None),
        };
        let secret = secret.map_err(explain)?;
        if matches!(&secret, Secret::Password(password) if password.ignores_lines()) {
            terminal::warn("the password file has several lines, and only the first is used");
        }
        if matches!(&secret, Secret::Password(password) if password.text().trim() != password.text())
        {
            terminal::warn("the password starts or ends with a space or a line end, which counts");
        }
        Ok(Some(secret))
    }

    /// The file that holds the secret, which no output may replace.
    pub fn file(&self) -> Option<&Path> {
        self.password_file.as_deref().or(self.key_file.as_deref())
    }
}

fn prompt(purpose: Purpose) -> anyhow::Result<Secret> {
    let password = ask(match purpose {
        Purpose::Encrypt => "New password: ",
        Purpose::Decrypt => "Password: ",
        Purpose::Send => "The receiver's passphrase: ",
    })?;
    if purpose == Purpose::Encrypt
        && !password.is_empty()
        && ask("Repeat the password: ")? != password
    {
        bail!("the two passwords differ, so nothing was written; try again");
    }
    Ok(Secret::Password(Password::new(&password)))
}

fn ask(question: &str) -> anyhow::Result<Zeroizing<String>> {
    rpassword::prompt_password(question).map(Zeroizing::new).map_err(|cause| {
        wrong_call(format_args!(
            "cannot ask for a password on a terminal ({cause}); \
             use --password-file, --password-env or --key-file"
        ))
    })
}
