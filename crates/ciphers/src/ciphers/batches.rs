//! Feeds any number of blocks to kernels that take only whole batches.

use crate::Direction;
use crate::block::BlockCipher;
use crate::modes::scratch::with_scratch;
use crate::simd::{Portable, each};

/// The longest batch that can be padded, in bytes.
const LONGEST_BATCH: usize = 1024;

/// Runs `kernel` on the whole batches in `blocks`, and returns the blocks that it left.
///
/// A last part of at least `worth_padding` bytes is padded to a batch and done too, because from
/// there on a whole batch takes less time than narrower code.
#[inline(always)]
pub(super) fn in_batches(
    blocks: &mut [u8],
    batch_len: usize,
    worth_padding: usize,
    kernel: impl Fn(&mut [u8]),
) -> &mut [u8] {
    let (whole, rest) = blocks.split_at_mut(blocks.len() - blocks.len() % batch_len);
    if !whole.is_empty() {
        kernel(whole);
    }
    if rest.len() < worth_padding {
        return rest;
    }
    with_scratch::<LONGEST_BATCH, _>(batch_len, |padded| {
        padded[..rest.len()].copy_from_slice(rest);
        kernel(padded);
        rest.copy_from_slice(&padded[..rest.len()]);
    });
    &mut []
}

/// A cipher whose scalar code can take `N` blocks through each round together. One block alone
/// leaves the processor waiting for its table look-ups most of the time.
pub(super) trait Interleaved<const N: usize>: BlockCipher {
    fn crypt_together(&self, direction: Direction, blocks: [Self::Block; N]) -> [Self::Block; N];
}

/// The portable kernel, which also finishes what is too short for the others.
#[inline(never)]
pub(super) fn interleaved<C: Interleaved<N>, const N: usize>(
    _: Portable,
    key: &C,
    direction: Direction,
    blocks: &mut [u8],
) {
    let mut groups = blocks.chunks_exact_mut(N * C::BLOCK_LEN);
    for group in &mut groups {
        let results =
            key.crypt_together(direction, each!(N, |i| C::load(&group[i * C::BLOCK_LEN..])));
        for (result, block) in results.into_iter().zip(group.chunks_exact_mut(C::BLOCK_LEN)) {
            C::store(result, block);
        }
    }
    let rest = groups.into_remainder();
    if !rest.is_empty() {
        key.one_at_a_time(direction, rest);
    }
}

/// How many blocks a vector kernel takes.
pub(super) struct Batch {
    pub(super) blocks: usize,
    /// The fewest for which a padded batch is quicker than scalar code.
    pub(super) worth_padding: usize,
}

impl Batch {
    /// Gives `kernel` the whole batches in `blocks`, then pads the rest or leaves it to scalar code.
    #[inline(always)]
    pub(super) fn run<C: Interleaved<N>, const N: usize>(
        self,
        key: &C,
        direction: Direction,
        blocks: &mut [u8],
        kernel: impl Fn(&mut [u8]),
    ) {
        let len = C::BLOCK_LEN;
        let rest = in_batches(blocks, self.blocks * len, self.worth_padding * len, kernel);
        if !rest.is_empty() {
            interleaved(Portable, key, direction, rest);
        }
    }
}
