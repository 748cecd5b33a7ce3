//! The ciphertext between header and trailer, in any mode and either direction.

use std::io::{self, Read, Seek, Write};
use std::ops::Range;

use cipherlab_ciphers::{AeadStream, Direction, Key, Mode, Stream};
use tempfile::SpooledTempFile;

use super::Error;
use super::carrying::Carrying;
use super::pump::{PIECE_LEN, Piece, pump};
use crate::Result;

/// IEEE 1619's limit on an XTS data unit.
const MAX_DATA_UNIT: usize = 16 << 20;
/// How much ciphertext waits in memory before it goes to a temporary file.
const SPOOL_IN_MEMORY: usize = 4 << 20;

/// One message on its way through a cipher.
pub(super) enum Body<'a> {
    Plain {
        stream: Stream<&'a Key>,
        /// The key and IV, where a piece needs only the ciphertext block before it.
        for_threads: Option<(&'a Key, &'a [u8])>,
    },
    ChaCha20(Carrying<'a>),
    Authenticated(AeadStream<&'a Key>),
    /// XTS, which takes its data unit whole.
    Unit {
        key: &'a Key,
        direction: Direction,
        tweak: &'a [u8],
    },
}

impl<'a> Body<'a> {
    pub fn new(key: &'a Key, direction: Direction, iv: &'a [u8]) -> Result<Self> {
        Ok(match key.mode() {
            Mode::Xts => Self::Unit { key, direction, tweak: iv },
            Mode::Stream => Self::ChaCha20(Carrying::new(key, iv)?),
            mode if mode.is_aead() => {
                Self::Authenticated(AeadStream::new(key, direction, iv, &[])?)
            }
            _ => Self::Plain {
                stream: Stream::new(key, direction, iv)?,
                for_threads: has_independent_pieces(key, direction).then_some((key, iv)),
            },
        })
    }

    /// Processes all but the end of `reader`. Returns the count of bytes processed, and the end:
    /// at least `keep` bytes, if there are so many.
    pub fn run(
        &mut self,
        reader: &mut (dyn Read + Send),
        writer: &mut (dyn Write + Send),
        keep: usize,
    ) -> Result<(u64, Vec<u8>)> {
        if let Self::Unit { .. } = self {
            let mut unit = Vec::new();
            reader.take((MAX_DATA_UNIT + keep + 1) as u64).read_to_end(&mut unit)?;
            return if unit.len() > MAX_DATA_UNIT + keep {
                Err(Error::DataUnitTooLong.into())
            } else {
                Ok((0, unit))
            };
        }
        if let Self::Plain { stream, for_threads: Some((key, iv)) } = self {
            let mut next_iv = iv.to_vec();
            let pass_on_iv = |piece: &mut Piece| {
                piece.iv.clone_from(&next_iv);
                next_iv.copy_from_slice(&piece.bytes[PIECE_LEN - iv.len()..]);
                Ok(())
            };
            let pumped = pump(reader, writer, keep, pass_on_iv, |piece| {
                key.decrypt(&piece.iv, &mut piece.bytes).expect("whole blocks, and a checked IV");
            })?;
            *stream = Stream::new(*key, Direction::Decrypt, &next_iv)?;
            return Ok(pumped);
        }
        let in_order = |piece: &mut Piece| {
            piece.range = self.update(&mut piece.bytes, &mut piece.held)?;
            Ok(())
        };
        pump(reader, writer, keep, in_order, |_| ())
    }

    /// The output is what this adds to `held`, and then the returned range of `piece`.
    fn update(&mut self, piece: &mut [u8], held: &mut Vec<u8>) -> Result<Range<usize>> {
        match self {
            Self::Plain { stream, .. } => {
                let origin = piece.as_ptr().addr();
                let [earlier, part] = stream.update(piece)?;
                held.extend_from_slice(earlier);
                let start = if part.is_empty() { 0 } else { part.as_ptr().addr() - origin };
                return Ok(start..start + part.len());
            }
            Self::ChaCha20(stream) => stream.update(piece)?,
            Self::Authenticated(stream) => stream.update(piece)?,
            Self::Unit { key, direction, tweak } if piece.len() <= MAX_DATA_UNIT => {
                key.apply(*direction, tweak, piece)?
            }
            Self::Unit { .. } => return Err(Error::DataUnitTooLong.into()),
        }
        Ok(0..piece.len())
    }

    /// Processes the last piece. Returns its output, and the stream that holds the tag if any.
    pub fn finish(mut self, mut piece: Vec<u8>) -> Result<(Vec<u8>, Option<AeadStream<&'a Key>>)> {
        let mut held = Vec::new();
        let range = self.update(&mut piece, &mut held)?;
        piece.truncate(range.end);
        piece.splice(..range.start, held);
        match self {
            Self::Plain { stream, .. } => piece.extend_from_slice(&stream.finish()?),
            Self::Authenticated(stream) => return Ok((piece, Some(stream))),
            Self::ChaCha20(_) | Self::Unit { .. } => {}
        }
        Ok((piece, None))
    }
}

fn has_independent_pieces(key: &Key, direction: Direction) -> bool {
    direction == Direction::Decrypt
        && matches!(key.mode(), Mode::Ecb | Mode::Cbc | Mode::Cfb | Mode::Cfb8)
        && key.cipher().block_len().is_some_and(|len| PIECE_LEN.is_multiple_of(len))
}

/// Ciphertext that has to wait for its tag, in a file without a name. Plaintext never goes here.
pub(super) struct Spool(SpooledTempFile);

impl Spool {
    pub fn new() -> Self {
        Self(tempfile::spooled_tempfile(SPOOL_IN_MEMORY))
    }

    /// Everything written so far, from its start.
    pub fn replay(&mut self) -> io::Result<impl Read> {
        self.0.rewind()?;
        Ok(&mut self.0)
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).map_err(|cause| crate::Error::from(Error::Spool(cause)).into())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
