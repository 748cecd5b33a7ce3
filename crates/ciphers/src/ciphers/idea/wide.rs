//! IDEA with a block in each 16-bit lane of four vectors.
//!
//! Vectors multiply 16-bit lanes to either half of the product, and since 65,536 is -1 modulo
//! 65,537, the low half less the high half is all the reduction that it needs.

use super::{Idea, Subkeys};
use crate::ciphers::lanes::{Groups, Rounds, Words16};
use crate::simd::arithmetic::Compare16;
use crate::simd::{Isa, Lanes16, each};

impl<I: Isa<V16: Compare16>> Rounds<I, Words16> for Idea {
    const FEWEST_BLOCKS: usize = 3;

    #[inline(always)]
    fn encrypt_groups<const N: usize>(&self, isa: I, groups: &mut Groups<I::V16, N>) {
        rounds(isa, &self.encryption.subkeys, groups);
    }

    #[inline(always)]
    fn decrypt_groups<const N: usize>(&self, isa: I, groups: &mut Groups<I::V16, N>) {
        rounds(isa, &self.decryption().subkeys, groups);
    }
}

#[inline(always)]
fn rounds<I: Isa<V16: Compare16>, const N: usize>(
    isa: I,
    subkeys: &Subkeys,
    groups: &mut Groups<I::V16, N>,
) {
    let (rounds, last) = subkeys.as_chunks::<6>();
    swap_bytes(groups);
    for k in rounds {
        add_keys(isa, groups, k);
        let firsts = each!(N, |i| multiply(isa, groups[i][0] ^ groups[i][2], k[4]));
        for (words, &first) in groups.iter_mut().zip(&firsts) {
            let [a, b, c, d] = *words;
            let second = multiply(isa, (b ^ d).add16(first), k[5]);
            let sum = first.add16(second);
            *words = [a ^ second, c ^ second, b ^ sum, d ^ sum];
        }
    }
    for words in groups.iter_mut() {
        words.swap(1, 2);
    }
    add_keys(isa, groups, last);
    swap_bytes(groups);
}

/// IDEA's words are big-endian.
#[inline(always)]
fn swap_bytes<V: Lanes16, const N: usize>(groups: &mut Groups<V, N>) {
    for word in groups.as_flattened_mut() {
        *word = word.rotl16(8);
    }
}

#[inline(always)]
fn add_keys<I: Isa<V16: Compare16>, const N: usize>(
    isa: I,
    groups: &mut Groups<I::V16, N>,
    k: &[u16],
) {
    for [a, b, c, d] in groups {
        (*a, *d) = (multiply(isa, *a, k[0]), multiply(isa, *d, k[3]));
        (*b, *c) = (b.add16(isa.splat16(k[1])), c.add16(isa.splat16(k[2])));
    }
}

/// The halves are equal only where a factor is the word 0. That stands for -1, so the product is
/// then the negative of the other factor, which is `1 - x - key` whichever it was.
#[inline(always)]
pub(super) fn multiply<I: Isa<V16: Compare16>>(isa: I, x: I::V16, key: u16) -> I::V16 {
    let key = isa.splat16(key);
    let (low, high) = (x.mul16(key), x.mul_high16(key));
    let negative = isa.splat16(1).sub16(key).sub16(x);
    low.sub16(high).increment_if_at_most(low, high).replace_if_equal(low, high, negative)
}
