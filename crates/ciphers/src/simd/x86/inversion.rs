//! Linear maps and inversion with GFNI, and on AVX2 without VAES.

use std::arch::x86_64::*;

use super::{AVX2, Width256, Width512, Ymm, Zmm};
use crate::simd::Isa;
use crate::simd::inversion::{Inversion, Map, ThroughAes};

impl Inversion for Width512 {
    #[inline(always)]
    fn map(self, bytes: Zmm, map: &Map) -> Zmm {
        // SAFETY: the token proves AVX-512 with GFNI.
        Zmm(unsafe { _mm512_gf2p8affine_epi64_epi8::<0>(bytes.0, self.splat64(map.matrix).0) })
    }

    #[inline(always)]
    fn map_inverse(self, bytes: Zmm, map: &Map) -> Zmm {
        // SAFETY: the token proves AVX-512 with GFNI.
        Zmm(unsafe { _mm512_gf2p8affineinv_epi64_epi8::<0>(bytes.0, self.splat64(map.matrix).0) })
    }
}

/// The AES round is a small part of an S-box, so it pays to split a wide register just for that.
impl ThroughAes for Width256<AVX2> {
    #[inline(always)]
    fn last_round(self, state: Ymm<AVX2>, key: Ymm<AVX2>) -> Ymm<AVX2> {
        // SAFETY: the token proves AVX2 and AES-NI.
        Ymm(unsafe {
            let low = _mm_aesenclast_si128(
                _mm256_castsi256_si128(state.0),
                _mm256_castsi256_si128(key.0),
            );
            let high = _mm_aesenclast_si128(
                _mm256_extracti128_si256::<1>(state.0),
                _mm256_extracti128_si256::<1>(key.0),
            );
            _mm256_set_m128i(high, low)
        })
    }
}
