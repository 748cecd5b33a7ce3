//! The AVX-512 kernel of Blowfish and CAST-128, whose blocks are two big-endian words.
//!
//! A batch has the left halves of 64 blocks in four vectors, and their right halves in four more.
//! The look-ups are byte permutations, which do a whole batch at once. Narrower vectors must load
//! each entry by itself, and then gain nothing over interleaved scalar code.

use super::batches::{Batch, Interleaved, in_turns};
use crate::Direction;
use crate::simd::lookup::Words;
use crate::simd::x86::Width512;
use crate::simd::{Isa, Simd};

pub(super) type Half = Words<Width512, 4>;

/// A cipher that has rounds for this layout.
pub(super) trait OnHalves: Interleaved<4> {
    /// Takes the batches through each round in turn. Must be `#[inline(always)]`.
    fn crypt_halves(&self, direction: Direction, states: &mut [[Half; 2]]);
}

pub(super) fn process(
    simd: Width512,
    key: &impl OnHalves,
    direction: Direction,
    blocks: &mut [u8],
) {
    let batch = Batch { blocks: Half::BLOCKS, worth_padding: 21 };
    batch.run(key, direction, blocks, |batches| crypt(simd, key, direction, batches));
}

#[inline(never)]
fn crypt(simd: Width512, key: &impl OnHalves, direction: Direction, batches: &mut [u8]) {
    simd.run(
        #[inline(always)]
        move || {
            in_turns(
                batches,
                8 * Half::BLOCKS,
                [[Words { isa: simd, vectors: [simd.zero(); 4] }; 2]; 4],
                #[inline(always)]
                |batch| swap_bytes(Words::load(simd, batch)),
                #[inline(always)]
                |states| key.crypt_halves(direction, states),
                #[inline(always)]
                |state, batch| Words::store(swap_bytes(state), batch),
            )
        },
    );
}

#[inline(always)]
fn swap_bytes([left, right]: [Half; 2]) -> [Half; 2] {
    [left.swap_bytes(), right.swap_bytes()]
}
