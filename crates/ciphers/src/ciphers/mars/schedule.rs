//! The key schedule of MARS.

use super::tables::BOXES;
use crate::block::wipe;

/// Where in S the four patterns that repair weak multipliers start.
const PATTERNS: usize = 265;

pub(super) fn expand(key: &[u8], keys: &mut [u32; 40]) {
    let s = BOXES.words.as_flattened();
    let mut t = [0; 15];
    for (slot, word) in t.iter_mut().zip(key.as_chunks().0) {
        *slot = u32::from_le_bytes(*word);
    }
    t[key.len() / 4] = key.len() as u32 / 4;

    for (pass, ten_keys) in keys.chunks_exact_mut(10).enumerate() {
        for i in 0..15 {
            t[i] ^= (t[(i + 8) % 15] ^ t[(i + 13) % 15]).rotate_left(3) ^ (4 * i + pass) as u32;
        }
        for _ in 0..4 {
            for i in 0..15 {
                t[i] = t[i].wrapping_add(s[t[(i + 14) % 15] as usize % 512]).rotate_left(9);
            }
        }
        for (i, slot) in ten_keys.iter_mut().enumerate() {
            *slot = t[4 * i % 15];
        }
    }
    wipe(&mut t);

    for i in (5..36).step_by(2) {
        let pattern = s[PATTERNS + keys[i] as usize % 4].rotate_left(keys[i - 1]);
        let multiplier = keys[i] | 3;
        keys[i] = multiplier ^ (pattern & inside_long_runs(multiplier));
    }
}

/// Marks the bits, from bit 2 up, that lie strictly inside a run of ten or more equal bits.
fn inside_long_runs(word: u32) -> u32 {
    let equals_next = !(word ^ word >> 1) & u32::MAX >> 1;
    let run_starts = (0..9).fold(u32::MAX, |starts, i| starts & equals_next >> i);
    (1..9).fold(0, |inside, i| inside | run_starts << i) & !3
}
