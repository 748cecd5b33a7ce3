//! The one error type of this crate. Each message names the cause and the next step.

use std::io;
use std::path::Path;

use cipherlab_common::text::printable_path;

use crate::sealed::Argon2Cost;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request contradicts itself, so that no input could make it work.
    #[error("{0}")]
    WrongCall(String),

    #[error("cancelled")]
    Cancelled,

    #[error("cannot read {name}: {cause}")]
    Read { name: String, cause: io::Error },

    #[error("cannot write {name}: {cause}{}", write_advice(cause))]
    Write { name: String, cause: io::Error },

    /// A failure of the system that belongs to neither the input nor the output.
    #[error(transparent)]
    Io(io::Error),

    #[error("{0} already exists; add --force to replace it, or choose another output")]
    OutputExists(String),

    #[error("{0} is a folder; use --out-dir to write into it")]
    OutputIsFolder(String),

    #[error("{0} is a device, a pipe or a socket, which is never replaced; choose another output")]
    OutputIsSpecial(String),

    #[error("{0} is also an input, which is never replaced; choose another output")]
    OutputIsInput(String),

    #[error(
        "{output} is already the output for {other}; run this file by itself, with another output"
    )]
    OutputTaken { output: String, other: String },

    #[error("{origin} {problem}")]
    BadSecret { origin: String, problem: String },

    #[error("the password or key is empty, which protects nothing; give a real one")]
    EmptySecret,

    /// With the key's size in bits.
    #[error(
        "a raw key of {0} bits could be found by search; give one of 128 bits or more, whatever \
         the cipher, or a password"
    )]
    ShortKey(usize),

    #[error(
        "it should be a sealed file but has no such header, so it was damaged or replaced; \
         if you know that another program wrote it, give its --recipe"
    )]
    NotSealed,

    #[error("the sealed file's header is damaged: {0}; restore the file from another copy")]
    BadHeader(&'static str),

    #[error("the file is in version {0} of the sealed format, or damaged; try a newer cipherlab")]
    UnknownVersion(u8),

    #[error(
        "the header asks Argon2id for {cost}, which is over the limit of {limit} for 4 passes; \
         if you trust the file, add --argon2-limit {needed_mib}MiB"
    )]
    TooCostly { cost: Argon2Cost, limit: String, needed_mib: u64 },

    #[error("there is not enough free memory for Argon2id ({0}); close programs and try again")]
    NoMemory(Argon2Cost),

    /// The header's MAC failed. The field is "password" or "key".
    #[error("wrong {0}: it does not match the file's header; check it and try again")]
    WrongSecret(&'static str),

    #[error("the file was sealed with a password, not a key; leave out --key and --key-file")]
    NeedsPassword,

    #[error("the file was sealed with a key, not a password; give it with --key-file")]
    NeedsKey,

    /// The secret is right, but the chunk with this index failed its authentication.
    #[error(
        "the contents are damaged{} at chunk {chunk}; restore the file from another copy",
        if *at_end { ", truncated or followed by other bytes" } else { "" }
    )]
    Damaged { chunk: u64, at_end: bool },

    #[error(transparent)]
    Cipher(#[from] cipherlab_ciphers::Error),

    #[error(transparent)]
    Recipe(#[from] crate::recipe::Error),
}

impl Error {
    /// Whether the call was at fault rather than the data, which the exit status tells apart.
    pub fn is_wrong_call(&self) -> bool {
        matches!(self, Self::WrongCall(_) | Self::ShortKey(_))
    }

    /// Whether the reader of the output went away, as `head` does.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Write { cause, .. } if cause.kind() == io::ErrorKind::BrokenPipe)
    }

    pub(crate) fn reading(path: &Path, cause: io::Error) -> Self {
        Self::Read { name: printable_path(path), cause }
    }

    pub(crate) fn writing(path: &Path, cause: io::Error) -> Self {
        Self::Write { name: printable_path(path), cause }
    }
}

/// Lets an error of ours travel through `Read` and `Write`.
impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Io(error) => error,
            other => io::Error::other(other),
        }
    }
}

/// Recovers an error of ours that travelled through `Read` or `Write`.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(Self::Io)
    }
}

fn write_advice(cause: &io::Error) -> &'static str {
    use io::ErrorKind::*;
    match cause.kind() {
        StorageFull | QuotaExceeded | FileTooLarge => "; free some space or write to another disk",
        PermissionDenied | ReadOnlyFilesystem => "; choose another place with -o or --out-dir",
        _ => "",
    }
}
