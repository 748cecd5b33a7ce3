//! The ways in which decrypted bytes may end, each weighed as a whole plaintext.

use cipherlab_ciphers::{Mode, Padding};
use sha2::{Digest, Sha256};

use super::score::{self, Excerpt};
use crate::modes::{is_chained, may_be_padded, steals_ciphertext};
use crate::recipe::complete::Recipe;

/// Near misses share nearly all their plaintext with the truth, so it takes more than evidence to
/// order them: one that is text throughout goes first, and then one that explains more of the file.
const TEXT_RANK: f64 = 24.0;
const TEXT_RANK_PER_BYTE: f64 = 1.5;

/// What a trial decrypted, padding and all.
#[derive(Clone)]
pub(in crate::recipe) struct Decrypted {
    pub(super) bytes: Vec<u8>,
    pub(super) seam: Option<usize>,
    /// The whole length, if `bytes` reaches the end.
    pub(super) len: Option<u64>,
    pub(super) has_echoes: bool,
}

/// A reason not to trust a plaintext, however well it reads.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::recipe) enum Doubt {
    Tag,
    CutShort,
    FirstBlock,
}

/// Decrypted bytes under one padding.
#[derive(Clone)]
pub(in crate::recipe) struct Reading {
    pub padding: Padding,
    pub pad_to: usize,
    /// Bits that speak for the key.
    pub evidence: f64,
    /// Orders the readings that have enough evidence.
    pub rank: f64,
    pub doubt: Option<Doubt>,
    /// Whether a mode that is nearly always padded shows no sign of having reached its end.
    pub lacks_ending: bool,
    /// Whether it starts as a known format does, and so has not lost its first block.
    pub starts_properly: bool,
    /// Whether the ciphertext is empty, so that every key gives the same.
    pub is_of_nothing: bool,
    pub description: &'static str,
    /// Equal for equal outputs.
    pub fingerprint: [u8; 32],
}

impl Decrypted {
    /// This start together with the last bytes of a plaintext of `len` bytes.
    pub(super) fn ending_in(&self, end: &[u8], len: u64) -> Self {
        Self {
            bytes: [&self.bytes, end].concat(),
            seam: Some(self.bytes.len()),
            len: Some(len),
            ..*self
        }
    }

    /// Its valid readings under the recipe's padding or, if that `is_open`, under every padding.
    pub(super) fn readings(&self, recipe: &Recipe, is_open: bool) -> Vec<Reading> {
        let paddings = match is_open && self.len.is_some() {
            true => usual_paddings(recipe),
            false => vec![(recipe.padding, recipe.pad_to, 0.0)],
        };
        let read = |(padding, pad_to, rarity)| {
            let mut reading = self.read(recipe, padding, pad_to)?;
            reading.rank -= rarity;
            // OpenSSL's header comes with padding, so there its absence means loss.
            let is_suspect =
                recipe.layout.is_openssl() || !matches!(padding, Padding::None | Padding::Zeros);
            reading.lacks_ending &= is_open;
            if reading.lacks_ending && (is_suspect || steals_ciphertext(recipe.mode)) {
                reading.doubt = Some(Doubt::CutShort);
            }
            Some(reading)
        };
        paddings.into_iter().filter_map(read).collect()
    }

    fn read(&self, recipe: &Recipe, padding: Padding, pad_to: usize) -> Option<Reading> {
        let content = match self.len {
            Some(len) if padding == Padding::None || len.is_multiple_of(pad_to as u64) => {
                padding.unpad(&self.bytes, pad_to).ok()?
            }
            Some(_) => return None,
            None => &self.bytes,
        };
        let padding_len = self.bytes.len() - content.len();
        let excerpt = Excerpt { bytes: content, seam: self.seam, has_echoes: self.has_echoes };
        let score = score::weigh(excerpt);
        let (padding_bits, shows_end) = match padding {
            Padding::None => (0.0, score.is_text && steals_ciphertext(recipe.mode)),
            Padding::Zeros => (8.0 * padding_len as f64, score.is_text && padding_len > 0),
            Padding::Iso10126 if padding_len > 0 => (8.0 - (pad_to as f64).log2(), score.is_text),
            _ => (8.0 * padding_len as f64, true),
        };
        let evidence = score.bits + padding_bits;
        let is_garbled = is_chained(recipe.mode)
            && !recipe.layout.is_openssl()
            && score::has_garbled_start(excerpt, recipe.block_len());
        let expects_ending = self.len.is_some()
            && (recipe.mode.needs_whole_blocks() || steals_ciphertext(recipe.mode));
        // Zeros stay in the output, because they may be the plaintext's own.
        let output = if padding == Padding::Zeros { &self.bytes } else { content };
        let output_len = self.len.map_or(0, |len| len - (self.bytes.len() - output.len()) as u64);
        Some(Reading {
            padding,
            pad_to,
            evidence,
            rank: evidence
                + if score.is_text {
                    TEXT_RANK + TEXT_RANK_PER_BYTE * content.len() as f64
                } else {
                    0.0
                },
            doubt: is_garbled.then_some(Doubt::FirstBlock),
            lacks_ending: expects_ending && !shows_end && !score.ends_properly,
            starts_properly: score.starts_properly,
            is_of_nothing: self.len == Some(0),
            description: score.description,
            fingerprint: Sha256::new_with_prefix(output_len.to_le_bytes())
                .chain_update(output)
                .finalize()
                .into(),
        })
    }
}

/// The paddings that programs use in the recipe's mode, each with its unit and its rarity in bits.
fn usual_paddings(recipe: &Recipe) -> Vec<(Padding, usize, f64)> {
    use Padding::*;
    let unit = recipe.pad_to;
    match recipe.mode {
        mode if mode.needs_whole_blocks() => {
            let rarities = [
                (Pkcs7, 0.0),
                (AnsiX923, 6.0),
                (Iso7816, 8.0),
                (Iso10126, 8.0),
                (None, 9.0),
                (Zeros, 10.0),
            ];
            rarities.map(|(padding, rarity)| (padding, unit, rarity)).into()
        }
        mode if may_be_padded(mode) => {
            let mut paddings = vec![(None, unit, 0.0), (Pkcs7, unit, 2.0), (AnsiX923, unit, 8.0)];
            paddings.extend((mode == Mode::Cfb8).then_some((Pkcs7, 1, 1.0)));
            paddings
        }
        _ => vec![(None, unit, 0.0)],
    }
}

impl Reading {
    /// What the plaintext looks like, and what speaks against it.
    pub fn remark(&self) -> String {
        let objection = match self.doubt {
            None => "",
            Some(Doubt::Tag) => ", but the tag does not match",
            Some(Doubt::CutShort) => {
                ", but it does not end as it should: the input may be cut short or damaged"
            }
            Some(Doubt::FirstBlock) => ", but the first block is garbled: give the right --iv",
        };
        format!("yields {}{objection}", self.description)
    }
}
