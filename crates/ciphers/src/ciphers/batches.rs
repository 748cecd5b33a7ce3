//! How the table ciphers share blocks out between a vector kernel and scalar code.

use super::padded::in_batches;
use crate::Direction;
use crate::block::BlockCipher;
use crate::simd::{Portable, each};

/// The longest batch, in bytes.
const LONGEST_BATCH: usize = 1024;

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
        let rest = in_batches::<LONGEST_BATCH>(
            blocks,
            self.blocks * len,
            self.worth_padding * len,
            kernel,
        );
        if !rest.is_empty() {
            interleaved(Portable, key, direction, rest);
        }
    }
}

/// The frame of a kernel: loads up to `TURNS` batches, has `crypt` change them, and stores them.
///
/// A round begins by waiting for the one before. So `crypt` takes the batches through each round in
/// turn, and one's work fills another's wait; they lie in the first-level cache meanwhile. With
/// `TURNS` of 1 the state can stay in registers. The closures must be `#[inline(always)]`.
#[inline(always)]
pub(super) fn in_turns<State: Copy, const TURNS: usize>(
    mut batches: &mut [u8],
    batch_len: usize,
    mut states: [State; TURNS],
    load: impl Fn(&[u8]) -> State,
    crypt: impl Fn(&mut [State]),
    store: impl Fn(State, &mut [u8]),
) {
    while batches.len() >= batch_len {
        let count = (batches.len() / batch_len).clamp(1, TURNS);
        let (states, (chunk, rest)) =
            (&mut states[..count], batches.split_at_mut(count * batch_len));
        for (state, batch) in states.iter_mut().zip(chunk.chunks_exact(batch_len)) {
            *state = load(batch);
        }
        crypt(states);
        for (state, batch) in states.iter().zip(chunk.chunks_exact_mut(batch_len)) {
            store(*state, batch);
        }
        batches = rest;
    }
}
