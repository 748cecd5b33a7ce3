//! CAST-128 on many blocks, in the layout of [`halves`](crate::ciphers::halves).

use super::Cast128;
use super::tables::ROUND_BOXES;
use crate::Direction;
use crate::ciphers::halves::OnHalves;
use crate::simd::lookup::{Mix, MixedLookup, Operand, Words};

impl OnHalves for Cast128 {
    #[inline(always)]
    fn crypt_halves<I: MixedLookup<N>, const N: usize>(
        &self,
        direction: Direction,
        states: &mut [[Words<I, N>; 2]],
    ) {
        for step in 0..self.rounds {
            let round = match direction {
                Direction::Encrypt => step,
                Direction::Decrypt => self.rounds - 1 - step,
            };
            let (mask, bits) = (self.masks[round], self.rotations[round]);
            let (target, source) = (step % 2, 1 - step % 2);
            for state in &mut *states {
                state[target] = state[target] ^ f(round % 3, state[source], mask, bits);
            }
        }
        for [left, right] in states {
            (*left, *right) = (*right, *left);
        }
    }
}

#[inline(always)]
fn f<I: MixedLookup<N>, const N: usize>(
    kind: usize,
    x: Words<I, N>,
    mask: u32,
    bits: u32,
) -> Words<I, N> {
    let masked = match kind {
        0 => x + mask,
        1 => x ^ mask,
        _ => x.splat(mask) - x,
    };
    let indices = &masked.rotate_left_by(x.splat(bits));
    match kind {
        0 => I::look_up_and_mix::<Kind<0>>(indices, &ROUND_BOXES),
        1 => I::look_up_and_mix::<Kind<1>>(indices, &ROUND_BOXES),
        _ => I::look_up_and_mix::<Kind<2>>(indices, &ROUND_BOXES),
    }
}

struct Kind<const KIND: usize>;

impl<const KIND: usize> Mix for Kind<KIND> {
    #[inline(always)]
    fn mix<W: Operand>([a, b, c, d]: [W; 4]) -> W {
        match KIND {
            0 => (a ^ b) - c + d,
            1 => (a - b + c) ^ d,
            _ => ((a + b) ^ c) - d,
        }
    }
}
