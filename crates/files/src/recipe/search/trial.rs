//! Decrypting just enough of a sample to judge one key, IV and layout.

use cipherlab_ciphers::{AeadStream, Direction, Key, Mode, Padding};

use super::candidate::Candidate;
use super::reading::{Decrypted, Doubt};
use super::score::{self, GLANCE_LEN};
use crate::modes::{is_chained, steals_ciphertext};
use crate::recipe::carrying::Carrying;
use crate::recipe::complete::{Keying, Recipe};
use crate::recipe::layout::Slot;
use crate::recipe::sample::Sample;

/// Where the start of the excerpt ends. It is an offset in the file, so that layouts with longer
/// headers get less plaintext out of it, as they do out of the file.
const HEAD_END: usize = 2048;
/// How much of the end goes into the excerpt: at least the longest padding.
pub(in crate::recipe) const END_LEN: usize = 320;
/// A ciphertext up to this long is decrypted whole.
const SHORT_LEN: usize = 4096;

/// A recipe whose layout fits the sample, with its key expanded.
pub(in crate::recipe) struct Trial<'a> {
    pub sample: &'a Sample,
    pub recipe: &'a Recipe,
    pub keying: &'a Keying,
    pub key: &'a Key,
}

impl Trial<'_> {
    /// A cheap test that lets few wrong keys through. A tag is checked for up to `tag_reach` bytes.
    pub(super) fn is_promising(&self, tag_reach: usize) -> bool {
        self.start(GLANCE_LEN).is_some_and(|start| score::is_promising(&start))
            || (self.recipe.mode.needs_whole_blocks() && self.ends_in_padding())
            || (self.body().len() <= tag_reach && self.is_authentic() == Some(true))
    }

    /// Every reading under the recipe's padding or, if that `is_open`, under any.
    pub fn candidates(&self, is_open: bool) -> Vec<Candidate> {
        let Some(decrypted) = self.decrypt() else { return Vec::new() };
        let is_authentic = self.is_authentic();
        let is_cut = self.recipe.mode.needs_whole_blocks()
            && self.extra_bytes().is_some_and(|extra| extra > 0);
        let tag_bits = 8.0 * self.recipe.layout.len_of(Slot::Tag).unwrap_or(0) as f64;
        let readings = decrypted.readings(self.recipe, is_open).into_iter();
        let candidates = readings.map(|mut reading| {
            match is_authentic {
                Some(true) => {
                    (reading.evidence, reading.rank) =
                        (reading.evidence + tag_bits, reading.rank + tag_bits)
                }
                Some(false) => reading.doubt = Some(Doubt::Tag),
                None if is_cut => reading.doubt = Some(Doubt::CutShort),
                None => {}
            }
            let unfinished = (is_open && decrypted.len.is_none()).then(|| decrypted.clone());
            Candidate::new(self.recipe.clone(), self.keying.clone(), reading, unfinished)
        });
        candidates.collect()
    }

    /// The bytes after the last whole block, if the length is known.
    pub fn extra_bytes(&self) -> Option<usize> {
        self.sample
            .body_len(&self.recipe.layout)
            .map(|len| (len % self.recipe.block_len() as u64) as usize)
    }

    /// As much of the ciphertext as the sample's head holds.
    fn body(&self) -> &[u8] {
        let (head, layout) = (&self.sample.head, &self.recipe.layout);
        &head[layout.header_len()..head.len() - layout.trailer_len()]
    }

    fn decrypt(&self) -> Option<Decrypted> {
        let has_echoes = self.sample.has_echoes;
        let len = self.sample.body_len(&self.recipe.layout);
        if self.body().len() <= SHORT_LEN {
            let bytes = self.start(SHORT_LEN)?;
            return Some(Decrypted {
                len: len.filter(|&len| len == bytes.len() as u64),
                bytes,
                seam: None,
                has_echoes,
            });
        }
        let bytes = self.start(HEAD_END - self.recipe.layout.header_len())?;
        let start = Decrypted { seam: Some(bytes.len()), bytes, len: None, has_echoes };
        Some(match (self.end(END_LEN), len) {
            (Some(end), Some(len)) => start.ending_in(&end, len),
            _ => start,
        })
    }

    /// About the first `len` bytes of plaintext.
    fn start(&self, len: usize) -> Option<Vec<u8>> {
        let (body, mode, block_len) = (self.body(), self.recipe.mode, self.recipe.block_len());
        let whole_blocks = |len: usize| len - len % block_len;
        // Stealing garbles the last two blocks of a ciphertext that is cut, so take two more.
        let spare = if steals_ciphertext(mode) { 2 * block_len } else { 0 };
        let (taken, kept) = match body.len() {
            all if all > len + spare => (whole_blocks(len) + spare, whole_blocks(len)),
            all if mode.needs_whole_blocks() => (whole_blocks(all), all),
            all => (all, all),
        };
        let mut bytes = body[..taken].to_vec();
        if mode.is_aead() {
            self.authenticator(&mut bytes)?;
        } else if mode == Mode::Stream {
            Carrying::new(self.key, &self.keying.iv).ok()?.update(&mut bytes).ok()?;
        } else {
            self.key.decrypt(&self.keying.iv, &mut bytes).ok()?;
        }
        bytes.truncate(kept);
        Some(bytes)
    }

    /// At least the last `len` bytes of a plaintext that is longer by a block or more.
    fn end(&self, len: usize) -> Option<Vec<u8>> {
        let (mode, block_len, extra) =
            (self.recipe.mode, self.recipe.block_len(), self.extra_bytes()?);
        let len = len.next_multiple_of(block_len) + extra;
        let resumes_anywhere = mode == Mode::Ecb || is_chained(mode);
        if !resumes_anywhere {
            let mut all = self.sample.is_whole().then(|| self.start(self.body().len()))??;
            return Some(all.split_off(all.len() - len));
        }
        let tail = self.sample.tail.as_deref()?;
        let tail = &tail[..tail.len() - self.recipe.layout.trailer_len()];
        let (before, last) = tail.split_at(tail.len().checked_sub(len)?);
        let iv = &before[before.len().checked_sub(self.keying.iv.len())?..];
        let mut bytes = last.to_vec();
        self.key.decrypt(iv, &mut bytes).ok().map(|()| bytes)
    }

    fn ends_in_padding(&self) -> bool {
        let block_len = self.recipe.block_len();
        let last =
            if self.body().len() > block_len { self.end(block_len) } else { self.start(block_len) };
        last.is_some_and(|last| Padding::Pkcs7.unpad(&last, block_len).is_ok())
    }

    /// Whether the tag matches, if there is one and the sample is the whole input.
    fn is_authentic(&self) -> Option<bool> {
        let tag = self
            .recipe
            .layout
            .read(Slot::Tag, self.sample.ends())
            .filter(|_| self.sample.is_whole())?;
        Some(self.authenticator(&mut self.body().to_vec())?.verify_truncated(tag).is_ok())
    }

    fn authenticator(&self, bytes: &mut [u8]) -> Option<AeadStream<&Key>> {
        let mut stream =
            AeadStream::new(self.key, Direction::Decrypt, &self.keying.iv, &[]).ok()?;
        stream.update(bytes).ok().map(|()| stream)
    }
}
