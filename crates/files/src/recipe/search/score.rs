//! How much some decrypted bytes look like a plaintext.
//!
//! A wrong key gives uniformly random bytes. Each model here (text, a known format, a skewed use of
//! byte values) is scored by the base-2 logarithm of how much likelier it makes the bytes than chance
//! does. Random bytes reach `n` such bits less than once in `2^n` tries, so scores can be added to
//! those of padding and weighed against the number of recipes tried.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::recipe::signatures::Signature;

/// How many bytes [`is_promising`] wants.
pub(super) const GLANCE_LEN: usize = 64;

/// The start of a plaintext, followed by its end if that is within reach.
#[derive(Clone, Copy)]
pub(super) struct Excerpt<'a> {
    pub bytes: &'a [u8],
    /// Where bytes were left out, which may be in the middle of a character.
    pub seam: Option<usize>,
    /// Whether repeats may be the ciphertext's own, and so prove nothing.
    pub has_echoes: bool,
}

pub(super) struct Score {
    pub bits: f64,
    pub is_text: bool,
    /// Whether it starts with a format's signature, or is text with a byte order mark.
    pub starts_properly: bool,
    /// Whether it ends as its format does.
    pub ends_properly: bool,
    pub description: &'static str,
}

/// A quick test that nearly all plaintexts pass and few random starts do.
pub(super) fn is_promising(start: &[u8]) -> bool {
    let mut seen = [false; 256];
    let repeats =
        start.iter().filter(|&&byte| std::mem::replace(&mut seen[usize::from(byte)], true)).count();
    let first = &start[..start.len().min(7)];
    repeats >= 3 + start.len().pow(2) / 300
        || is_utf8_text(first, Some(first.len()))
        || has_byte_order_mark(start)
        || Signature::of(start).is_some()
}

pub(super) fn weigh(excerpt: Excerpt) -> Score {
    let Excerpt { bytes, seam, has_echoes } = excerpt;
    let fresh = if has_echoes { Cow::Owned(without_echoes(bytes)) } else { Cow::Borrowed(bytes) };
    let text_bits = match utf16_mark_bits(bytes) {
        _ if is_utf8_text(bytes, seam) => {
            Some(fresh.iter().map(|&byte| character_bits(byte)).sum())
        }
        Some(mark) => Some(mark + fresh.iter().map(|&byte| utf16_byte_bits(byte)).sum::<f64>()),
        None => None,
    };
    let signature = Signature::of(bytes);
    let end_bits = signature.map_or(0.0, |format| format.end_bits(bytes));
    let format_bits = signature.map_or(0.0, Signature::start_bits);
    let skew_bits = skew_bits(&fresh);
    let description = match (signature, text_bits) {
        (Some(format), _) => format.name,
        _ if bytes.is_empty() => "an empty file",
        (_, Some(_)) => "text",
        _ if skew_bits > 16.0 => "binary data",
        _ => "random bytes",
    };
    let bits = skew_bits.max(text_bits.unwrap_or(0.0)).max(0.0) + format_bits + end_bits;
    let is_text = text_bits.is_some();
    let starts_properly = signature.is_some() || (is_text && has_byte_order_mark(bytes));
    Score { bits, is_text, starts_properly, ends_properly: end_bits > 0.0, description }
}

/// Whether `bytes` are text but for the first `block_len`, which is what a wrong IV does.
pub(super) fn has_garbled_start(excerpt: Excerpt, block_len: usize) -> bool {
    let Some((first, rest)) = excerpt.bytes.split_at_checked(block_len) else { return false };
    let seam = excerpt.seam.map(|seam| seam.saturating_sub(block_len));
    let strange = first.iter().filter(|&&byte| !byte.is_ascii() || is_control(byte.into())).count();
    !rest.is_empty()
        && is_utf8_text(rest, seam)
        && !is_utf8_text(excerpt.bytes, excerpt.seam)
        && 4 * strange >= block_len
}

pub(in crate::recipe) fn is_utf8_text(bytes: &[u8], seam: Option<usize>) -> bool {
    let mut position = 0;
    bytes.utf8_chunks().all(|chunk| {
        position += chunk.valid().len();
        let is_cut = seam.is_some_and(|seam| position.abs_diff(seam) <= 3);
        position += chunk.invalid().len();
        (chunk.invalid().is_empty() || is_cut)
            && !chunk.valid().bytes().any(|byte| is_control(byte.into()))
    })
}

fn has_byte_order_mark(bytes: &[u8]) -> bool {
    matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0xef, 0xbb, 0xbf, ..])
}

/// If `bytes` are UTF-16 text, the worth of their byte order mark.
fn utf16_mark_bits(bytes: &[u8]) -> Option<f64> {
    [u16::from_le_bytes, u16::from_be_bytes].into_iter().find_map(|unit| {
        let units = || bytes.as_chunks().0.iter().map(|&pair| unit(pair));
        let is_marked = units().next()? == 0xfeff;
        let is_mostly_latin = 4 * units().filter(|&unit| unit < 0x100).count() > bytes.len();
        ((is_marked || is_mostly_latin) && !units().any(is_control)).then_some(if is_marked {
            15.0
        } else {
            0.0
        })
    })
}

