//! Authenticated encryption, of a whole message or in pieces.

use std::borrow::Borrow;

use subtle::ConstantTimeEq;

use super::{Key, Schedule};
use crate::modes::chacha20_poly1305::{self, ChaCha20Poly1305};
use crate::modes::gcm::{self, Gcm};
use crate::{Direction, Error, Mode, Result};

const TAG_LEN: usize = 16;

/// The shortest GCM tag that NIST allows.
const MIN_GCM_TAG_LEN: usize = 4;

impl Key {
    /// Encrypts `data` in place, and returns the tag over it and the associated data `aad`.
    ///
    /// A nonce has 12 bytes (GCM takes any length but none), and must never repeat with one key.
    pub fn seal(&self, nonce: &[u8], aad: &[u8], data: &mut [u8]) -> Result<[u8; 16]> {
        self.aead(Direction::Encrypt, nonce, aad, data)
    }

    /// Checks `tag`, which has 16 bytes, and decrypts `data` in place. After
    /// [`Error::TagMismatch`], `data` is all zeros.
    pub fn open(&self, nonce: &[u8], aad: &[u8], data: &mut [u8], tag: &[u8]) -> Result<()> {
        self.check_tag_len(tag, TAG_LEN)?;
        self.open_truncated(nonce, aad, data, tag)
    }

    /// As [`Self::open`], but GCM also takes only the first 4 or more bytes of a tag.
    ///
    /// **Hazard:** a short tag is that much easier to forge. Its length must come from your
    /// protocol, never from the message.
    pub fn open_truncated(
        &self,
        nonce: &[u8],
        aad: &[u8],
        data: &mut [u8],
        tag: &[u8],
    ) -> Result<()> {
        self.check_tag_len(tag, MIN_GCM_TAG_LEN)?;
        let expected = self.aead(Direction::Decrypt, nonce, aad, data)?;
        compare(&expected, tag).inspect_err(|_| data.fill(0))
    }

    #[inline(always)]
    fn aead(
        &self,
        direction: Direction,
        nonce: &[u8],
        aad: &[u8],
        data: &mut [u8],
    ) -> Result<[u8; 16]> {
        self.check_aead(nonce, data.len() as u64)?;
        match &self.schedule {
            Schedule::Gcm { engine, hash } => {
                let mut message = Gcm::start(&**engine, hash, nonce, aad);
                message.update(&**engine, hash, direction, data);
                Ok(message.tag(hash, aad.len() as u64, data.len() as u64))
            }
            Schedule::ChaCha20(chacha) => {
                Ok(chacha20_poly1305::whole(chacha, direction, nonce, aad, data))
            }
            _ => Err(self.not_an_aead()),
        }
    }

    fn not_an_aead(&self) -> Error {
        Error::WrongCall { call: "authenticated encryption", mode: self.mode }
    }

    #[inline(always)]
    fn check_aead(&self, nonce: &[u8], message_len: u64) -> Result<()> {
        match self.mode {
            Mode::Gcm if !nonce.is_empty() => {}
            Mode::Gcm | Mode::Poly1305 => self.check_iv(nonce)?,
            _ => return Err(self.not_an_aead()),
        }
        self.check_aead_len(message_len)
    }

    #[inline(always)]
    fn check_aead_len(&self, message_len: u64) -> Result<()> {
        let limit = match self.mode {
            Mode::Gcm => gcm::MAX_MESSAGE_LEN,
            _ => chacha20_poly1305::MAX_MESSAGE_LEN,
        };
        if message_len <= limit { Ok(()) } else { Err(Error::TooLong(self.mode)) }
    }

    #[inline(always)]
    fn check_tag_len(&self, tag: &[u8], shortest_in_gcm: usize) -> Result<()> {
        match (self.mode, tag.len()) {
            (Mode::Gcm, len) if (shortest_in_gcm..=TAG_LEN).contains(&len) => Ok(()),
            (Mode::Poly1305, TAG_LEN) => Ok(()),
            (mode, given) if mode.is_aead() => Err(Error::TagLength { mode, given }),
            _ => Err(self.not_an_aead()),
        }
    }
}

#[inline(always)]
fn compare(expected: &[u8; 16], tag: &[u8]) -> Result<()> {
    let matches = match tag.try_into() {
        Ok(whole) => u128::from_ne_bytes(*expected).ct_eq(&u128::from_ne_bytes(whole)),
        Err(_) => expected[..tag.len()].ct_eq(tag),
    };
    if matches.into() { Ok(()) } else { Err(Error::TagMismatch) }
}

