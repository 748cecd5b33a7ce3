//! Twofish on many blocks. Each word of the state fills four vectors, which suits the additions
//! and rotations. For the function g they are split into four planes of bytes, where an S-box is a
//! few shuffles and the MDS matrix needs no shifting.

use super::Twofish;
use super::tables::MDS;
use crate::Direction;
use crate::simd::lookup::Words;
use crate::simd::{ShuffleSimd, each, planes};

/// The distinct entries of the MDS matrix.
pub(super) const FACTORS: [u8; 3] = [0x01, 0x5b, 0xef];

/// The key's four S-boxes in a form that suits the instruction set `S`.
pub(super) trait SBoxes<S: ShuffleSimd> {
    /// Puts each plane through its S-box, and multiplies the result by each of [`FACTORS`].
    fn products(&self, simd: S, planes: [S::V; 4]) -> [[S::V; 3]; 4];
}

#[inline(never)]
pub(super) fn crypt<S: ShuffleSimd>(
    simd: S,
    key: &Twofish,
    sboxes: &impl SBoxes<S>,
    direction: Direction,
    batches: &mut [u8],
) {
    let (whitening, round_keys) = key.keys.split_at(8);
    let round_keys: &[[u32; 2]] = round_keys.as_chunks().0;
    let (first, last) = match direction {
        Direction::Encrypt => (&whitening[..4], &whitening[4..]),
        Direction::Decrypt => (&whitening[4..], &whitening[..4]),
    };
    simd.run(
        #[inline(always)]
        || {
            for batch in batches.chunks_exact_mut(16 * S::BYTES) {
                let block = Words::<S, 4>::load::<4>(simd, batch);
                let [mut a, mut b, mut c, mut d] = each!(4, |i| block[i] ^ first[i]);
                for step in 0..16 {
                    let (t0, t1) = (g(sboxes, a, 0), g(sboxes, b, 1));
                    let (f0, f1) = (t0 + t1, t0 + t1 + t1);
                    let (next_a, next_b) = match direction {
                        Direction::Encrypt => {
                            let [k0, k1] = round_keys[step];
                            ((c ^ (f0 + k0)).rotate_right(1), d.rotate_left(1) ^ (f1 + k1))
                        }
                        Direction::Decrypt => {
                            let [k0, k1] = round_keys[15 - step];
                            (c.rotate_left(1) ^ (f0 + k0), (d ^ (f1 + k1)).rotate_right(1))
                        }
                    };
                    (a, b, c, d) = (next_a, next_b, a, b);
                }
                Words::store([c ^ last[0], d ^ last[1], a ^ last[2], b ^ last[3]], batch);
            }
        },
    );
}

/// The function g of `words` rotated left by `rotation` bytes.
#[inline(always)]
fn g<S: ShuffleSimd>(sboxes: &impl SBoxes<S>, words: Words<S, 4>, rotation: usize) -> Words<S, 4> {
    let bytes = planes::split_words(words.isa, words.vectors);
    let products = sboxes.products(words.isa, each!(4, |i| bytes[(i + 4 - rotation) % 4]));
    words.with(planes::join_words(each!(4, |row| {
        let [a, b, c, d] = each!(4, |column| products[column][factor_at(row, column)]);
        a ^ b ^ c ^ d
    })))
}

/// Which of [`FACTORS`] an entry of the MDS matrix is.
#[inline(always)]
pub(super) const fn factor_at(row: usize, column: usize) -> usize {
    (MDS[row][column] == FACTORS[1]) as usize + 2 * (MDS[row][column] == FACTORS[2]) as usize
}
