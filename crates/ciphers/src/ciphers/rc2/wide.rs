//! RC2 with a block in each 16-bit lane of four vectors.
//!
//! Mixing is plain lane arithmetic: with AVX-512, four instructions for a word of 32 blocks.
//! Mashing looks up the 128 bytes of key, which are few enough for shuffles within registers.
//! Each step turns the four words about by one place, so that all steps read alike.

use super::{ROTATIONS, Rc2, follows_mashing};
use crate::ciphers::lanes::{Groups, Rounds, Words16};
use crate::simd::arithmetic::{Lookup64, Table64};
use crate::simd::{Lanes16, Logic, each};

impl<I: Lookup64<V16: Logic>> Rounds<I, Words16> for Rc2 {
    const FEWEST_BLOCKS: usize = 3;

    #[inline(always)]
    fn encrypt_groups<const N: usize>(&self, isa: I, groups: &mut Groups<I::V16, N>) {
        for (round, keys) in self.keys.words().as_chunks::<4>().0.iter().enumerate() {
            if follows_mashing(round) {
                for _ in 0..4 {
                    let keys = mashing_keys(isa, &self.keys, each!(N, |g| groups[g][3]));
                    for (r, &key) in groups.iter_mut().zip(&keys) {
                        *r = [r[1], r[2], r[3], r[0].add16(key)];
                    }
                }
            }
            for (&key, bits) in keys.iter().zip(ROTATIONS) {
                for r in groups.iter_mut() {
                    let sum = r[0].add16(isa.splat16(key)).add16(r[3].select(r[2], r[1]));
                    *r = [r[1], r[2], r[3], sum.rotl16(bits)];
                }
            }
        }
    }

    #[inline(always)]
    fn decrypt_groups<const N: usize>(&self, isa: I, groups: &mut Groups<I::V16, N>) {
        for (round, keys) in self.keys.words().as_chunks::<4>().0.iter().enumerate().rev() {
            for i in (0..4).rev() {
                for r in groups.iter_mut() {
                    let sum = r[3].rotl16(16 - ROTATIONS[i]).sub16(isa.splat16(keys[i]));
                    *r = [sum.sub16(r[2].select(r[1], r[0])), r[0], r[1], r[2]];
                }
            }
            if follows_mashing(round) {
                for _ in 0..4 {
                    let keys = mashing_keys(isa, &self.keys, each!(N, |g| groups[g][2]));
                    for (r, &key) in groups.iter_mut().zip(&keys) {
                        *r = [r[3].sub16(key), r[0], r[1], r[2]];
                    }
                }
            }
        }
    }
}

/// The key words that `choosers` point to.
#[inline(always)]
fn mashing_keys<I: Lookup64, const N: usize>(
    isa: I,
    table: &Table64,
    mut choosers: [I::V16; N],
) -> [I::V16; N] {
    let (pairs, single) = choosers.as_chunks_mut();
    for pair in pairs {
        *pair = isa.look_up64(table, *pair);
    }
    for chooser in single {
        *chooser = isa.look_up64(table, [*chooser; 2])[0];
    }
    choosers
}
