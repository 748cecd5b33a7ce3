//! An expanded key, and the public calls that use it. They check lengths; the modes do the work.

mod aead;
mod many;
mod stream;
mod threads;

use std::fmt;

pub use aead::AeadStream;
pub use many::Message;
pub use stream::{Stream, Tail};

use crate::block::MAX_BLOCK_LEN;
use crate::catalogue::Construction;
use crate::ciphers::chacha20::{ChaCha20, Keystream};
use crate::engine::Engine;
use crate::mac::ghash::HashKey;
use crate::modes::keystream::{self, Leftover, remainder};
use crate::modes::{cts, xts};
use crate::simd::Cpu;
use crate::{Backend, Cipher, Direction, Error, Kernel, Mode, Result};

/// A key, expanded for one cipher, mode and backend. It is wiped when dropped, and threads can share it.
///
/// **Hazard:** [`Self::encrypt`] does not authenticate, so anyone can change its output unnoticed.
/// Prefer [`Self::seal`]. Each [`Mode`] states its rule for IVs.
///
/// ```
/// use cipherlab_ciphers::{Key, Mode};
///
/// let key = Key::new("aes-128".parse()?, Mode::Ctr, &[1; 16])?;
/// let mut data = *b"any length will do";
/// key.encrypt(&[2; 16], &mut data)?;
/// key.decrypt(&[2; 16], &mut data)?;
/// assert_eq!(&data, b"any length will do");
/// # Ok::<(), cipherlab_ciphers::Error>(())
/// ```
pub struct Key {
    cipher: Cipher,
    mode: Mode,
    iv_len: usize,
    schedule: Schedule,
}

enum Schedule {
    Block(Box<dyn Engine>),
    Xts { data: Box<dyn Engine>, tweak: Box<dyn Engine> },
    Gcm { engine: Box<dyn Engine>, hash: Box<HashKey> },
    ChaCha20(Box<ChaCha20>),
}

/// A mode's state between blocks: at first the IV, in the leading bytes.
type Register = [u8; MAX_BLOCK_LEN];

impl Key {
    /// Expands `key` for the fastest backend. It must have [`Cipher::key_len_in`] bytes, and the
    /// mode must fit the cipher. Weak keys are accepted, because old data may use them.
    pub fn new(cipher: Cipher, mode: Mode, key: &[u8]) -> Result<Self> {
        Self::with_backend(cipher, mode, key, Backend::best())
    }

    /// As [`Self::new`], for a backend that this processor must have.
    pub fn with_backend(cipher: Cipher, mode: Mode, key: &[u8], backend: Backend) -> Result<Self> {
        let mut expanded = Self::unset(cipher, mode, backend)?;
        expanded.rekey(key)?;
        Ok(expanded)
    }

    pub(crate) fn unset(cipher: Cipher, mode: Mode, backend: Backend) -> Result<Self> {
        if !cipher.supports(mode) {
            return Err(Error::UnsupportedMode { cipher, mode });
        }
        let cpu = Cpu::new(backend).ok_or(Error::UnavailableBackend(backend))?;
        let schedule = match (cipher.family().construction, mode) {
            (Construction::ChaCha20, _) => Schedule::ChaCha20(Box::new(ChaCha20::new(cpu))),
            (Construction::Block { engine, .. }, Mode::Xts) => {
                Schedule::Xts { data: engine(cpu), tweak: engine(cpu) }
            }
            (Construction::Block { engine, .. }, Mode::Gcm) => {
                Schedule::Gcm { engine: engine(cpu), hash: Box::new(HashKey::new(cpu)) }
            }
            (Construction::Block { engine, .. }, _) => Schedule::Block(engine(cpu)),
        };
        Ok(Self { cipher, mode, iv_len: cipher.iv_len(mode), schedule })
    }

    /// Replaces the key with another of the same length, without allocating.
    pub fn rekey(&mut self, key: &[u8]) -> Result<()> {
        let (cipher, mode) = (self.cipher, self.mode);
        if key.len() != cipher.key_len_in(mode) {
            return Err(Error::KeyMismatch { cipher, mode: Some(mode), given: key.len() });
        }
        let bits = cipher.strength_bits();
        match &mut self.schedule {
            Schedule::Block(engine) => engine.set_key(key, bits),
            Schedule::Xts { data, tweak } => {
                let (data_key, tweak_key) = key.split_at(cipher.key_len());
                data.set_key(data_key, bits);
                tweak.set_key(tweak_key, bits);
            }
            Schedule::Gcm { engine, hash } => {
                engine.set_key(key, bits);
                hash.set_key(|zeros| engine.ecb(Direction::Encrypt, zeros));
            }
            Schedule::ChaCha20(chacha) => chacha.set_key(key),
        }
        Ok(())
    }

