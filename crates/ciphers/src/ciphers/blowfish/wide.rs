//! Blowfish on many blocks: their left halves in four vectors, and their right halves in four.
//!
//! One block alone leaves the processor waiting for loads. Here the look-ups of different blocks
//! overlap, and with AVX-512 they are byte permutations that do 64 at a time.

use super::Blowfish;
use crate::Direction;
use crate::ciphers::batches::Batch;
use crate::simd::lookup::{Lookup, Tables, Words};

pub(super) fn process<I: Lookup<4>>(
    isa: I,
    key: &Blowfish,
    direction: Direction,
    blocks: &mut [u8],
) {
    let batch = Batch { blocks: Words::<I, 4>::BLOCKS, worth_padding: 24 };
    batch.run(key, direction, blocks, |batches| crypt(isa, key, direction, batches));
}

#[inline(never)]
fn crypt<I: Lookup<4>>(isa: I, key: &Blowfish, direction: Direction, batches: &mut [u8]) {
    let p = &key.p[direction as usize];
    isa.run(
        #[inline(always)]
        || {
            for batch in batches.chunks_exact_mut(8 * Words::<I, 4>::BLOCKS) {
                let [left, right] = Words::<I, 4>::load(isa, batch);
                let (mut left, mut right) = (left.swap_bytes() ^ p[0] as u32, right.swap_bytes());
                for &round_key in &p[1..17] {
                    (left, right) = (right ^ round_key as u32 ^ f(left, &key.boxes), left);
                }
                Words::store([(right ^ p[17] as u32).swap_bytes(), left.swap_bytes()], batch);
            }
        },
    );
}

#[inline(always)]
fn f<I: Lookup<4>>(x: Words<I, 4>, s: &Tables<4>) -> Words<I, 4> {
    let [d, c, b, a] = x.look_up(s, [3, 2, 1, 0]);
    ((a + b) ^ c) + d
}
