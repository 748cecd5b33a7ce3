//! A cipher family: one algorithm, with all its key sizes.

use std::fmt;

use super::{Cipher, Security};
use crate::block::BlockCipher;
use crate::engine::{Engine, Generic};
use crate::simd::Cpu;
use crate::{Mode, Result};

/// One algorithm with all its key sizes, such as AES.
pub struct Family {
    pub(crate) name: &'static str,
    pub(crate) title: &'static str,
    /// Other programs' names for it, in lower case, with the key length that a name implies.
    pub(crate) aliases: &'static [(&'static str, Option<usize>)],
    pub(crate) naming: Naming,
    pub(crate) key_lens: KeyLens,
    pub(crate) default_key_len: usize,
    /// The status with a key that is too long to search.
    pub(crate) security: Security,
    pub(crate) construction: Construction,
}

/// How a [`Cipher`] of the family is written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Naming {
    /// `aes-128`.
    WithKeyBits,
    /// `idea` or `cast-128`: the family's name alone.
    Plain,
}

#[derive(Clone, Copy)]
pub(crate) enum Construction {
    Block { len: usize, engine: fn(Cpu) -> Box<dyn Engine> },
    ChaCha20,
}

impl Construction {
    /// A block cipher that uses the generic modes.
    pub(crate) const fn block<C: BlockCipher>() -> Self {
        Self::Block { len: C::BLOCK_LEN, engine: Generic::<C>::boxed }
    }
}

impl Family {
    /// The name on the command line, such as `aes` or `rijndael-256`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The name in prose, such as `AES`.
    pub fn title(&self) -> &'static str {
        self.title
    }

    /// The block size in bytes, or `None` for a stream cipher.
    pub fn block_len(&self) -> Option<usize> {
        match self.construction {
            Construction::Block { len, .. } => Some(len),
            Construction::ChaCha20 => None,
        }
    }

    /// The key lengths that it takes.
    pub fn key_lens(&self) -> KeyLens {
        self.key_lens
    }

    /// The cipher that the family's bare name stands for.
    pub fn default_cipher(&'static self) -> Cipher {
        Cipher::with_default_key(self)
    }

    /// The cipher with a key of `key_len` bytes, or [`Error::KeyLength`](crate::Error::KeyLength).
    pub fn cipher(&'static self, key_len: usize) -> Result<Cipher> {
        self.default_cipher().with_key_len(key_len)
    }

    /// The modes that fit it.
    pub fn modes(&self) -> impl Iterator<Item = Mode> {
        Mode::ALL.iter().copied().filter(|mode| mode.fits(self.block_len()))
    }
}

impl PartialEq for Family {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Family {}

impl std::hash::Hash for Family {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl fmt::Debug for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// The key lengths of a family, in bytes. It displays in bits, as in `128, 192 or 256`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyLens {
    shortest: usize,
    longest: usize,
    step: usize,
}

impl KeyLens {
    pub(crate) const fn range(shortest: usize, longest: usize, step: usize) -> Self {
        Self { shortest, longest, step }
    }

    pub(crate) const fn only(len: usize) -> Self {
        Self::range(len, len, 1)
    }

    /// Every length, shortest first.
    pub fn iter(self) -> impl Iterator<Item = usize> {
        (self.shortest..=self.longest).step_by(self.step)
    }

    /// Whether `len` is one of them.
    pub fn contains(self, len: usize) -> bool {
        (self.shortest..=self.longest).contains(&len)
            && (len - self.shortest).is_multiple_of(self.step)
    }
}

impl fmt::Display for KeyLens {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shortest, longest, step) = (8 * self.shortest, 8 * self.longest, 8 * self.step);
        f.pad(&match self.iter().count() {
            1 => shortest.to_string(),
            2 => format!("{shortest} or {longest}"),
            3 => format!("{shortest}, {} or {longest}", shortest + step),
            _ => format!("{shortest} to {longest} in steps of {step}"),
        })
    }
}
