//! [`logic`](super::logic) and [`arithmetic`](super::arithmetic) for 64-bit Arm.

use std::arch::aarch64::*;

use super::arithmetic::{Arithmetic32, Compare16, Lookup64, table_bytes};
use super::logic::Logic;
use super::neon::{Neon, Quad};
use super::{Isa, Lanes16, Simd, each};

/// The compiler finds NEON's bit selection by itself.
impl<const AES: bool> Logic for Quad<AES> {}

impl<const AES: bool> Arithmetic32 for Quad<AES> {
    #[inline(always)]
    fn mul32(self, other: Self) -> Self {
        // SAFETY: this vector came from a NEON token.
        Self::from_lanes(unsafe { vmulq_u32(self.lanes(), other.lanes()) })
    }

    /// A negative count shifts right.
    #[inline(always)]
    fn rotl32_by(self, counts: Self) -> Self {
        // SAFETY: this vector came from a NEON token.
        Self::from_lanes(unsafe {
            let left = vreinterpretq_s32_u32(vandq_u32(counts.lanes(), vdupq_n_u32(31)));
            let right = vsubq_s32(left, vdupq_n_s32(32));
            vorrq_u32(vshlq_u32(self.lanes(), left), vshlq_u32(self.lanes(), right))
        })
    }

    #[inline(always)]
    fn rotr32_by(self, counts: Self) -> Self {
        // SAFETY: this vector came from a NEON token.
        self.rotl32_by(Self::from_lanes(unsafe { vsubq_u32(vdupq_n_u32(0), counts.lanes()) }))
    }
}

impl<const AES: bool> Compare16 for Quad<AES> {
    #[inline(always)]
    fn increment_if_at_most(self, a: Self, b: Self) -> Self {
        // SAFETY: this vector came from a NEON token.
        self.sub16(Self::from_lanes(unsafe { vcleq_u16(a.lanes(), b.lanes()) }))
    }
}

impl<const AES: bool> Lookup64 for Neon<AES> {
    type Table = [uint8x16x4_t; 2];

    #[inline(always)]
    fn table64(self, words: &[u16; 64]) -> Self::Table {
        let bytes = table_bytes(words);
        let [a, b, c, d, e, f, g, h] = each!(8, |row| self.load(&bytes[16 * row..]).0);
        [uint8x16x4_t(a, b, c, d), uint8x16x4_t(e, f, g, h)]
    }

    /// Each look-up covers 64 bytes. The second leaves the lanes that are out of its range alone.
    #[inline(always)]
    fn look_up64(self, [low, high]: &Self::Table, indices: Quad<AES>) -> Quad<AES> {
        let offsets =
            (indices & self.splat16(63)).mul16(self.splat16(0x0202)) | self.splat16(0x0100);
        // SAFETY: the token proves NEON.
        Quad(unsafe {
            vqtbx4q_u8(vqtbl4q_u8(*low, offsets.0), *high, (offsets ^ self.splat8(64)).0)
        })
    }
}
