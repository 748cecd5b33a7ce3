//! ChaCha20 in two layouts.
//!
//! *By words*, each register holds one word of many blocks. The rounds need no shuffles, so this is
//! the layout for bulk. *By rows*, each segment holds one row of one block, and the diagonals cost
//! three shuffles. That finishes a few blocks sooner, so it takes short messages and tails.

use super::{BLOCK_LEN, CONSTANTS, DOUBLE_ROUNDS, double_round, initial_state, quarter_round};
use crate::block::store_le;
use crate::modes::scratch::{Aligned, xor_inline};
use crate::simd::transpose::words32;
use crate::simd::{Lanes32, Simd, Vector, each};

pub(super) fn xor<S: Simd>(simd: S, key: &[u8; 32], mut position: [u32; 4], mut data: &mut [u8]) {
    // What one state covers by rows. By words it is four times as much.
    let unit = S::SEGMENTS * BLOCK_LEN;
    while !data.is_empty() {
        // A second state hides latency, which is worth its spills once registers are wide.
        let done = if const { S::SEGMENTS >= 2 } && data.len() > 4 * unit {
            by_words::<S, 2>(simd, key, position, data)
        } else if data.len() > 2 * unit {
            by_words::<S, 1>(simd, key, position, data)
        } else if data.len() > unit {
            by_rows::<S, 2>(simd, key, position, data)
        } else if data.len() > BLOCK_LEN {
            by_rows::<S, 1>(simd, key, position, data)
        } else {
            by_rows::<_, 1>(simd.narrow(), key, position, data)
        };
        position[0] = position[0].wrapping_add((done / BLOCK_LEN) as u32);
        data = &mut data[done..];
    }
}

/// For each word of a register, what to add to the counter: `by_word` for each word into its segment,
/// and 1 for each segment. With no `by_word`, only a segment's first word counts.
const fn counter_offsets(by_word: Option<usize>) -> [u8; 64] {
    let (mut bytes, mut lane) = ([0; 64], 0);
    while lane < 16 {
        bytes[4 * lane] = match by_word {
            Some(step) => lane / 4 + lane % 4 * step,
            None if lane % 4 == 0 => lane / 4,
            None => 0,
        } as u8;
        lane += 1;
    }
    bytes
}

/// Does all the whole batches, or else one partial batch, and returns the bytes done.
fn by_words<S: Simd, const N: usize>(
    simd: S,
    key: &[u8; 32],
    position: [u32; 4],
    data: &mut [u8],
) -> usize {
    let batch_len = ByWords::<S, N>::BATCH_LEN;
    let len = if data.len() < batch_len { data.len() } else { data.len() - data.len() % batch_len };
    simd.run(
        #[inline(always)]
        move || {
            let mut blocks = ByWords::<S, N>::new(simd, key, position);
            for batch in data[..len].chunks_mut(batch_len) {
                apply(simd, blocks.next_batch(|_, _| ()).as_flattened(), batch);
            }
        },
    );
    len
}

/// The keystream in batches of `N` states, each with one word of many blocks in a register.
pub(super) struct ByWords<S: Simd, const N: usize> {
    simd: S,
    words: [u32; 16],
    counters: S::V,
}

impl<S: Simd, const N: usize> ByWords<S, N> {
    pub(super) const BATCH_LEN: usize = N * 16 * S::BYTES;

    #[inline(always)]
    pub(super) fn new(simd: S, key: &[u8; 32], position: [u32; 4]) -> Self {
        let offsets = simd.load(&const { counter_offsets(Some(S::SEGMENTS)) });
        let counters = simd.splat32(position[0]).add32(offsets);
        Self { simd, words: initial_state(key, position), counters }
    }

    /// Calls `meanwhile`, which must be `#[inline(always)]`, after each quarter round, with the
    /// number of the double round and its own number within that.
    #[inline(always)]
    pub(super) fn next_batch(
        &mut self,
        mut meanwhile: impl FnMut(usize, usize),
    ) -> [[S::V; 16]; N] {
        let simd = self.simd;
        let inputs = each!(N, |_| {
            let input =
                each!(16, |i| if i == 12 { self.counters } else { simd.splat32(self.words[i]) });
            self.counters = self.counters.add32(simd.splat32(4 * S::SEGMENTS as u32));
            input
        });
        let mut states = inputs;
        for round in 0..DOUBLE_ROUNDS {
            double_round(
                &mut states,
                #[inline(always)]
                |quarter| meanwhile(round, quarter),
            );
        }
        each!(N, |n| {
            let rows = each!(4, |row| words32(
                each!(4, |i| states[n][4 * row + i].add32(inputs[n][4 * row + i]))
            ));
            let blocks = each!(4, |word| S::V::zip_segments(each!(4, |row| rows[row][word])));
            each!(16, |i| blocks[i / 4][i % 4])
        })
    }
}

/// Does all of `data`, which is at most `N` blocks a segment, and returns its length.
fn by_rows<S: Simd, const N: usize>(
    simd: S,
    key: &[u8; 32],
    position: [u32; 4],
    data: &mut [u8],
) -> usize {
    simd.run(
        #[inline(always)]
        move || {
            let halves = key.as_chunks().0;
            let mut last_row = [0; 16];
            store_le(position, &mut last_row);
            let last_row =
                simd.splat128(&last_row).add32(simd.load(&const { counter_offsets(None) }));
            let inputs = each!(N, |n| {
                let offset = simd.splat128(&((n * S::SEGMENTS) as u128).to_le_bytes());
                [
                    simd.splat128(CONSTANTS),
                    simd.splat128(&halves[0]),
                    simd.splat128(&halves[1]),
                    last_row.add32(offset),
                ]
            });
            let mut states = inputs;
            for _ in 0..DOUBLE_ROUNDS {
                for state in &mut states {
                    // Row b is finished last, so the other three turn around it.
                    let [a, b, c, d] = quarter_round(*state);
                    let [a, b, c, d] = quarter_round([
                        a.shuffle32::<0x93>(),
                        b,
                        c.shuffle32::<0x39>(),
                        d.shuffle32::<0x4e>(),
                    ]);
                    *state =
                        [a.shuffle32::<0x39>(), b, c.shuffle32::<0x93>(), d.shuffle32::<0x4e>()];
                }
            }
            let keystream = each!(N, |n| S::V::zip_segments(
                each!(4, |row| states[n][row].add32(inputs[n][row]))
            ));
            apply(simd, keystream.as_flattened(), data);
            data.len()
        },
    )
}

/// XORs as much of `keystream` as `data` needs.
#[inline(always)]
pub(super) fn apply<S: Simd>(simd: S, keystream: &[S::V], data: &mut [u8]) {
    for (index, &vector) in keystream.iter().enumerate() {
        let rest = &mut data[index * S::BYTES..];
        if rest.len() < S::BYTES {
            let mut bytes = Aligned([0; 64]);
            simd.store(vector, &mut bytes.0);
            return xor_inline(rest, &bytes.0);
        }
        simd.store(simd.load(rest) ^ vector, rest);
    }
}
