//! Ways of reading that both ends need.

use std::fs::File;
use std::io::{self, Read, Seek};

use sha2::{Digest, Sha256};

use crate::error::Result;
use crate::message::Held;

/// Hashes the first `len` bytes of `file`, calling `go_on` now and then, and leaves the file just
/// after them. Returns `None` if they cannot all be read.
pub(crate) fn hash_start(
    mut file: &File,
    len: u64,
    mut go_on: impl FnMut() -> Result<()>,
) -> Result<Option<Held>> {
    const PIECE_LEN: u64 = 256 << 10;
    if file.rewind().is_err() {
        return Ok(None);
    }
    let (mut hasher, mut piece) = (Sha256::new(), Vec::new());
    for start in (0..len).step_by(PIECE_LEN as usize) {
        go_on()?;
        piece.resize(PIECE_LEN.min(len - start) as usize, 0);
        if file.read_exact(&mut piece).is_err() {
            return Ok(None);
        }
        hasher.update(&piece);
    }
    Ok(Some(Held { len, sha256: hasher.finalize().into() }))
}

/// Exactly `len` bytes of a reader. If the reader fails or ends early this just ends too, and keeps
/// the reason, so that the bytes before the failure can still be used.
pub(crate) struct Stretch<R> {
    reader: io::Take<R>,
    failure: Option<io::Error>,
}

impl<R: Read> Stretch<R> {
    pub(crate) fn new(reader: R, len: u64) -> Self {
        Self { reader: reader.take(len), failure: None }
    }

    /// Whether everything that was asked for so far could be read.
    pub(crate) fn check(&mut self) -> io::Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }
}

impl<R: Read> Read for Stretch<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.failure.is_some() || self.reader.limit() == 0 || buffer.is_empty() {
            return Ok(0);
        }
        self.failure = match self.reader.read(buffer) {
            Ok(0) => Some(io::ErrorKind::UnexpectedEof.into()),
            Err(error) if error.kind() != io::ErrorKind::Interrupted => Some(error),
            outcome => return outcome,
        };
        Ok(0)
    }
}
