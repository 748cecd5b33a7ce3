//! RC6 with a block in each 32-bit lane of four vectors.
//!
//! Its data-dependent rotations keep other libraries scalar, but AVX2 and NEON shift each lane by
//! its own count, and AVX-512 rotates so: a round of 16 blocks is then 14 instructions.

use super::Rc6;
use crate::ciphers::lanes::{Groups, Rounds, Words32};
use crate::simd::arithmetic::Arithmetic32;
use crate::simd::{Isa, Lanes32, each};

impl<I: Isa<V32: Arithmetic32>> Rounds<I, Words32> for Rc6 {
    const FEWEST_BLOCKS: usize = 3;

    #[inline(always)]
    fn encrypt_groups<const N: usize>(&self, isa: I, groups: &mut Groups<I::V32, N>) {
        let (first, rounds, last) = self.key_pairs();
        add_keys(isa, groups, 1, *first);
        // After four rounds the words are back in their own registers.
        for keys in rounds.as_chunks::<4>().0 {
            round(isa, groups, &keys[0]);
            round(isa, groups, &keys[1]);
            round(isa, groups, &keys[2]);
            round(isa, groups, &keys[3]);
        }
        add_keys(isa, groups, 0, *last);
    }

    #[inline(always)]
    fn decrypt_groups<const N: usize>(&self, isa: I, groups: &mut Groups<I::V32, N>) {
        let (first, rounds, last) = self.key_pairs();
        add_keys(isa, groups, 0, last.map(u32::wrapping_neg));
        for keys in rounds.as_chunks::<4>().0.iter().rev() {
            inverse_round(isa, groups, &keys[3]);
            inverse_round(isa, groups, &keys[2]);
            inverse_round(isa, groups, &keys[1]);
            inverse_round(isa, groups, &keys[0]);
        }
        add_keys(isa, groups, 1, first.map(u32::wrapping_neg));
    }
}

/// Adds a pair of keys to words A and C, or with `first_word` 1 to B and D.
#[inline(always)]
fn add_keys<I: Isa, const N: usize>(
    isa: I,
    groups: &mut Groups<I::V32, N>,
    first_word: usize,
    keys: [u32; 2],
) {
    for words in groups {
        words[first_word] = words[first_word].add32(isa.splat32(keys[0]));
        words[first_word + 2] = words[first_word + 2].add32(isa.splat32(keys[1]));
    }
}

#[inline(always)]
fn round<I: Isa<V32: Arithmetic32>, const N: usize>(
    isa: I,
    groups: &mut Groups<I::V32, N>,
    keys: &[u32; 2],
) {
    let keys = each!(2, |i| isa.splat32(keys[i]));
    for words in groups {
        let [a, b, c, d] = *words;
        let (t, u) = (scramble(isa, b), scramble(isa, d));
        *words = [b, (c ^ u).rotl32_by(t).add32(keys[1]), d, (a ^ t).rotl32_by(u).add32(keys[0])];
    }
}

#[inline(always)]
fn inverse_round<I: Isa<V32: Arithmetic32>, const N: usize>(
    isa: I,
    groups: &mut Groups<I::V32, N>,
    keys: &[u32; 2],
) {
    let keys = each!(2, |i| isa.splat32(keys[i]));
    for words in groups {
        let [b, c, d, a] = *words;
        let (t, u) = (scramble(isa, b), scramble(isa, d));
        *words = [a.sub32(keys[0]).rotr32_by(u) ^ t, b, c.sub32(keys[1]).rotr32_by(t) ^ u, d];
    }
}

#[inline(always)]
fn scramble<I: Isa<V32: Arithmetic32>>(isa: I, x: I::V32) -> I::V32 {
    x.mul32(x.add32(x).add32(isa.splat32(1))).rotl32(5)
}
