//! CAST-128 on many blocks: their left halves in four vectors, and their right halves in four.
//!
//! One block alone leaves the processor waiting for loads. Here the look-ups of different blocks
//! overlap, and with AVX-512 they are byte permutations that do 64 at a time.

use super::Cast128;
use super::tables::ROUND_BOXES;
use crate::Direction;
use crate::ciphers::batches::Batch;
use crate::simd::lookup::{Lookup, Words};

pub(super) fn process<I: Lookup<4>>(
    isa: I,
    key: &Cast128,
    direction: Direction,
    blocks: &mut [u8],
) {
    let batch = Batch { blocks: Words::<I, 4>::BLOCKS, worth_padding: 24 };
    batch.run(key, direction, blocks, |batches| crypt(isa, key, direction, batches));
}

#[inline(never)]
fn crypt<I: Lookup<4>>(isa: I, key: &Cast128, direction: Direction, batches: &mut [u8]) {
    isa.run(
        #[inline(always)]
        || {
            for batch in batches.chunks_exact_mut(8 * Words::<I, 4>::BLOCKS) {
                let [left, right] = Words::<I, 4>::load(isa, batch);
                let (mut left, mut right) = (left.swap_bytes(), right.swap_bytes());
                for step in 0..key.rounds {
                    let round = match direction {
                        Direction::Encrypt => step,
                        Direction::Decrypt => key.rounds - 1 - step,
                    };
                    (left, right) = (right, left ^ f(right, key, round % 16));
                }
                Words::store([right.swap_bytes(), left.swap_bytes()], batch);
            }
        },
    );
}

#[inline(always)]
fn f<I: Lookup<4>>(x: Words<I, 4>, key: &Cast128, round: usize) -> Words<I, 4> {
    let (mask, bits) = (x.splat(key.masks[round]), key.rotations[round]);
    match round % 3 {
        0 => {
            let [d, c, b, a] = substitute(mask + x, bits);
            (a ^ b) - c + d
        }
        1 => {
            let [d, c, b, a] = substitute(mask ^ x, bits);
            (a - b + c) ^ d
        }
        _ => {
            let [d, c, b, a] = substitute(mask - x, bits);
            ((a + b) ^ c) - d
        }
    }
}

#[inline(always)]
fn substitute<I: Lookup<4>>(masked: Words<I, 4>, bits: u32) -> [Words<I, 4>; 4] {
    masked.rotate_left_by(masked.splat(bits)).look_up(&ROUND_BOXES, [3, 2, 1, 0])
}
