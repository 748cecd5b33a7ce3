//! Logic on three inputs, which AVX-512 does in one instruction, and the moves that bitslicing needs.

use super::{Bits, Isa, Lanes64, Portable, Simd, Vector, each, scalar};

pub(crate) trait Logic: Bits {
    /// Whether [`Self::ternary`] is one instruction.
    const TERNARY: bool = false;

    /// Each bit of the result is bit `4a + 2b + c` of `TABLE`.
    #[inline(always)]
    fn ternary<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        (0..8).filter(|row| TABLE >> row & 1 == 1).fold(a.and_not(a), |sum, row| {
            let literal = |input: Self, bit: i32| if row & bit == 0 { !input } else { input };
            sum | literal(a, 4) & literal(b, 2) & literal(c, 1)
        })
    }

    /// The bits of `ones` where `self` is set, and those of `zeros` elsewhere.
    #[inline(always)]
    fn select(self, ones: Self, zeros: Self) -> Self {
        if const { Self::TERNARY } {
            Self::ternary::<0xca>(self, ones, zeros)
        } else {
            (ones ^ zeros) & self ^ zeros
        }
    }

    #[inline(always)]
    fn xor3(self, b: Self, c: Self) -> Self {
        if const { Self::TERNARY } { Self::ternary::<0x96>(self, b, c) } else { self ^ b ^ c }
    }

    /// [`scalar::grouped`] on plain integers. Vectors hide their latency by other means.
    #[inline(always)]
    fn grouped(self) -> Self {
        self
    }
}

impl Logic for u16 {
    #[inline(always)]
    fn grouped(self) -> Self {
        scalar::grouped(u32::from(self)) as u16
    }
}

impl Logic for u32 {
    #[inline(always)]
    fn grouped(self) -> Self {
        scalar::grouped(self)
    }
}

impl Logic for u64 {}

/// An instruction set that can turn 64-bit blocks into *planes*, which hold one bit of each block.
pub(crate) trait Bitslice: Isa<V64: Logic> {
    /// Fills a vector with `mask`, which is all zeros or all ones.
    fn splat_mask(self, mask: i32) -> Self::V64;
    /// From eight vectors of blocks to a vector for each of their bytes.
    fn split_bytes(self, blocks: [Self::V64; 8]) -> [Self::V64; 8];
    /// The inverse of [`Self::split_bytes`].
    fn join_bytes(self, bytes: [Self::V64; 8]) -> [Self::V64; 8];

    /// From eight vectors of bytes to a plane for each bit, the least significant first, and back.
    #[inline(always)]
    fn transpose_bits(self, rows: [Self::V64; 8]) -> [Self::V64; 8] {
        transpose_fields(self, rows, 1)
    }
}

impl<S: Simd<V: Logic>> Bitslice for S {
    #[inline(always)]
    fn splat_mask(self, mask: i32) -> S::V {
        self.splat32(mask.cast_unsigned())
    }

    #[inline(always)]
    fn split_bytes(self, blocks: [S::V; 8]) -> [S::V; 8] {
        riffle(riffle(riffle(riffle(blocks))))
    }

    #[inline(always)]
    fn join_bytes(self, bytes: [S::V; 8]) -> [S::V; 8] {
        riffle(riffle(riffle(bytes)))
    }
}

impl Bitslice for Portable {
    #[inline(always)]
    fn splat_mask(self, mask: i32) -> u64 {
        i64::from(mask).cast_unsigned()
    }

    #[inline(always)]
    fn split_bytes(self, blocks: [u64; 8]) -> [u64; 8] {
        transpose_fields(self, blocks, 8)
    }

    #[inline(always)]
    fn join_bytes(self, bytes: [u64; 8]) -> [u64; 8] {
        self.split_bytes(bytes)
    }
}

/// A perfect shuffle of the 128 bytes in a segment of eight vectors. It rotates each byte's 7-bit
/// position left by one, so seven of them change nothing.
#[inline(always)]
fn riffle<V: Vector>([a, b, c, d, e, f, g, h]: [V; 8]) -> [V; 8] {
    let (low, high) = (V::zip_low8, V::zip_high8);
    [low(a, e), high(a, e), low(b, f), high(b, f), low(c, g), high(c, g), low(d, h), high(d, h)]
}

/// Transposes every 8×8 matrix of fields that are `width` bits wide, 1 or 8.
#[inline(always)]
fn transpose_fields<I: Isa<V64: Logic>>(isa: I, rows: [I::V64; 8], width: u32) -> [I::V64; 8] {
    let rows = swap_corners::<1, I>(isa, rows, width);
    let rows = swap_corners::<2, I>(isa, rows, width);
    swap_corners::<4, I>(isa, rows, width)
}

/// Exchanges the two off-diagonal corners, of `SIDE` fields a side, in every square twice as large.
#[inline(always)]
fn swap_corners<const SIDE: usize, I: Isa<V64: Logic>>(
    isa: I,
    rows: [I::V64; 8],
    width: u32,
) -> [I::V64; 8] {
    let bits = SIDE as u32 * width;
    let low = isa.splat64(u64::MAX / ((1 << bits) + 1));
    each!(8, |row| {
        let (upper, lower) = (rows[row & !SIDE], rows[row | SIDE]);
        let difference = (upper.shr64(bits) ^ lower) & low;
        match (I::V64::TERNARY, row & SIDE == 0) {
            (true, true) => low.select(upper, lower.shl64(bits)),
            (true, false) => low.select(upper.shr64(bits), lower),
            (false, true) => upper ^ difference.shl64(bits),
            (false, false) => lower ^ difference,
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ternary_follows_its_table() {
        assert_eq!(u16::ternary::<0xca>(0xf0, 0xcc, 0xaa), 0xca);
        assert_eq!(u16::ternary::<0x1b>(0xf0, 0xcc, 0xaa), 0xff1b);
    }
}
