//! Drives the ciphers whose blocks are four words, with one block in each lane of four vectors.
//!
//! Each step of such a cipher waits for the one before, so the bulk of a message goes through
//! several groups of vectors side by side. A short tail takes a single group, and the last block
//! or two the scalar code.

use super::padded::in_batches;
use crate::Direction;
use crate::block::BlockCipher;
use crate::simd::{Bits, Isa, each};

/// Four groups of four 512-bit vectors.
const LONGEST_BATCH: usize = 1024;

/// How a cipher's blocks divide into lanes.
pub(super) trait Layout<I: Isa> {
    type Vector: Bits;

    fn load(isa: I, bytes: &[u8]) -> [Self::Vector; 4];
    fn store(isa: I, words: [Self::Vector; 4], bytes: &mut [u8]);
}

macro_rules! layout {
    ($(#[$doc:meta])* $name:ident, $vector:ident, $load:ident, $store:ident) => {
        $(#[$doc])*
        pub(super) struct $name;

        impl<I: Isa> Layout<I> for $name {
            type Vector = I::$vector;

            #[inline(always)]
            fn load(isa: I, bytes: &[u8]) -> [I::$vector; 4] {
                isa.$load(bytes)
            }

            #[inline(always)]
            fn store(isa: I, words: [I::$vector; 4], bytes: &mut [u8]) {
                isa.$store(words, bytes);
            }
        }
    };
}
layout!(
    /// Little-endian 16-bit words.
    Words16, V16, load16x4, store16x4
);
layout!(
    /// Little-endian 32-bit words.
    Words32, V32, load32x4, store32x4
);

/// `N` groups of four vectors, one vector for each word of the block.
pub(super) type Groups<V, const N: usize> = [[V; 4]; N];

/// A cipher's rounds on groups of vectors. The methods must be `#[inline(always)]`.
pub(super) trait Rounds<I: Isa, L: Layout<I>>: BlockCipher {
    /// Below this many blocks, the scalar code is faster than one group.
    const FEWEST_BLOCKS: usize;

    fn encrypt_groups<const N: usize>(&self, isa: I, groups: &mut Groups<L::Vector, N>);
    fn decrypt_groups<const N: usize>(&self, isa: I, groups: &mut Groups<L::Vector, N>);
}

/// Processes any number of blocks, `N` groups at a time.
pub(super) fn process<const N: usize, I: Isa, L: Layout<I>, C: Rounds<I, L>>(
    isa: I,
    cipher: &C,
    direction: Direction,
    blocks: &mut [u8],
) {
    let group_len = 4 * L::Vector::BYTES;
    let mut rest = in_batches::<LONGEST_BATCH>(blocks, N * group_len, group_len + 1, |whole| {
        batches::<N, I, L, C>(isa, cipher, direction, whole);
    });
    if group_len > C::BLOCK_LEN {
        rest = in_batches::<LONGEST_BATCH>(
            rest,
            group_len,
            C::FEWEST_BLOCKS * C::BLOCK_LEN,
            |whole| {
                batches::<1, I, L, C>(isa, cipher, direction, whole);
            },
        );
    }
    if !rest.is_empty() {
        cipher.one_at_a_time(direction, rest);
    }
}

#[inline(never)]
fn batches<const N: usize, I: Isa, L: Layout<I>, C: Rounds<I, L>>(
    isa: I,
    cipher: &C,
    direction: Direction,
    blocks: &mut [u8],
) {
    let group_len = 4 * L::Vector::BYTES;
    isa.run(
        #[inline(always)]
        || {
            for batch in blocks.chunks_exact_mut(N * group_len) {
                let mut groups = each!(N, |i| L::load(isa, &batch[i * group_len..]));
                match direction {
                    Direction::Encrypt => cipher.encrypt_groups(isa, &mut groups),
                    Direction::Decrypt => cipher.decrypt_groups(isa, &mut groups),
                }
                for (i, group) in groups.iter().enumerate() {
                    L::store(isa, *group, &mut batch[i * group_len..]);
                }
            }
        },
    );
}
