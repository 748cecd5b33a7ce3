//! The key expansion of FIPS 197, 5.2, for any block size.

use super::field;

pub(crate) const MAX_ROUNDS: usize = 14;

/// The powers of x. The longest block with the shortest key uses 29.
pub(crate) const ROUND_CONSTANTS: [u8; 29] = {
    let mut constants = [0; 29];
    let mut i = 0;
    while i < constants.len() {
        constants[i] = field::power(2, i as u32);
        i += 1;
    }
    constants
};

pub(crate) fn rounds(columns: usize, key: &[u8]) -> usize {
    6 + columns.max(key.len() / 4)
}

/// Fills `words` from `key`. The caller's `sub_word` decides whether that is constant-time.
#[inline(always)]
pub(crate) fn expand(key: &[u8], words: &mut [u32], sub_word: impl Fn(u32) -> u32) {
    let key_words = key.len() / 4;
    for (word, bytes) in words.iter_mut().zip(key.as_chunks().0) {
        *word = u32::from_le_bytes(*bytes);
    }
    let mut word = words[key_words - 1];
    for (start, constant) in (key_words..words.len()).step_by(key_words).zip(ROUND_CONSTANTS) {
        word = sub_word(word).rotate_right(8) ^ u32::from(constant);
        for i in start..words.len().min(start + key_words) {
            if key_words > 6 && i == start + 4 {
                word = sub_word(word);
            }
            word ^= words[i - key_words];
            words[i] = word;
        }
    }
}
