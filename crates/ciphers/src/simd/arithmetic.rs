//! The lane operations that RC6, IDEA and RC2 need beyond the common ones.

use super::logic::Logic;
use super::{Isa, Lanes16, Lanes32, Portable};

/// Products and rotations of 32-bit lanes. SSE2 and SSSE3 have neither.
pub(crate) trait Arithmetic32: Lanes32 {
    fn mul32(self, other: Self) -> Self;
    /// Rotates each lane by the low five bits of its count.
    fn rotl32_by(self, counts: Self) -> Self;
    fn rotr32_by(self, counts: Self) -> Self;
}

impl Arithmetic32 for u32 {
    #[inline(always)]
    fn mul32(self, other: Self) -> Self {
        self.wrapping_mul(other)
    }

    #[inline(always)]
    fn rotl32_by(self, counts: Self) -> Self {
        self.rotate_left(counts)
    }

    #[inline(always)]
    fn rotr32_by(self, counts: Self) -> Self {
        self.rotate_right(counts)
    }
}

/// Choices between unsigned 16-bit lanes, without branches.
pub(crate) trait Compare16: Lanes16 + Logic {
    /// Adds one where `a <= b`.
    fn increment_if_at_most(self, a: Self, b: Self) -> Self;

    /// Takes the lanes of `other` where `a == b`.
    #[inline(always)]
    fn replace_if_equal(self, a: Self, b: Self, other: Self) -> Self {
        a.eq16(b).select(other, self)
    }
}

impl Compare16 for u16 {
    #[inline(always)]
    fn increment_if_at_most(self, a: Self, b: Self) -> Self {
        self.wrapping_add(u16::from(a <= b))
    }
}

/// An instruction set that can look up 16-bit lanes in a table of 64 words.
pub(crate) trait Lookup64: Isa {
    /// The table in the layout that suits the instructions.
    type Table;

    fn table64(self, words: &[u16; 64]) -> Self::Table;
    /// The entries at the low six bits of each lane.
    fn look_up64(self, table: &Self::Table, indices: Self::V16) -> Self::V16;
}

impl Lookup64 for Portable {
    type Table = [u16; 64];

    #[inline(always)]
    fn table64(self, words: &[u16; 64]) -> Self::Table {
        *words
    }

    #[inline(always)]
    fn look_up64(self, table: &Self::Table, index: u16) -> u16 {
        table[usize::from(index) % 64]
    }
}

/// The bytes of a table, least significant first.
#[inline(always)]
pub(super) fn table_bytes(words: &[u16; 64]) -> [u8; 128] {
    let mut bytes = [0; 128];
    for (pair, word) in bytes.as_chunks_mut().0.iter_mut().zip(words) {
        *pair = word.to_le_bytes();
    }
    bytes
}
