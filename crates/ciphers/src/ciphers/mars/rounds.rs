//! The rounds of MARS, for one block or many: each of the four words is a [`Words`] across blocks.

use super::Mars;
use super::tables::BOXES;
use crate::Direction;
use crate::simd::lookup::{Lookup, Words};
use crate::simd::{Portable, each};

type State<I, const N: usize> = [Words<I, N>; 4];

#[inline(always)]
pub(super) fn scalar<const N: usize>(
    key: &Mars,
    direction: Direction,
    blocks: [[u32; 4]; N],
) -> [[u32; 4]; N] {
    let state = each!(4, |word| Words { isa: Portable, vectors: each!(N, |i| blocks[i][word]) });
    let state = crypt(&key.keys, direction, state);
    each!(N, |i| each!(4, |word| state[word].vectors[i]))
}

/// With the words in reverse order each mixing phase undoes the other, so both directions share them.
#[inline(always)]
pub(super) fn crypt<I: Lookup<N>, const N: usize>(
    keys: &[u32; 40],
    direction: Direction,
    block: State<I, N>,
) -> State<I, N> {
    let mut state = match direction {
        Direction::Encrypt => each!(4, |i| block[i] + keys[i]),
        Direction::Decrypt => each!(4, |i| block[3 - i] + keys[39 - i]),
    };
    for round in 0..8 {
        state = mix_forwards(state, round);
    }
    let (early, late) = keys[4..36].as_chunks().0.split_at(8);
    match direction {
        Direction::Encrypt => {
            for pair in early {
                state = keyed_round(state, pair, Half::Early);
            }
            for pair in late {
                state = keyed_round(state, pair, Half::Late);
            }
        }
        Direction::Decrypt => {
            for pair in late.iter().rev() {
                state = undo_keyed_round(state, pair, Half::Late);
            }
            for pair in early.iter().rev() {
                state = undo_keyed_round(state, pair, Half::Early);
            }
        }
    }
    for round in 0..8 {
        state = mix_backwards(state, round);
    }
    match direction {
        Direction::Encrypt => each!(4, |i| state[i] - keys[36 + i]),
        Direction::Decrypt => each!(4, |i| state[3 - i] - keys[i]),
    }
}

#[inline(always)]
fn mix_forwards<I: Lookup<N>, const N: usize>(
    [a, b, c, d]: State<I, N>,
    round: usize,
) -> State<I, N> {
    let [s0, s1, s2, s3] = a.look_up(&BOXES, [0, 1, 0, 1]);
    let (b, c, d) = ((b ^ s0) + s1, c + s2, d ^ s3);
    let a = a.rotate_right(24);
    match round % 4 {
        0 => [b, c, d, a + d],
        1 => [b, c, d, a + b],
        _ => [b, c, d, a],
    }
}

#[inline(always)]
fn mix_backwards<I: Lookup<N>, const N: usize>(
    [a, b, c, d]: State<I, N>,
    round: usize,
) -> State<I, N> {
    let a = match round % 4 {
        2 => a - d,
        3 => a - b,
        _ => a,
    };
    let [s0, s1, s2, s3] = a.look_up(&BOXES, [1, 0, 1, 0]);
    [b ^ s0, c - s3, (d - s2) ^ s1, a.rotate_left(24)]
}

/// The two halves of the keyed rounds differ in which words take the outputs of E.
#[derive(Clone, Copy)]
enum Half {
    Early,
    Late,
}

#[inline(always)]
fn keyed_round<I: Lookup<N>, const N: usize>(
    [a, b, c, d]: State<I, N>,
    keys: &[u32; 2],
    half: Half,
) -> State<I, N> {
    let rotated = a.rotate_left(13);
    let [left, middle, right] = e(a, rotated, keys);
    match half {
        Half::Early => [b + left, c + middle, d ^ right, rotated],
        Half::Late => [b ^ right, c + middle, d + left, rotated],
    }
}

#[inline(always)]
fn undo_keyed_round<I: Lookup<N>, const N: usize>(
    [rotated, b, c, d]: State<I, N>,
    keys: &[u32; 2],
    half: Half,
) -> State<I, N> {
    let a = rotated.rotate_right(13);
    let [left, middle, right] = e(a, rotated, keys);
    match half {
        Half::Early => [b ^ right, c - middle, d - left, a],
        Half::Late => [b - left, c - middle, d ^ right, a],
    }
}

/// The E-function of `word`, which is also given `rotated` left by 13 bits.
#[inline(always)]
fn e<I: Lookup<N>, const N: usize>(
    word: Words<I, N>,
    rotated: Words<I, N>,
    &[addend, multiplier]: &[u32; 2],
) -> [Words<I, N>; 3] {
    let (sum, product) = (word + addend, rotated.multiply(multiplier));
    let (first, second) = (product.rotate_left(5), product.rotate_left(10));
    let left = first ^ second ^ sum.look_up_9_bits(&BOXES);
    [left.rotate_left_by(second), sum.rotate_left_by(first), second]
}
