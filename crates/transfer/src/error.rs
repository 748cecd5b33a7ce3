//! Why a whole connection failed. A single file's failure is only a line of text in its report.

use std::io;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0:?} is not an address; write it as HOST:PORT, such as 192.168.1.20:7741")]
    BadAddress(String),

    #[error("cannot connect to {address}: {cause}; check that `cipherlab receive` listens there")]
    Connect { address: String, cause: io::Error },

    #[error("cannot listen on {address}: {cause}; choose another address with --listen")]
    Listen { address: String, cause: io::Error },

    #[error("cannot use the folder {path}: {cause}; choose another with --out-dir")]
    Folder { path: String, cause: io::Error },

    #[error("the other end is not cipherlab; check the address and the port")]
    NotCipherlab,

    #[error("the two ends have different protocol versions or ciphers; update cipherlab on both")]
    Incompatible,

    #[error("wrong passphrase, or the handshake was altered; check the passphrase at both ends")]
    WrongPassphrase,

    #[error("too many failed attempts from this address; wait a minute and try again")]
    Throttled,

    #[error("the receiver refused: {0}")]
    Refused(String),

    #[error("the receiver broke off: {0}")]
    Aborted(String),

    #[error("data failed its authentication: it was altered on the way")]
    Tampered,

    /// The other end knows the passphrase, but broke a rule of the protocol.
    #[error("the other end broke the protocol with {0}")]
    Protocol(&'static str),

    #[error("the connection timed out")]
    TimedOut,

    #[error("the connection was closed early")]
    Closed,

    #[error("the connection failed: {0}")]
    Network(io::Error),

    #[error("cancelled")]
    Cancelled,

    #[error(transparent)]
    Files(cipherlab_files::Error),
}

impl Error {
    /// Whether the fault lay with the connection, so that sending again resumes.
    pub fn is_interruption(&self) -> bool {
        use Error::*;
        matches!(self, Tampered | TimedOut | Closed | Network(_) | Aborted(_) | Cancelled)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::*;
        match error.kind() {
            WouldBlock | TimedOut => Self::TimedOut,
            UnexpectedEof | BrokenPipe | ConnectionReset | ConnectionAborted => Self::Closed,
            _ => Self::Network(error),
        }
    }
}

impl From<cipherlab_files::Error> for Error {
    fn from(error: cipherlab_files::Error) -> Self {
        match error {
            cipherlab_files::Error::Damaged { .. } => Self::Tampered,
            cipherlab_files::Error::Cancelled => Self::Cancelled,
            other => Self::Files(other),
        }
    }
}
