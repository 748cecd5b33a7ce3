//! [`logic`](crate::simd::logic) and [`arithmetic`](crate::simd::arithmetic) for x86-64.

use std::arch::x86_64::*;

use super::{AVX2, SSE2, SSSE3, Width128, Width256, Width512, Xmm, Ymm, Zmm, binary};
use crate::simd::arithmetic::{Arithmetic32, Compare16, Lookup64, table_bytes};
use crate::simd::logic::Logic;
use crate::simd::{Lanes16, Portable, Shuffle, ShuffleSimd, Simd, Vector, each};

impl<const LEVEL: u8> Logic for Xmm<LEVEL> {}
impl<const LEVEL: u8> Logic for Ymm<LEVEL> {}

impl Logic for Zmm {
    const TERNARY: bool = true;

    #[inline(always)]
    fn ternary<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        // SAFETY: these vectors came from the AVX-512 token.
        Self(unsafe { _mm512_ternarylogic_epi32::<TABLE>(a.0, b.0, c.0) })
    }
}

impl<const LEVEL: u8> Arithmetic32 for Ymm<LEVEL> {
    binary!(mul32 = _mm256_mullo_epi32;);

    #[inline(always)]
    fn rotl32_by(self, counts: Self) -> Self {
        let (near, far) = counts.shifts_of_rotation();
        // SAFETY: this vector came from a token for AVX2 or above.
        unsafe { Self(_mm256_sllv_epi32(self.0, near)) | Self(_mm256_srlv_epi32(self.0, far)) }
    }

    #[inline(always)]
    fn rotr32_by(self, counts: Self) -> Self {
        let (near, far) = counts.shifts_of_rotation();
        // SAFETY: this vector came from a token for AVX2 or above.
        unsafe { Self(_mm256_srlv_epi32(self.0, near)) | Self(_mm256_sllv_epi32(self.0, far)) }
    }
}

impl<const LEVEL: u8> Ymm<LEVEL> {
    /// The low five bits of each lane, and 32 less that.
    #[inline(always)]
    fn shifts_of_rotation(self) -> (__m256i, __m256i) {
        // SAFETY: this vector came from a token for AVX2 or above.
        unsafe {
            let near = _mm256_and_si256(self.0, _mm256_set1_epi32(31));
            (near, _mm256_sub_epi32(_mm256_set1_epi32(32), near))
        }
    }
}

impl Arithmetic32 for Zmm {
    binary! {
        mul32 = _mm512_mullo_epi32;
        rotl32_by = _mm512_rolv_epi32;
        rotr32_by = _mm512_rorv_epi32;
    }
}

impl<const LEVEL: u8> Compare16 for Xmm<LEVEL> {
    #[inline(always)]
    fn increment_if_at_most(self, a: Self, b: Self) -> Self {
        // SAFETY: every x86-64 processor has SSE2.
        self.sub16(Self(unsafe { _mm_cmpeq_epi16(_mm_subs_epu16(a.0, b.0), _mm_setzero_si128()) }))
    }
}

impl<const LEVEL: u8> Compare16 for Ymm<LEVEL> {
    #[inline(always)]
    fn increment_if_at_most(self, a: Self, b: Self) -> Self {
        // SAFETY: this vector came from a token for AVX2 or above.
        self.sub16(a.eq16(Self(unsafe { _mm256_min_epu16(a.0, b.0) })))
    }

    #[inline(always)]
    fn replace_if_equal(self, a: Self, b: Self, other: Self) -> Self {
        // SAFETY: this vector came from a token for AVX2 or above.
        Self(unsafe { _mm256_blendv_epi8(self.0, other.0, a.eq16(b).0) })
    }
}

impl Compare16 for Zmm {
    #[inline(always)]
    fn increment_if_at_most(self, a: Self, b: Self) -> Self {
        // SAFETY: this vector came from the AVX-512 token.
        Self(unsafe {
            let at_most = _mm512_cmple_epu16_mask(a.0, b.0);
            _mm512_mask_add_epi16(self.0, at_most, self.0, _mm512_set1_epi16(1))
        })
    }

    #[inline(always)]
    fn replace_if_equal(self, a: Self, b: Self, other: Self) -> Self {
        // SAFETY: this vector came from the AVX-512 token.
        Self(unsafe { _mm512_mask_mov_epi16(self.0, _mm512_cmpeq_epi16_mask(a.0, b.0), other.0) })
    }
}

/// Without a byte shuffle, each lane is looked up on its own.
impl Lookup64 for Width128<SSE2> {
    type Table = [u16; 64];

    #[inline(always)]
    fn table64(self, words: &[u16; 64]) -> Self::Table {
        *words
    }

    #[inline(always)]
    fn look_up64(self, table: &Self::Table, indices: Xmm<SSE2>) -> Xmm<SSE2> {
        let mut bytes = [0; 16];
        self.store(indices, &mut bytes);
        for lane in bytes.as_chunks_mut().0 {
            *lane = Portable.look_up64(table, u16::from_le_bytes(*lane)).to_le_bytes();
        }
        self.load(&bytes)
    }
}

macro_rules! lookup_by_shuffles {
    ($($token:ty),*) => {$(
        impl Lookup64 for $token {
            type Table = [Self::V16; 8];

            #[inline(always)]
            fn table64(self, words: &[u16; 64]) -> Self::Table {
                row_differences(self, words)
            }

            #[inline(always)]
            fn look_up64(self, table: &Self::Table, indices: Self::V16) -> Self::V16 {
                sum_of_rows(self, table, indices)
            }
        }
    )*};
}
lookup_by_shuffles!(Width128<SSSE3>, Width256<AVX2>);

/// The table in rows of 16 bytes, each XORed with the one before.
#[inline(always)]
fn row_differences<S: Simd>(simd: S, words: &[u16; 64]) -> [S::V; 8] {
    let bytes = table_bytes(words);
    let rows = each!(8, |row| simd.splat128(&bytes.as_chunks().0[row]));
    each!(8, |row| if row == 0 { rows[0] } else { rows[row] ^ rows[row - 1] })
}

/// A shuffle ignores bits 4 to 6 of an index and gives zero for a negative one. Counting the index
/// down by 16 a row therefore sums the differences up to its own row, with no comparison or blend.
#[inline(always)]
fn sum_of_rows<S: ShuffleSimd>(simd: S, differences: &[S::V; 8], indices: S::V) -> S::V {
    let first_byte = (indices & simd.splat16(63)).mul16(simd.splat16(0x0202));
    let mut offsets = first_byte | simd.splat16(0x0100);
    let mut sum = simd.zero();
    for row in differences {
        sum = sum ^ row.shuffle_bytes(offsets);
        offsets = offsets.add8(simd.splat8(16u8.wrapping_neg()));
    }
    sum
}

impl Lookup64 for Width512 {
    type Table = [Zmm; 2];

    #[inline(always)]
    fn table64(self, words: &[u16; 64]) -> Self::Table {
        let bytes = table_bytes(words);
        [self.load(&bytes), self.load(&bytes[64..])]
    }

    #[inline(always)]
    fn look_up64(self, [low, high]: &Self::Table, indices: Zmm) -> Zmm {
        // SAFETY: the token proves AVX-512.
        Zmm(unsafe { _mm512_permutex2var_epi16(low.0, indices.0, high.0) })
    }
}