    /// The cipher that it is for.
    pub fn cipher(&self) -> Cipher {
        self.cipher
    }

    /// The mode that it is for.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// The code that does the bulk of the work in this direction.
    pub fn kernel(&self, direction: Direction) -> Kernel {
        match &self.schedule {
            Schedule::Block(engine) if !self.mode.is_parallel(direction) => engine.serial_kernel(),
            Schedule::Block(engine)
            | Schedule::Xts { data: engine, .. }
            | Schedule::Gcm { engine, .. } => engine.parallel_kernel(),
            Schedule::ChaCha20(chacha) => chacha.kernel(),
        }
    }

    /// Encrypts a whole message in place, in any mode but the AEADs. It adds no padding: ECB and CBC
    /// need whole blocks, and XTS and the stealing modes at least one. ECB's `iv` is empty.
    pub fn encrypt(&self, iv: &[u8], data: &mut [u8]) -> Result<()> {
        self.apply(Direction::Encrypt, iv, data)
    }

    /// The inverse of [`Self::encrypt`].
    pub fn decrypt(&self, iv: &[u8], data: &mut [u8]) -> Result<()> {
        self.apply(Direction::Decrypt, iv, data)
    }

    /// [`Self::encrypt`] or [`Self::decrypt`], as `direction` says.
    pub fn apply(&self, direction: Direction, iv: &[u8], data: &mut [u8]) -> Result<()> {
        let mut register = [0; MAX_BLOCK_LEN];
        self.check_message(iv, data.len())?;
        self.start(iv, &mut register);
        self.finish(self.mode, direction, &mut register, data);
        Ok(())
    }

    #[inline(always)]
    fn check_iv(&self, iv: &[u8]) -> Result<()> {
        if iv.len() == self.iv_len {
            Ok(())
        } else {
            Err(Error::IvLength { mode: self.mode, expected: self.iv_len, given: iv.len() })
        }
    }

    #[inline(always)]
    fn check_message(&self, iv: &[u8], len: usize) -> Result<()> {
        if self.mode.is_aead() {
            return Err(Error::WrongCall { call: "plain encryption", mode: self.mode });
        }
        self.check_iv(iv)?;
        match self.cipher.block_len() {
            Some(block_len) => check_len(self.mode, block_len, len),
            None => Keystream::from_iv(iv).check_room(len),
        }
    }

    #[inline(always)]
    fn start(&self, iv: &[u8], register: &mut Register) {
        // Fixed sizes spare a short message the call to `memcpy`.
        match iv.len() {
            0 => {}
            8 => register[..8].copy_from_slice(iv),
            16 => register[..16].copy_from_slice(iv),
            len => register[..len].copy_from_slice(iv),
        }
        if let Schedule::Xts { tweak, .. } = &self.schedule {
            tweak.ecb(Direction::Encrypt, &mut register[..16]);
        }
    }

    /// Processes `data` as the end of a message in `mode`.
    #[inline(always)]
    fn finish(&self, mode: Mode, direction: Direction, register: &mut Register, data: &mut [u8]) {
        let engine = match &self.schedule {
            Schedule::Block(engine) | Schedule::Gcm { engine, .. } => &**engine,
            Schedule::Xts { data: engine, .. } => {
                return xts::finish(&**engine, direction, &mut register.as_chunks_mut().0[0], data);
            }
            Schedule::ChaCha20(chacha) => return Keystream::from_iv(register).finish(chacha, data),
        };
        let register = &mut register[..self.iv_len];
        match mode {
            Mode::Ecb => engine.ecb(direction, data),
            Mode::Cbc => cts::cbc(engine, direction, register, data),
            _ if mode.is_cts() => cts::finish(engine, mode, direction, register, data),
            _ => keystream::apply(
                engine,
                (mode, direction),
                register,
                &mut { Leftover::EMPTY },
                data,
            ),
        }
    }
}

#[inline(always)]
fn check_len(mode: Mode, block_len: usize, len: usize) -> Result<()> {
    if mode.needs_whole_blocks() && remainder(len, block_len) != 0 {
        Err(Error::PartialBlock { block_len, extra: len % block_len })
    } else if (mode.is_cts() || mode == Mode::Xts) && len < block_len {
        Err(Error::TooShort { mode, block_len, given: len })
    } else {
        Ok(())
    }
}

/// Shows nothing of the key itself.
impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Key({} {})", self.cipher, self.mode)
    }
}
