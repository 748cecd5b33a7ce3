//! Memory for messages, laid out in the same way for every provider.

use std::fs::File;
use std::io::Read;
use std::ops::{Deref, DerefMut, Range};

use cipherlab_ciphers::Direction;
use sha2::{Digest, Sha256};

use super::Subject;
use crate::protocol::{Input, Tags};
use crate::worker::providers::Engine;
use crate::worker::{Error, Result};

/// The most that one case may hold in memory, over all its threads, streams or calls.
const MAX_BYTES: u64 = 4 << 30;
const CACHE_LINE: usize = 64;

pub fn check_size(input: &Input, copies: usize) -> Result<()> {
    match input.bytes.saturating_mul(copies as u64) {
        0 => Err(Error::Unsupported("there is no input to time".into())),
        1..=MAX_BYTES => Ok(()),
        _ => Err(Error::Unsupported("needs over 4 GiB of memory; use the file workload".into())),
    }
}

/// Zeroed bytes that start on a cache line, since wide vectors are slower across two.
pub struct Aligned {
    storage: Vec<u8>,
    range: Range<usize>,
}

impl Aligned {
    pub fn new(len: usize) -> Self {
        let storage = vec![0_u8; len + CACHE_LINE];
        let start = storage.as_ptr().addr().wrapping_neg() % CACHE_LINE;
        Self { storage, range: start..start + len }
    }
}

impl Deref for Aligned {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.storage[self.range.clone()]
    }
}

impl DerefMut for Aligned {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.storage[self.range.clone()]
    }
}

/// A message that is processed in place again and again, with room for an AEAD's tag.
pub struct Buffer {
    pub bytes: Aligned,
    /// The tag that is valid now, then the one for the time after.
    tags: Option<Tags>,
    /// The end of the output: a tag is part of it only when encrypting.
    output_len: usize,
}

impl Buffer {
    /// The input, or with none, one block of zeros.
    pub fn load(subject: &Subject, input: Option<&Input>) -> Result<Self> {
        let operation = &subject.operation;
        let len = input.map_or(operation.block_len(), |input| input.bytes as usize);
        let filled_len = operation.filled_len(len);
        let mut bytes = Aligned::new(filled_len + operation.tag_len());
        if let Some(input) = input {
            File::open(&input.path)?.read_exact(&mut bytes[..len])?;
        }
        let output_len =
            if operation.direction == Direction::Encrypt { bytes.len() } else { filled_len };
        Ok(Self { bytes, tags: subject.tags.filter(|_| operation.mode.is_aead()), output_len })
    }

    /// Processes the buffer as one whole message.
    pub fn process(&mut self, engine: &mut dyn Engine, iv: &[u8]) -> Result<()> {
        let bytes = &mut *self.bytes;
        if let (Some(tags), Some(slot)) = (&mut self.tags, bytes.last_chunk_mut()) {
            *slot = tags[0];
            tags.swap(0, 1);
        }
        engine.message(iv, bytes)
    }

    pub fn hash_into(&self, output: &mut Sha256) {
        output.update(&self.bytes[..self.output_len]);
    }
}