/// One authenticated message, in pieces of any size. `K` is a [`Key`] or a reference to one.
///
/// **Hazard:** decrypted pieces may be forged. Do not act on them until [`Self::verify`] succeeds.
///
/// ```
/// use cipherlab_ciphers::{AeadStream, Direction, Key, Mode};
///
/// let key = Key::new("chacha20".parse()?, Mode::Poly1305, &[1; 32])?;
/// let mut data = *b"in two pieces";
/// let mut stream = AeadStream::new(&key, Direction::Encrypt, &[2; 12], b"")?;
/// for piece in data.chunks_mut(7) {
///     stream.update(piece)?;
/// }
/// key.open(&[2; 12], b"", &mut data, &stream.tag())?;
/// # Ok::<(), cipherlab_ciphers::Error>(())
/// ```
pub struct AeadStream<K: Borrow<Key>> {
    key: K,
    direction: Direction,
    state: State,
    aad_len: u64,
    message_len: u64,
}

enum State {
    Gcm(Gcm),
    ChaCha20(ChaCha20Poly1305),
}

impl<K: Borrow<Key>> AeadStream<K> {
    /// Starts a message, under the rules of [`Key::seal`].
    pub fn new(key: K, direction: Direction, nonce: &[u8], aad: &[u8]) -> Result<Self> {
        let state = State::start(key.borrow(), nonce, aad)?;
        Ok(Self { key, direction, state, aad_len: aad.len() as u64, message_len: 0 })
    }

    /// Encrypts or decrypts the next piece in place.
    pub fn update(&mut self, piece: &mut [u8]) -> Result<()> {
        let message_len = self.message_len.saturating_add(piece.len() as u64);
        self.key.borrow().check_aead_len(message_len)?;
        self.message_len = message_len;
        self.state.update(self.key.borrow(), self.direction, piece);
        Ok(())
    }

    /// Ends the message and returns its tag. To check a tag call [`Self::verify`], because `==`
    /// shows by its timing how much of a forgery is right.
    pub fn tag(mut self) -> [u8; 16] {
        self.state.tag(self.key.borrow(), self.aad_len, self.message_len)
    }

    /// Ends the message and checks its tag in constant time, as [`Key::open`] does.
    pub fn verify(self, tag: &[u8]) -> Result<()> {
        self.key.borrow().check_tag_len(tag, TAG_LEN)?;
        compare(&self.tag(), tag)
    }

    /// As [`Self::verify`], with the short tags and the hazard of [`Key::open_truncated`].
    pub fn verify_truncated(self, tag: &[u8]) -> Result<()> {
        self.key.borrow().check_tag_len(tag, MIN_GCM_TAG_LEN)?;
        compare(&self.tag(), tag)
    }
}

/// Not generic, so that it is compiled here, with this crate's optimisation.
impl State {
    fn start(key: &Key, nonce: &[u8], aad: &[u8]) -> Result<Self> {
        key.check_aead(nonce, 0)?;
        match &key.schedule {
            Schedule::Gcm { engine, hash } => {
                Ok(Self::Gcm(Gcm::start(&**engine, hash, nonce, aad)))
            }
            Schedule::ChaCha20(chacha) => {
                Ok(Self::ChaCha20(ChaCha20Poly1305::start(chacha, nonce, aad)))
            }
            _ => Err(key.not_an_aead()),
        }
    }

    fn update(&mut self, key: &Key, direction: Direction, piece: &mut [u8]) {
        match (self, &key.schedule) {
            (Self::Gcm(gcm), Schedule::Gcm { engine, hash }) => {
                gcm.update(&**engine, hash, direction, piece)
            }
            (Self::ChaCha20(state), Schedule::ChaCha20(chacha)) => {
                state.update(chacha, direction, piece)
            }
            _ => unreachable!("the state was made from this key"),
        }
    }

    fn tag(&mut self, key: &Key, aad_len: u64, message_len: u64) -> [u8; 16] {
        match (self, &key.schedule) {
            (Self::Gcm(gcm), Schedule::Gcm { hash, .. }) => gcm.tag(hash, aad_len, message_len),
            (Self::ChaCha20(state), _) => state.tag(aad_len, message_len),
            _ => unreachable!("the state was made from this key"),
        }
    }
}
