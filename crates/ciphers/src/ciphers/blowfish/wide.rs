//! Blowfish on many blocks, in the layout of [`halves`](crate::ciphers::halves).

use super::Blowfish;
use crate::Direction;
use crate::ciphers::halves::{Half, OnHalves};

impl OnHalves for Blowfish {
    #[inline(always)]
    fn crypt_halves(&self, direction: Direction, states: &mut [[Half; 2]]) {
        let [first, p @ .., last] = &self.p[direction as usize];
        for [left, _] in &mut *states {
            *left = *left ^ *first as u32;
        }
        for (round, &round_key) in p.iter().enumerate() {
            let (source, target) = (round % 2, 1 - round % 2);
            for state in &mut *states {
                let [d, c, b, a] = state[source].look_up(&self.boxes, [3, 2, 1, 0]);
                state[target] = state[target] ^ round_key as u32 ^ (((a + b) ^ c) + d);
            }
        }
        for [left, right] in states {
            (*left, *right) = (*right ^ *last as u32, *left);
        }
    }
}
