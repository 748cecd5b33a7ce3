//! CAST-128 on many blocks, in the layout of [`halves`](crate::ciphers::halves).

use super::Cast128;
use super::tables::ROUND_BOXES;
use crate::Direction;
use crate::ciphers::halves::{Half, OnHalves};

impl OnHalves for Cast128 {
    #[inline(always)]
    fn crypt_halves(&self, direction: Direction, states: &mut [[Half; 2]]) {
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
fn f(kind: usize, x: Half, mask: u32, bits: u32) -> Half {
    let masked = match kind {
        0 => x + mask,
        1 => x ^ mask,
        _ => x.splat(mask) - x,
    };
    let [d, c, b, a] = masked.rotate_left_by(x.splat(bits)).look_up(&ROUND_BOXES, [3, 2, 1, 0]);
    match kind {
        0 => (a ^ b) - c + d,
        1 => (a - b + c) ^ d,
        _ => ((a + b) ^ c) - d,
    }
}
