//! What a file that is not sealed shows without its password.

use super::layout::SALTED;
use super::sample::Sample;
use super::search::is_utf8_text;
use super::signatures::Signature;
use super::{Armor, Error};
use crate::{Result, Source};

/// Fewer bytes than this may be text by chance.
const LEAST_TEXT_LEN: usize = 16;
const BLOCK_LENS: [u64; 3] = [8, 16, 32];

#[derive(Debug, Clone, PartialEq)]
pub struct Survey {
    pub armor: Armor,
    /// The length without the armor, unless a long input is armored or piped.
    pub len: Option<u64>,
    /// What it is, if it is plainly no recipe's ciphertext.
    pub other_format: Option<&'static str>,
    /// The 8 bytes after `Salted__`, if it starts so.
    pub openssl_salt: Option<Vec<u8>>,
    /// The common block sizes that its ciphertext is a multiple of.
    pub block_lens: Vec<u64>,
    pub has_repeated_blocks: bool,
}

impl Survey {
    /// Looks at the ends of `source`, and consumes nothing.
    pub fn of(source: &mut Source) -> Result<Self> {
        let sample = Sample::take(source, None)?.swap_remove(0);
        let salt_end = SALTED.len() + 8;
        let openssl_salt =
            sample.head.get(SALTED.len()..salt_end).filter(|_| sample.is_openssl()).map(Vec::from);
        let body_len =
            sample.len.map(|len| if openssl_salt.is_some() { len - salt_end as u64 } else { len });
        let fits =
            |block_len: &u64| body_len.is_some_and(|len| len > 0 && len.is_multiple_of(*block_len));
        Ok(Self {
            armor: sample.armor,
            len: sample.len,
            other_format: other_format(&sample),
            openssl_salt,
            block_lens: BLOCK_LENS.into_iter().filter(fits).collect(),
            has_repeated_blocks: sample.has_echoes,
        })
    }
}

/// Spares the search an input that no recipe wrote.
pub(super) fn expect_ciphertext(sample: &Sample) -> Result<(), Error> {
    match other_format(sample) {
        _ if sample.head.is_empty() => Err(Error::Empty),
        Some(format) => Err(Error::NotCiphertext(format)),
        None => Ok(()),
    }
}

fn other_format(sample: &Sample) -> Option<&'static str> {
    // An IV or salt at the start may well be text, so the text has to go on beyond them.
    let start = &sample.head[..sample.head.len().min(4096)];
    let is_text = start.len() >= LEAST_TEXT_LEN && is_utf8_text(start, Some(start.len()));
    let signature = Signature::of(start).filter(|signature| signature.start_bits() >= 32.0);
    signature.map(|signature| signature.name).or(is_text.then_some("plain text"))
}
