//! Poly1305 with one block in each 64-bit lane.
//!
//! With `n` lanes in all, each lane takes every `n`th block and multiplies by `r^n`. At the end the
//! lanes are multiplied by `r^n` down to `r`, and summed. `SETS` registers hide the latency.

use super::Residue;
use super::radix::Radix;
use crate::simd::{Bits, Lanes64, Simd, each};

/// Blocks that count down to zero, to be loaded in the same lane order as the message.
const COUNTDOWN: [[u8; 16]; 8] = {
    let (mut blocks, mut i) = ([[0; 16]; 8], 0);
    while i < 8 {
        blocks[i][0] = 7 - i as u8;
        i += 1;
    }
    blocks
};

/// Adds the whole batches of `blocks`, which has at least one, to `sum`, and returns their length.
pub(super) fn absorb<S: Simd, R: Radix<S, LIMBS>, const LIMBS: usize, const SETS: usize>(
    radix: R,
    r: u128,
    sum: &mut Residue,
    blocks: &[u8],
) -> usize {
    let simd = radix.simd();
    let set_len = 2 * S::BYTES;
    let len = blocks.len() - blocks.len() % (SETS * set_len);
    simd.run(
        #[inline(always)]
        || {
            let (mut weights, set_step) = powers(radix, splat(radix, Residue { low: r, top: 0 }));
            let mut step = set_step;
            for _ in 1..SETS {
                step = radix.multiply(step, set_step);
            }

            let (first, later) = blocks[..len].split_at(SETS * set_len);
            let mut sets = each!(SETS, |set| load(radix, &first[set * set_len..]));
            let first_lane = simd.widen(simd.narrow().load(&u128::from(u64::MAX).to_le_bytes()));
            let earlier = splat(radix, *sum);
            sets[0] = add(sets[0], each!(LIMBS, |i| earlier[i] & first_lane));
            for batch in later.chunks_exact(SETS * set_len) {
                sets = each!(SETS, |set| add(
                    radix.multiply(sets[set], step),
                    load(radix, &batch[set * set_len..])
                ));
            }

            let mut total = radix.multiply(sets[SETS - 1], weights);
            for set in (0..SETS - 1).rev() {
                weights = radix.multiply(weights, set_step);
                total = add(total, radix.multiply(sets[set], weights));
            }
            *sum = sum_lanes(radix, total);
        },
    );
    len
}

/// `r^lanes` down to `r` across the lanes, and `r^lanes` in all of them, by square and multiply.
#[inline(always)]
fn powers<S: Simd, R: Radix<S, LIMBS>, const LIMBS: usize>(
    radix: R,
    r: [S::V; LIMBS],
) -> ([S::V; LIMBS], [S::V; LIMBS]) {
    let simd = radix.simd();
    let (lanes, one) = (S::BYTES / 8, simd.splat64(1));
    let [mut exponents, _] = simd.load64x2(COUNTDOWN[8 - lanes..].as_flattened());
    let (mut weights, mut square) = (r, r);
    for _ in 0..lanes.ilog2() {
        let is_even = (exponents & one).add64(simd.splat64(u64::MAX));
        let mut factor = each!(LIMBS, |i| square[i].and_not(is_even));
        factor[0] = factor[0] | (one & is_even);
        weights = radix.multiply(weights, factor);
        square = radix.multiply(square, square);
        exponents = exponents.shr64(1);
    }
    (weights, square)
}

#[inline(always)]
fn add<V: Lanes64, const LIMBS: usize>(a: [V; LIMBS], b: [V; LIMBS]) -> [V; LIMBS] {
    each!(LIMBS, |i| a[i].add64(b[i]))
}

/// Cuts numbers of three 64-bit words into limbs.
#[inline(always)]
fn split<S: Simd, R: Radix<S, LIMBS>, const LIMBS: usize>(
    radix: R,
    words: [S::V; 3],
) -> [S::V; LIMBS] {
    let mask = radix.simd().splat64((1 << R::BITS) - 1);
    each!(LIMBS, |i| {
        let (word, shift) = (i * R::BITS as usize / 64, i as u32 * R::BITS % 64);
        let limb = words[word].shr64(shift);
        let limb =
            if shift + R::BITS > 64 { limb | words[word + 1].shl64(64 - shift) } else { limb };
        if i == LIMBS - 1 { limb } else { limb & mask }
    })
}

#[inline(always)]
fn load<S: Simd, R: Radix<S, LIMBS>, const LIMBS: usize>(radix: R, blocks: &[u8]) -> [S::V; LIMBS] {
    let [low, high] = radix.simd().load64x2(blocks);
    split(radix, [low, high, radix.simd().splat64(1)])
}

#[inline(always)]
fn splat<S: Simd, R: Radix<S, LIMBS>, const LIMBS: usize>(
    radix: R,
    value: Residue,
) -> [S::V; LIMBS] {
    let words = [value.low as u64, (value.low >> 64) as u64, value.top];
    split(radix, each!(3, |i| radix.simd().splat64(words[i])))
}

#[inline(always)]
fn sum_lanes<S: Simd, R: Radix<S, LIMBS>, const LIMBS: usize>(
    radix: R,
    limbs: [S::V; LIMBS],
) -> Residue {
    let (mut low, mut limb) = (0, 0);
    for (i, vector) in limbs.into_iter().enumerate() {
        let mut lanes = [[0; 8]; 8];
        radix.simd().store(vector, lanes.as_flattened_mut());
        limb = (limb >> R::BITS) + lanes.map(u64::from_le_bytes).iter().sum::<u64>();
        low |= u128::from(limb & ((1 << R::BITS) - 1)) << (i as u32 * R::BITS);
    }
    Residue::new(low, limb >> (128 - (LIMBS as u32 - 1) * R::BITS))
}
