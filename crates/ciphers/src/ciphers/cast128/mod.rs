//! CAST-128 (RFC 2144): a Feistel cipher with three kinds of round, in turn.

mod schedule;
mod tables;
#[cfg(target_arch = "x86_64")]
mod wide;

use zeroize::Zeroize;

use super::batches::{Interleaved, interleaved};
use crate::Direction;
use crate::block::{BlockCipher, load_be, store_be, wide_kernels};
use crate::catalogue::{Construction, Family, KeyLens, Naming, Security, Status};
use crate::simd::scalar::{early_entry, entry, grouped};
use tables::ROUND_BOXES;

pub(crate) static FAMILY: Family = Family {
    name: "cast-128",
    title: "CAST-128",
    aliases: &[("cast5", None), ("cast", None), ("cast128", None)],
    naming: Naming::Plain,
    key_lens: KeyLens::range(5, 16, 1),
    default_key_len: 16,
    security: Security::new(Status::Weak, "64-bit blocks collide after a few gigabytes"),
    construction: Construction::block::<Cast128>(),
};

#[derive(Default)]
struct Cast128 {
    masks: [u32; 16],
    rotations: [u32; 16],
    /// 12 for keys of up to 80 bits, otherwise 16.
    rounds: usize,
}

impl Cast128 {
    /// Round number `round`, counted from 0.
    #[inline(always)]
    fn round<const N: usize>(&self, round: usize, [left, right]: [u32; 2]) -> [u32; 2] {
        let mask = self.masks[round];
        let masked = match round % 3 {
            0 => mask.wrapping_add(right),
            1 => mask ^ right,
            _ => mask.wrapping_sub(right),
        };
        let word = masked.rotate_left(self.rotations[round]);
        let [s1, s2, s3, s4] = &ROUND_BOXES.words;
        let (d, c) = (entry(s4, word, 0), entry(s3, word, 1));
        // One block wants the least latency, and several the fewest instructions.
        let (b, a) = if N == 1 {
            (early_entry(s2, word, 2), entry(s1, word, 3))
        } else {
            let upper = grouped(word >> 16);
            (entry(s2, upper, 0), entry(s1, grouped(upper), 1))
        };
        let sum = match round % 3 {
            0 => left ^ grouped(a ^ b).wrapping_add(grouped(d.wrapping_sub(c))),
            1 => grouped(left ^ d) ^ a.wrapping_add(c).wrapping_sub(b),
            _ => left ^ (a.wrapping_add(b) ^ c).wrapping_sub(d),
        };
        [right, sum]
    }

    #[inline(always)]
    fn crypt<const N: usize>(
        &self,
        direction: Direction,
        mut blocks: [[u32; 2]; N],
    ) -> [[u32; 2]; N] {
        // Written out, so that each round's kind is known when it is compiled.
        macro_rules! rounds {
            ($($round:literal)*) => {$(
                for block in &mut blocks {
                    *block = self.round::<N>($round, *block);
                }
            )*};
        }
        if direction == Direction::Encrypt {
            rounds!(0 1 2 3 4 5 6 7 8 9 10 11);
            if self.rounds == 16 {
                rounds!(12 13 14 15);
            }
        } else {
            if self.rounds == 16 {
                rounds!(15 14 13 12);
            }
            rounds!(11 10 9 8 7 6 5 4 3 2 1 0);
        }
        blocks.map(|[left, right]| [right, left])
    }
}

impl Interleaved<4> for Cast128 {
    #[inline(always)]
    fn crypt_together(&self, direction: Direction, blocks: [Self::Block; 4]) -> [Self::Block; 4] {
        self.crypt(direction, blocks)
    }
}

impl BlockCipher for Cast128 {
    const BLOCK_LEN: usize = 8;
    type Block = [u32; 2];

    fn set_key(&mut self, key: &[u8], _: u16) {
        schedule::expand(key, [&mut self.masks, &mut self.rotations]);
        self.rotations.iter_mut().for_each(|bits| *bits %= 32);
        self.rounds = if key.len() <= 10 { 12 } else { 16 };
    }

    #[inline(always)]
    fn load(bytes: &[u8]) -> Self::Block {
        load_be(bytes).map(grouped)
    }

    #[inline(always)]
    fn store(block: Self::Block, bytes: &mut [u8]) {
        store_be(block.map(grouped), bytes);
    }

    #[inline(always)]
    fn encrypt(&self, block: Self::Block) -> Self::Block {
        self.crypt(Direction::Encrypt, [block])[0]
    }

    #[inline(always)]
    fn decrypt(&self, block: Self::Block) -> Self::Block {
        self.crypt(Direction::Decrypt, [block])[0]
    }

    wide_kernels! {
        avx512 => variable_time("permuted") super::halves::process,
        portable => variable_time("interleaved") interleaved,
    }
}

impl Drop for Cast128 {
    fn drop(&mut self) {
        self.masks.zeroize();
        self.rotations.zeroize();
    }
}
