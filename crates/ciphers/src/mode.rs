//! The modes of operation and the two directions, as values. `modes/` implements them.

use crate::names::named;

/// A mode of operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// Each block alone. Equal blocks stay equal, so it hides no patterns.
    Ecb,
    /// Cipher block chaining. The IV must be unpredictable.
    Cbc,
    /// CBC with ciphertext stealing, which never swaps the last two blocks.
    CbcCs1,
    /// CBC with ciphertext stealing, which swaps the last two blocks when the last is partial.
    CbcCs2,
    /// CBC with ciphertext stealing, which always swaps the last two blocks. Also called `cts`.
    CbcCs3,
    /// Cipher feedback, a whole block at a time. The IV must be unpredictable.
    Cfb,
    /// Cipher feedback, a byte at a time. The IV must be unpredictable.
    Cfb8,
    /// Output feedback. An IV must never repeat.
    Ofb,
    /// A big-endian counter over the whole block. No counter value may repeat.
    Ctr,
    /// IEEE 1619's mode for disks, for 128-bit blocks. The IV is the tweak. The standard wants
    /// two different keys and messages of 16 MiB at most, and neither is checked here.
    Xts,
    /// Galois/Counter Mode, an AEAD for 128-bit blocks. A nonce must never repeat.
    Gcm,
    /// Bare ChaCha20. The IV is a 32-bit little-endian block counter, then the 96-bit nonce.
    Stream,
    /// ChaCha20-Poly1305, an AEAD. A nonce must never repeat.
    Poly1305,
}

impl Mode {
    /// Every mode.
    pub const ALL: &[Self] = &[
        Self::Ecb,
        Self::Cbc,
        Self::CbcCs1,
        Self::CbcCs2,
        Self::CbcCs3,
        Self::Cfb,
        Self::Cfb8,
        Self::Ofb,
        Self::Ctr,
        Self::Xts,
        Self::Gcm,
        Self::Stream,
        Self::Poly1305,
    ];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ecb => "ecb",
            Self::Cbc => "cbc",
            Self::CbcCs1 => "cbc-cs1",
            Self::CbcCs2 => "cbc-cs2",
            Self::CbcCs3 => "cbc-cs3",
            Self::Cfb => "cfb",
            Self::Cfb8 => "cfb8",
            Self::Ofb => "ofb",
            Self::Ctr => "ctr",
            Self::Xts => "xts",
            Self::Gcm => "gcm",
            Self::Stream => "stream",
            Self::Poly1305 => "poly1305",
        }
    }

    /// Whether it authenticates, and so goes through [`Key::seal`](crate::Key::seal).
    pub fn is_aead(self) -> bool {
        matches!(self, Self::Gcm | Self::Poly1305)
    }

    /// Whether many blocks of one message can be worked on at once.
    pub fn is_parallel(self, direction: Direction) -> bool {
        match self {
            Self::Ecb | Self::Ctr | Self::Xts | Self::Gcm | Self::Stream | Self::Poly1305 => true,
            Self::Ofb => false,
            _ => direction == Direction::Decrypt,
        }
    }

    /// Whether a message must be padded to a multiple of the block.
    pub fn needs_whole_blocks(self) -> bool {
        matches!(self, Self::Ecb | Self::Cbc)
    }

    /// Whether it is one of the three CBC modes that steal ciphertext.
    pub(crate) fn is_cts(self) -> bool {
        matches!(self, Self::CbcCs1 | Self::CbcCs2 | Self::CbcCs3)
    }

    /// Whether it works with blocks of this size; `None` is a stream cipher.
    pub(crate) fn fits(self, block_len: Option<usize>) -> bool {
        match self {
            Self::Stream | Self::Poly1305 => block_len.is_none(),
            Self::Xts | Self::Gcm => block_len == Some(16),
            _ => block_len.is_some(),
        }
    }
}

named!(
    Mode,
    "mode",
    &[("cts", Self::CbcCs3), ("sic", Self::Ctr), ("ncfb", Self::Cfb), ("nofb", Self::Ofb)]
);

/// Which way the data goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Direction {
    /// From plaintext to ciphertext.
    Encrypt,
    /// From ciphertext to plaintext.
    Decrypt,
}

impl Direction {
    /// Both directions.
    pub const ALL: &[Self] = &[Self::Encrypt, Self::Decrypt];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Encrypt => "encrypt",
            Self::Decrypt => "decrypt",
        }
    }
}

named!(Direction, "direction", &[("enc", Self::Encrypt), ("dec", Self::Decrypt)]);
