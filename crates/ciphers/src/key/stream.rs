//! A message in pieces of any size, in the modes that do not authenticate.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;

use super::{Key, Register, Schedule, check_len};
use crate::block::MAX_BLOCK_LEN;
use crate::ciphers::chacha20::Keystream;
use crate::modes::keystream::{self, Leftover, remainder};
use crate::{Direction, Error, Mode, Result};

/// One message in pieces of any size, in any mode but XTS and the AEADs. `K` is a [`Key`] or a
/// reference to one. The hazards of [`Key::encrypt`] apply.
///
/// ECB and CBC hold back the start of an unfinished block, and the stealing modes the last two
/// blocks. The other modes return every piece whole and in place. To pad, pass a
/// [`Filler`](crate::Filler) as the last piece.
///
/// ```
/// use cipherlab_ciphers::{Direction, Key, Mode, Stream};
///
/// let key = Key::new("aes-128".parse()?, Mode::CbcCs3, &[1; 16])?;
/// let mut stream = Stream::new(&key, Direction::Encrypt, &[2; 16])?;
/// let mut output = Vec::new();
/// for piece in [3; 100].chunks_mut(30) {
///     output.extend(stream.update(piece)?.concat());
/// }
/// output.extend_from_slice(&stream.finish()?);
///
/// key.decrypt(&[2; 16], &mut output)?;
/// assert_eq!(output, [3; 100]);
/// # Ok::<(), cipherlab_ciphers::Error>(())
/// ```
pub struct Stream<K: Borrow<Key>> {
    key: K,
    state: State,
}

/// The last output of a [`Stream`]: two blocks at most.
#[derive(Clone, Copy)]
pub struct Tail {
    bytes: [u8; 2 * MAX_BLOCK_LEN],
    len: usize,
}

impl Deref for Tail {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

/// Shows nothing of the text.
impl fmt::Debug for Tail {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tail({} bytes)", self.len)
    }
}

impl Tail {
    const EMPTY: Self = Self { bytes: [0; 2 * MAX_BLOCK_LEN], len: 0 };

    fn push(&mut self, bytes: &[u8]) {
        self.bytes[self.len..][..bytes.len()].copy_from_slice(bytes);
        self.len += bytes.len();
    }

    /// Removes and returns up to `len` bytes from the front.
    fn take(&mut self, len: usize) -> Self {
        let front = Self { len: len.min(self.len), ..*self };
        self.bytes.copy_within(front.len..self.len, 0);
        self.len -= front.len;
        front
    }

    fn as_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[..self.len]
    }
}

impl<K: Borrow<Key>> Stream<K> {
    /// Starts a message.
    pub fn new(key: K, direction: Direction, iv: &[u8]) -> Result<Self> {
        Ok(Self { state: State::start(key.borrow(), direction, iv)?, key })
    }

    /// Takes the next piece, and returns the output that is now ready, in order: blocks that began
    /// in earlier pieces, then a part of `piece` itself.
    pub fn update<'a>(&'a mut self, piece: &'a mut [u8]) -> Result<[&'a [u8]; 2]> {
        self.state.update(self.key.borrow(), piece)
    }

    /// Ends the message and returns what was held back. It fails if the length does not suit the mode.
    pub fn finish(self) -> Result<Tail> {
        self.state.finish(self.key.borrow())
    }
}

/// Not generic, so that it is compiled here, with this crate's optimisation.
struct State {
    direction: Direction,
    register: Register,
    position: Position,
}

enum Position {
    Blocks { held: Tail, released: Tail },
    Bytes(Leftover<MAX_BLOCK_LEN>),
    ChaCha20(Keystream),
}

impl State {
    fn start(key: &Key, direction: Direction, iv: &[u8]) -> Result<Self> {
        let mode = key.mode;
        if mode.is_aead() || mode == Mode::Xts {
            return Err(Error::WrongCall { call: "a Stream", mode });
        }
        key.check_iv(iv)?;
        let mut register = [0; MAX_BLOCK_LEN];
        key.start(iv, &mut register);
        let position = if mode == Mode::Stream {
            Position::ChaCha20(Keystream::from_iv(iv))
        } else if mode.needs_whole_blocks() || mode.is_cts() {
            Position::Blocks { held: Tail::EMPTY, released: Tail::EMPTY }
        } else {
            Position::Bytes(Leftover::EMPTY)
        };
        Ok(Self { direction, register, position })
    }

    fn update<'a>(&'a mut self, key: &Key, piece: &'a mut [u8]) -> Result<[&'a [u8]; 2]> {
        let Self { direction, register, position } = self;
        match (position, &key.schedule) {
            (Position::ChaCha20(keystream), Schedule::ChaCha20(chacha)) => {
                keystream.check_room(piece.len())?;
                keystream.apply(chacha, piece);
                Ok([&[], piece])
            }
            (Position::Bytes(leftover), Schedule::Block(engine)) => {
                keystream::apply(
                    &**engine,
                    (key.mode, *direction),
                    &mut register[..key.iv_len],
                    leftover,
                    piece,
                );
                Ok([&[], piece])
            }
            // Whole blocks with nothing held are the usual case, and skip the bookkeeping.
            (Position::Blocks { held, .. }, Schedule::Block(engine))
                if held.len == 0
                    && !key.mode.is_cts()
                    && remainder(piece.len(), engine.block_len()) == 0 =>
            {
                key.finish(key.mode, *direction, register, piece);
                Ok([&[], piece])
            }
            (Position::Blocks { held, released }, Schedule::Block(engine)) => {
                let body = release(key.mode, engine.block_len(), held, released, piece);
                let mode = if key.mode.is_cts() { Mode::Cbc } else { key.mode };
                key.finish(mode, *direction, register, released.as_mut());
                key.finish(mode, *direction, register, body);
                Ok([released, body])
            }
            _ => unreachable!("the state was made from this key"),
        }
    }

    fn finish(mut self, key: &Key) -> Result<Tail> {
        let (Position::Blocks { mut held, .. }, Some(block_len)) =
            (self.position, key.cipher.block_len())
        else {
            return Ok(Tail::EMPTY);
        };
        check_len(key.mode, block_len, held.len)?;
        key.finish(key.mode, self.direction, &mut self.register, held.as_mut());
        Ok(held)
    }
}

/// Divides `held` and `piece` into whole blocks that can go now, and a rest that is held again.
/// The blocks that begin in `held` go to `released`, and those within `piece` are returned.
fn release<'a>(
    mode: Mode,
    block_len: usize,
    held: &mut Tail,
    released: &mut Tail,
    piece: &'a mut [u8],
) -> &'a mut [u8] {
    let must_keep = if mode.is_cts() { block_len + 1 } else { 0 };
    let ready = (held.len + piece.len()).saturating_sub(must_keep) / block_len * block_len;

    *released = held.take(ready);
    let (completion, rest) =
        piece.split_at_mut(released.len.next_multiple_of(block_len) - released.len);
    released.push(completion);
    let (body, kept) = rest.split_at_mut(ready - released.len);
    held.push(kept);
    body
}
