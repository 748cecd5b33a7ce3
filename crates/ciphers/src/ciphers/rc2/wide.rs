//! RC2 with a block in each 16-bit lane of four vectors.
//!
//! Mixing is plain lane arithmetic: with AVX-512, four instructions for a word of 32 blocks.
//! Mashing looks up the 128 bytes of key, which are few enough for shuffles within registers.

use super::{ROTATIONS, Rc2, follows_mashing};
use crate::ciphers::lanes::{Groups, Rounds, Words16};
use crate::simd::Lanes16;
use crate::simd::Logic;
use crate::simd::arithmetic::Lookup64;

/// Repeats `body` for every group with each of the words in turn, whose number must be a constant
/// for the words to stay in registers.
macro_rules! for_words {
    ($i:ident in [$($word:literal),*], $r:ident in $groups:ident, $body:expr) => {$(
        for $r in $groups.iter_mut() {
            let $i: usize = $word;
            $r[$i] = $body;
        }
    )*};
}

impl<I: Lookup64<V16: Logic>> Rounds<I, Words16> for Rc2 {
    const FEWEST_BLOCKS: usize = 3;

    #[inline(always)]
    fn encrypt_groups<const N: usize>(&self, isa: I, groups: &mut Groups<I::V16, N>) {
        let table = isa.table64(&self.keys);
        for (round, keys) in self.keys.as_chunks::<4>().0.iter().enumerate() {
            if follows_mashing(round) {
                for_words!(i in [0, 1, 2, 3], r in groups, r[i].add16(isa.look_up64(&table, r[(i + 3) % 4])));
            }
            for_words!(i in [0, 1, 2, 3], r in groups, {
                r[i].add16(isa.splat16(keys[i])).add16(mixture(r, i)).rotl16(ROTATIONS[i])
            });
        }
    }

    #[inline(always)]
    fn decrypt_groups<const N: usize>(&self, isa: I, groups: &mut Groups<I::V16, N>) {
        let table = isa.table64(&self.keys);
        for (round, keys) in self.keys.as_chunks::<4>().0.iter().enumerate().rev() {
            for_words!(i in [3, 2, 1, 0], r in groups, {
                r[i].rotl16(16 - ROTATIONS[i]).sub16(isa.splat16(keys[i])).sub16(mixture(r, i))
            });
            if follows_mashing(round) {
                for_words!(i in [3, 2, 1, 0], r in groups, r[i].sub16(isa.look_up64(&table, r[(i + 3) % 4])));
            }
        }
    }
}

#[inline(always)]
fn mixture<V: Logic>(r: &[V; 4], i: usize) -> V {
    r[(i + 3) % 4].select(r[(i + 2) % 4], r[(i + 1) % 4])
}
