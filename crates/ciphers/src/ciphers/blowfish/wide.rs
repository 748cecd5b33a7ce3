//! Blowfish on many blocks, in the layout of [`halves`](crate::ciphers::halves).

use super::Blowfish;
use crate::Direction;
use crate::ciphers::halves::OnHalves;
use crate::simd::lookup::{Mix, MixedLookup, Operand, Words};

impl OnHalves for Blowfish {
    #[inline(always)]
    fn crypt_halves<I: MixedLookup<N>, const N: usize>(
        &self,
        direction: Direction,
        states: &mut [[Words<I, N>; 2]],
    ) {
        let [first, p @ .., last] = &self.p[direction as usize];
        for [left, _] in &mut *states {
            *left = *left ^ *first as u32;
        }
        for (round, &round_key) in p.iter().enumerate() {
            let (source, target) = (round % 2, 1 - round % 2);
            for state in &mut *states {
                let mixed = I::look_up_and_mix::<F>(&state[source], &self.boxes);
                state[target] = state[target] ^ round_key as u32 ^ mixed;
            }
        }
        for [left, right] in states {
            (*left, *right) = (*right ^ *last as u32, *left);
        }
    }
}

struct F;

impl Mix for F {
    #[inline(always)]
    fn mix<W: Operand>([a, b, c, d]: [W; 4]) -> W {
        ((a + b) ^ c) + d
    }
}
