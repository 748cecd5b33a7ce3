//! Byte slicing. A *plane* is a vector that holds the same byte of many words or blocks.

use super::transpose::{load_vectors, store_vectors, words32};
use super::{Shuffle, ShuffleSimd, Simd, Vector, each};

/// From four vectors of 32-bit words to a plane for each byte, the least significant first.
#[inline(always)]
pub(crate) fn split_words<S: ShuffleSimd>(simd: S, words: [S::V; 4]) -> [S::V; 4] {
    const BY_BYTE: &[u8; 16] = &[0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15];
    // Below AVX-512, the compiler would merge this with the transposition into more shuffles.
    let by_byte =
        simd.splat128(if S::BYTES < 64 { std::hint::black_box(BY_BYTE) } else { BY_BYTE });
    words32(each!(4, |i| words[i].shuffle_bytes(by_byte)))
}

/// The inverse of [`split_words`].
#[inline(always)]
pub(crate) fn join_words<V: Vector>([w, x, y, z]: [V; 4]) -> [V; 4] {
    let (a, b, c, d) = (w.zip_low8(x), y.zip_low8(z), w.zip_high8(x), y.zip_high8(z));
    [a.zip_low16(b), a.zip_high16(b), c.zip_low16(d), c.zip_high16(d)]
}

/// Reads `S::BYTES` blocks of 16 bytes as a plane for each byte.
#[inline(always)]
pub(crate) fn load_blocks<S: Simd>(simd: S, blocks: &[u8]) -> [S::V; 16] {
    transpose(load_vectors(simd, blocks))
}

#[inline(always)]
pub(crate) fn store_blocks<S: Simd>(simd: S, planes: [S::V; 16], blocks: &mut [u8]) {
    store_vectors(simd, transpose(planes), blocks);
}

/// Transposes the 16×16 matrix of bytes in each segment, as a 4×4 matrix of 4×4 matrices.
#[inline(always)]
fn transpose<V: Vector>(rows: [V; 16]) -> [V; 16] {
    let bands = each!(4, |band| join_words(each!(4, |i| rows[4 * band + i])));
    let columns = each!(4, |column| words32(each!(4, |band| bands[band][column])));
    each!(16, |i| columns[i / 4][i % 4])
}