/// Control characters other than white space and the escape that starts a colour.
fn is_control(code: u16) -> bool {
    matches!(code, 0..=8 | 0x0b | 0x0e..=0x1a | 0x1c..=0x1f | 0x7f)
}

/// The logarithm of 256 times a byte's share of typical text.
fn character_bits(byte: u8) -> f64 {
    match byte {
        b'a'..=b'z' | b' ' => 2.3,
        b'0'..=b'9' => 1.9,
        b'.' | b',' | b':' | b'"' | b'-' | b'_' | b'/' | b'=' | b'\n' | b'\r' => 1.0,
        b'A'..=b'Z' => 0.4,
        // What they are worth lies in their forming valid characters.
        0x80.. => 0.7,
        _ => -1.5,
    }
}

/// As [`character_bits`], where nearly half of all bytes are zero. Almost any bytes are valid UTF-16,
/// so these shares must not add up to more than 1, or a chance mark would make noise score.
fn utf16_byte_bits(byte: u8) -> f64 {
    match byte {
        0 => 6.8,
        0x80.. => -2.0,
        _ => character_bits(byte) - 1.3,
    }
}

/// The bits that an adaptive coder of single bytes would save, at the better of two learning rates.
fn skew_bits(bytes: &[u8]) -> f64 {
    let saving = |prior: f64| {
        let mut counts = [prior; 256];
        let gains = bytes.iter().enumerate().map(|(index, &byte)| {
            let count = &mut counts[usize::from(byte)];
            *count += 1.0;
            256.0 * (*count - 1.0) / (index as f64 + 256.0 * prior)
        });
        gains.map(f64::log2).sum::<f64>()
    };
    saving(0.1).max(saving(2.0)) - 1.0
}

/// `bytes` without the stretches that repeat an earlier one from at least a block away.
fn without_echoes(bytes: &[u8]) -> Vec<u8> {
    const MATCH_LEN: usize = 6;
    const SHORTEST_BLOCK: usize = 8;
    let mut last_seen = HashMap::new();
    let mut is_echo = vec![false; bytes.len()];
    for (at, window) in bytes.windows(MATCH_LEN).enumerate() {
        if last_seen.insert(window, at).is_some_and(|earlier| at - earlier >= SHORTEST_BLOCK) {
            is_echo[at..at + MATCH_LEN].fill(true);
        }
    }
    bytes.iter().zip(is_echo).filter(|(_, is_echo)| !is_echo).map(|(&byte, _)| byte).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn score(bytes: &[u8], has_echoes: bool) -> Score {
        weigh(Excerpt { bytes, seam: None, has_echoes })
    }

    #[test]
    fn plaintexts_are_recognised() {
        let utf16: Vec<u8> = "Invoice 7".encode_utf16().flat_map(u16::to_be_bytes).collect();
        let counters: Vec<u8> = (0..40u32).flat_map(u32::to_le_bytes).collect();
        for (bytes, description) in [
            (&b"the quick brown fox"[..], "text"),
            ("пароль от старого архива лежит в столе".as_bytes(), "text"),
            (&utf16, "text"),
            (&counters, "binary data"),
            (b"\x1f\x8b\x08\0\x91\x27\xe3\x66\0\x03\xed\xc1", "gzip data"),
        ] {
            let score = score(bytes, false);
            assert!(is_promising(&bytes[..bytes.len().min(GLANCE_LEN)]), "{bytes:?}");
            assert!(
                score.bits > 36.0 && score.description == description,
                "{bytes:?}: {}",
                score.bits
            );
        }
    }

    #[test]
    fn random_bytes_score_no_more_than_chance_allows() {
        let mut random = fastrand::Rng::with_seed(2);
        for len in [1, 4, 8, 16, 64, 300] {
            let samples = (0..4096).map(|_| (0..len).map(|_| random.u8(..)).collect::<Vec<_>>());
            let lucky = samples.filter(|bytes| score(bytes, false).bits > 9.0).count();
            assert!(lucky <= 4096 >> 9, "{lucky} of length {len}");
        }
    }

    #[test]
    fn a_chance_mark_or_signature_earns_no_more_than_its_own_bits() {
        let mut random = fastrand::Rng::with_seed(3);
        for start in [&b"\xff\xfe"[..], b"\xfe\xff", b"\xff\xd8\xff"].repeat(20) {
            let bytes = [start, &(0..500).map(|_| random.u8(..)).collect::<Vec<_>>()].concat();
            assert!(score(&bytes, false).bits <= 8.0 * start.len() as f64 + 8.0);
        }
    }

    #[test]
    fn a_repeated_block_proves_nothing_if_the_ciphertext_repeats_too() {
        let garbage = b"\x91\x27\xe3\x66\xd0\x03\xed\xc1".repeat(100);
        assert!(score(&garbage, false).bits > 1000.0 && score(&garbage, true).bits < 1.0);
        assert!(score(&[0; 800], true).bits > 1000.0);
    }
}
