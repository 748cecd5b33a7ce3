//! Turns blocks that lie side by side in memory into one vector for each word, and back.

use super::{Simd, Vector, each};

#[inline(always)]
pub(crate) fn load_vectors<S: Simd, const N: usize>(simd: S, bytes: &[u8]) -> [S::V; N] {
    let bytes = &bytes[..N * S::BYTES];
    each!(N, |i| simd.load(&bytes[i * S::BYTES..]))
}

#[inline(always)]
pub(crate) fn store_vectors<S: Simd, const N: usize>(
    simd: S,
    vectors: [S::V; N],
    bytes: &mut [u8],
) {
    let bytes = &mut bytes[..N * S::BYTES];
    for (i, vector) in vectors.iter().enumerate() {
        simd.store(*vector, &mut bytes[i * S::BYTES..]);
    }
}

/// Transposes the 2×2 matrix of 64-bit words in each segment.
#[inline(always)]
pub(crate) fn words64<V: Vector>([a, b]: [V; 2]) -> [V; 2] {
    [a.zip_low64(b), a.zip_high64(b)]
}

/// Transposes the 4×4 matrix of 32-bit words in each segment.
#[inline(always)]
pub(crate) fn words32<V: Vector>([a, b, c, d]: [V; 4]) -> [V; 4] {
    let [w, x] = words64([a.zip_low32(b), c.zip_low32(d)]);
    let [y, z] = words64([a.zip_high32(b), c.zip_high32(d)]);
    [w, x, y, z]
}

/// From two blocks of four 16-bit words a segment to one vector for each word.
#[inline(always)]
pub(crate) fn gather_words16<V: Vector>([a, b, c, d]: [V; 4]) -> [V; 4] {
    let (a, b, c, d) = (a.zip_low16(b), a.zip_high16(b), c.zip_low16(d), c.zip_high16(d));
    let [w, x] = words64([a.zip_low16(b), c.zip_low16(d)]);
    let [y, z] = words64([a.zip_high16(b), c.zip_high16(d)]);
    [w, x, y, z]
}

/// The inverse of [`gather_words16`].
#[inline(always)]
pub(crate) fn scatter_words16<V: Vector>([w, x, y, z]: [V; 4]) -> [V; 4] {
    let (a, b, c, d) = (w.zip_low16(x), y.zip_low16(z), w.zip_high16(x), y.zip_high16(z));
    [a.zip_low32(b), a.zip_high32(b), c.zip_low32(d), c.zip_high32(d)]
}

/// The loads and stores of [`Isa`](super::Isa), which are the same for every [`Simd`].
macro_rules! block_loads {
    () => {
        #[inline(always)]
        fn load64(self, bytes: &[u8]) -> Self::V64 {
            self.load(bytes)
        }

        #[inline(always)]
        fn store64(self, words: Self::V64, bytes: &mut [u8]) {
            self.store(words, bytes)
        }

        block_loads!(load16x4, store16x4, 4, gather_words16, scatter_words16);
        block_loads!(load32x4, store32x4, 4, words32, words32);
        block_loads!(load64x2, store64x2, 2, words64, words64);
    };
    ($load:ident, $store:ident, $count:literal, $gather:ident, $scatter:ident) => {
        #[inline(always)]
        fn $load(self, bytes: &[u8]) -> [Self::V64; $count] {
            $crate::simd::transpose::$gather($crate::simd::transpose::load_vectors(self, bytes))
        }

        #[inline(always)]
        fn $store(self, words: [Self::V64; $count], bytes: &mut [u8]) {
            let vectors = $crate::simd::transpose::$scatter(words);
            $crate::simd::transpose::store_vectors(self, vectors, bytes)
        }
    };
}
pub(super) use block_loads;
