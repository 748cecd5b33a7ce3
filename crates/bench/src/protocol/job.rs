//! What a worker can be asked to time.

use std::path::PathBuf;
use std::time::Duration;

use cipherlab_ciphers::{Backend, Cipher, Direction, Mode};

use super::{Algorithm, Scheme, Step};

/// One case for one provider. Each variant says what a single iteration is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Job {
    /// Each of `threads` threads processes its own copy of the input once, with its own key object.
    Memory { operation: Operation, input: Input, threads: usize },
    /// One key schedule and the first block. With `generate`, the library first draws a new key.
    KeySetup { operation: Operation, generate: bool },
    /// The input is read, processed and written to a new file in `folder`, `buffer` bytes at a time.
    File { operation: Operation, input: Input, folder: PathBuf, buffer: usize, sync: bool },
    /// `streams` copies of the input are encrypted as independent messages, each with its own IV.
    Streams { operation: Operation, input: Input, streams: usize },
    /// One `interval`, in which each of `calls` calls sends the input as one frame.
    Packets { operation: Operation, input: Input, interval: Duration, calls: usize },
    /// As `Memory` on one thread, while each of `rivals` runs flat out on a thread of its own.
    Together { operation: Operation, input: Input, rivals: Vec<(Cipher, Mode)> },
    /// A batch of files goes to a second process over loopback.
    Transfer(Transfer),
    /// One operation of a public-key algorithm.
    PublicKey { algorithm: Algorithm, step: Step },
}

impl Job {
    /// A good `buffer` for [`Job::File`]: large enough to hide system calls, small enough to cache.
    pub const FILE_BUFFER: usize = 128 << 10;

    pub fn workload(&self) -> &'static str {
        match self {
            Self::Memory { .. } => "memory",
            Self::KeySetup { .. } => "key-setup",
            Self::File { .. } => "file",
            Self::Streams { .. } => "streams",
            Self::Packets { .. } => "packets",
            Self::Together { .. } => "together",
            Self::Transfer(_) => "transfer",
            Self::PublicKey { .. } => "public-key",
        }
    }

    pub fn operation(&self) -> Option<&Operation> {
        match self {
            Self::Memory { operation, .. }
            | Self::KeySetup { operation, .. }
            | Self::File { operation, .. }
            | Self::Streams { operation, .. }
            | Self::Packets { operation, .. }
            | Self::Together { operation, .. } => Some(operation),
            Self::Transfer(transfer) => transfer.operation.as_ref(),
            Self::PublicKey { .. } => None,
        }
    }

    pub fn input(&self) -> Option<&Input> {
        match self {
            Self::Memory { input, .. }
            | Self::File { input, .. }
            | Self::Streams { input, .. }
            | Self::Packets { input, .. }
            | Self::Together { input, .. }
            | Self::Transfer(Transfer { input, .. }) => Some(input),
            Self::KeySetup { .. } | Self::PublicKey { .. } => None,
        }
    }

    /// The input bytes that one iteration gets through, over all its threads, streams or files.
    pub fn bytes_per_iteration(&self) -> u64 {
        let copies = match self {
            Self::Memory { threads: copies, .. }
            | Self::Streams { streams: copies, .. }
            | Self::Packets { calls: copies, .. }
            | Self::Transfer(Transfer { files: copies, .. }) => *copies as u64,
            _ => 1,
        };
        self.input().map_or(0, |input| input.bytes.saturating_mul(copies))
    }
}

/// A keyed cipher in one mode and direction.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Operation {
    pub cipher: Cipher,
    pub mode: Mode,
    pub direction: Direction,
    /// For the `cipherlab` provider only; `None` is the best that the CPU has.
    pub backend: Option<Backend>,
    pub key: Vec<u8>,
    pub iv: Vec<u8>,
}

impl Operation {
    /// Draws the key and IV from `seed`, so that every provider is given the same ones.
    pub fn new(cipher: Cipher, mode: Mode, direction: Direction, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut draw = |len| (0..len).map(|_| random.u8(..)).collect::<Vec<u8>>();
        let (key, mut iv) = (draw(cipher.key_len_in(mode)), draw(cipher.iv_len(mode)));
        if mode == Mode::Stream && iv.len() == 16 {
            // ChaCha20's IV opens with a block counter, and libraries disagree on its overflow.
            iv[..4].fill(0);
        }
        Self { cipher, mode, direction, backend: None, key, iv }
    }

    pub fn on(self, backend: Option<Backend>) -> Self {
        Self { backend, ..self }
    }

    /// The cipher's block, or 16 bytes of a stream cipher's key stream.
    pub fn block_len(&self) -> usize {
        self.cipher.block_len().unwrap_or(16)
    }

    /// Whether the mode must see all of a message at once, so that it cannot continue a stream.
    pub fn needs_whole_message(&self) -> bool {
        matches!(self.mode, Mode::Xts | Mode::CbcCs1 | Mode::CbcCs2 | Mode::CbcCs3)
    }

    /// The length to which `len` bytes are filled with zeros to suit the mode.
    pub fn filled_len(&self, len: usize) -> usize {
        match self.mode {
            Mode::Ecb | Mode::Cbc => len.next_multiple_of(self.block_len()),
            _ if self.needs_whole_message() => len.max(self.block_len()),
            _ => len,
        }
    }

    /// The size of a file's pieces: `buffer` rounded down to whole blocks, and at least one.
    pub fn piece_len(&self, buffer: usize) -> usize {
        // Nettle and Botan can continue these modes only after a whole batch of key stream.
        let is_batched = self.mode.is_aead() || self.mode == Mode::Stream;
        let unit = if is_batched { 256 } else { self.block_len() };
        (buffer / unit).max(1) * unit
    }

    /// The room that a message needs after its data.
    pub fn tag_len(&self) -> usize {
        if self.mode.is_aead() { 16 } else { 0 }
    }

    /// The IV of the `index`-th of several messages: `index` is XORed into the last four bytes.
    pub fn iv_of(&self, index: u32) -> Vec<u8> {
        let mut iv = self.iv.clone();
        iv.iter_mut().rev().zip(index.to_le_bytes()).for_each(|(byte, mask)| *byte ^= mask);
        iv
    }
}

/// The first `bytes` bytes of a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Input {
    pub path: PathBuf,
    pub bytes: u64,
}

/// What lets a worker time an AEAD's decryption in place, with a valid tag on every call.
///
/// Both AEADs XOR a key stream into the data, so decrypting a buffer twice restores it. The first
/// tag authenticates the input as a ciphertext, and the second the result of decrypting it.
pub type Tags = [[u8; 16]; 2];

/// Both ends of a transfer over loopback.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Transfer {
    /// The sender's cipher; `None` is the baseline with no encryption.
    pub operation: Option<Operation>,
    pub scheme: Scheme,
    /// The content of every file.
    pub input: Input,
    /// How many files travel at once.
    pub files: usize,
    /// Where the receiver stores them.
    pub folder: PathBuf,
}
