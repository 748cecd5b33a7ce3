//! IDEA, by Lai and Massey. No branch or address depends on the key or the data.
//!
//! Its multiplication is modulo the prime 65,537, with the word 0 standing for 65,536.

mod schedule;
mod wide;

use super::lanes;
use super::lazy::Lazy;
use crate::Kernel;
use crate::block::{BlockCipher, wide_kernels, wipe};
use crate::catalogue::{Construction, Family, KeyLens, Naming, Security, Status};
use crate::simd::scalar::grouped;
use crate::simd::{Isa, Portable, each};

pub(crate) static FAMILY: Family = Family {
    name: "idea",
    title: "IDEA",
    aliases: &[],
    naming: Naming::Plain,
    key_lens: KeyLens::only(16),
    default_key_len: 16,
    security: Security::new(Status::Weak, "64-bit blocks (Sweet32)"),
    construction: Construction::block::<Idea>(),
};

/// Six for each of the eight rounds, and four for the output transformation.
type Subkeys = [u16; 52];

struct Idea {
    encryption: Subkeys,
    /// These take 18 inversions, which most modes never need.
    decryption: Lazy<Subkeys>,
}

impl Idea {
    #[inline(always)]
    fn decryption(&self) -> &Subkeys {
        self.decryption.get_or_make(|| schedule::invert(&self.encryption))
    }
}

impl BlockCipher for Idea {
    const BLOCK_LEN: usize = 8;
    const BATCH_BLOCKS: usize = 128;
    const SCALAR_KERNEL: Kernel = Kernel::constant_time("scalar");
    type Block = [u16; 4];

    fn set_key(&mut self, key: &[u8], _: u16) {
        schedule::expand(key, &mut self.encryption);
        self.decryption.forget();
    }

    #[inline(always)]
    fn load(bytes: &[u8]) -> Self::Block {
        Portable.load16x4(bytes).map(u16::swap_bytes)
    }

    #[inline(always)]
    fn store(block: Self::Block, bytes: &mut [u8]) {
        Portable.store16x4(block.map(u16::swap_bytes), bytes);
    }

    #[inline(always)]
    fn encrypt(&self, block: Self::Block) -> Self::Block {
        rounds(&self.encryption, block)
    }

    #[inline(always)]
    fn decrypt(&self, block: Self::Block) -> Self::Block {
        rounds(self.decryption(), block)
    }

    wide_kernels! {
        avx512 | avx2 | sse2 | neon => constant_time("lanes") lanes::process::<4, _, _, _>,
    }
}

/// A 16-bit word in a whole register, so that no step has to clear the upper bits for the next.
type Word = u64;

#[inline(always)]
fn rounds(subkeys: &Subkeys, block: [u16; 4]) -> [u16; 4] {
    let [mut a, mut b, mut c, mut d] = block.map(Word::from);
    let (rounds, last) = subkeys.as_chunks::<6>();
    for k in rounds {
        (a, d) = (multiply(a, k[0].into()), multiply(d, k[3].into()));
        (b, c) = (add(b, k[1].into()), add(c, k[2].into()));
        let first = multiply(a ^ c, k[4].into());
        let second = multiply(add(b ^ d, first), k[5].into());
        let sum = add(first, second);
        (a, b, c, d) = (a ^ second, c ^ second, b ^ sum, d ^ sum);
    }
    let k = each!(4, |i| Word::from(last[i]));
    [multiply(a, k[0]), add(c, k[1]), add(b, k[2]), multiply(d, k[3])].map(|word| word as u16)
}

#[inline(always)]
fn add(x: Word, y: Word) -> Word {
    (x + y) & 0xffff
}

/// Multiplies in five cycles, with no reduction step and no branch.
///
/// The key becomes the 64-bit binary fraction `key / 65537`. Wrapping drops the whole part of its
/// product with `x`, which leaves `result / 65537`, and the top 16 bits of that are `result - 1`.
/// The missing one is added, and with it the product with 65,536 if `x` is 0: only then does
/// `x - 1` have upper bits to let it through.
#[inline(always)]
fn multiply(x: Word, key: Word) -> Word {
    const ONE: u64 = 1 << 48;
    let fraction = grouped((add(key, 0xffff) + 1) * (u64::MAX / 65537));
    let if_zero = grouped((fraction << 16).wrapping_add(ONE) ^ ONE);
    x.wrapping_mul(fraction).wrapping_add(x.wrapping_sub(1) & if_zero ^ ONE) >> 48
}

impl Default for Idea {
    fn default() -> Self {
        Self { encryption: [0; 52], decryption: Lazy::default() }
    }
}

impl Drop for Idea {
    fn drop(&mut self) {
        wipe(&mut self.encryption);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_multiplications_are_modulo_65537() {
        let value = |word: u16| if word == 0 { 65536 } else { u64::from(word) };
        for key in [0, 1, 2, 255, 256, 257, 0x7fff, 0x8000, 0x8001, 40503, 0xfffe, 0xffff] {
            for x in 0..=u16::MAX {
                let product = (value(x) * value(key) % 65537) as u16;
                assert_eq!(multiply(x.into(), key.into()), product.into(), "{x} * {key}");
                assert_eq!(wide::multiply(Portable, x, key), product, "{x} * {key}");
            }
        }
    }
}
