//! Table look-ups for AVX2 and AVX-512.

use std::arch::x86_64::*;

use super::{AVX2, Width256, Width512, Ymm, Zmm};
use crate::simd::lookup::{Lookup, Tables};
use crate::simd::{Isa, Lanes32, Simd, each, four, planes};

impl<const N: usize> Lookup<N> for Width256<AVX2> {
    #[inline(always)]
    fn look_up<const T: usize>(
        self,
        indices: [Ymm<AVX2>; N],
        tables: &Tables<T>,
        choice: [usize; 4],
    ) -> [[Ymm<AVX2>; N]; 4] {
        let tables = each!(4, |byte| &tables.words[choice[byte]]);
        let by_vector = each!(N, |i| {
            let [low, high] = &indices[i].segments();
            let (low, high) =
                (self.look_up_segment(low, tables), self.look_up_segment(high, tables));
            // SAFETY: the token proves AVX2.
            each!(4, |byte| Ymm(unsafe { _mm256_set_m128i(high[byte], low[byte]) }))
        });
        each!(4, |byte| each!(N, |i| by_vector[i][byte]))
    }

    #[inline(always)]
    fn look_up_9_bits(self, indices: [Ymm<AVX2>; N], tables: &Tables<2>) -> [Ymm<AVX2>; N] {
        let table = tables.words.as_flattened();
        each!(N, |i| {
            let indices = indices[i] & self.splat32(511);
            // SAFETY: the mask leaves every index below the table's 512 entries.
            Ymm::of(each!(8, |lane| unsafe {
                *table.get_unchecked(usize::from(indices.reload::<u16>(2 * lane)))
            }))
        })
    }
}

/// Loads the entries for the bytes of one word into one lane of four vectors.
macro_rules! look_up_lane {
    (0) => {
        look_up_lane!(0, "vmovd {a},", "vmovd {b},", "vmovd {c},", "vmovd {d},", "")
    };
    ($lane:literal) => {
        look_up_lane!(
            $lane,
            "vpinsrd {a}, {a},",
            "vpinsrd {b}, {b},",
            "vpinsrd {c}, {c},",
            "vpinsrd {d}, {d},",
            concat!(", ", $lane)
        )
    };
    ($lane:literal, $a:literal, $b:literal, $c:literal, $d:literal, $place:expr) => {
        concat!(
            "mov eax, [{words} + 4 * ",
            $lane,
            "]\n",
            "movzx ecx, al\n",
            $a,
            "dword ptr [{table_a} + 4 * rcx]",
            $place,
            "\n",
            "movzx ecx, ah\n",
            $b,
            "dword ptr [{table_b} + 4 * rcx]",
            $place,
            "\n",
            "shr eax, 16\n",
            "movzx ecx, al\n",
            $c,
            "dword ptr [{table_c} + 4 * rcx]",
            $place,
            "\n",
            "movzx ecx, ah\n",
            $d,
            "dword ptr [{table_d} + 4 * rcx]",
            $place,
        )
    };
}

impl Width256<AVX2> {
    /// Loads are the limit here, and this takes five for a word. Compiled code takes eight, or
    /// runs out of registers.
    #[inline(always)]
    fn look_up_segment(self, words: &[u32; 4], tables: [&[u32; 256]; 4]) -> [__m128i; 4] {
        let (a, b, c, d);
        // SAFETY: the token proves AVX. This reads `words`, and each table at the index of a byte.
        unsafe {
            std::arch::asm!(
                look_up_lane!(0), look_up_lane!(1), look_up_lane!(2), look_up_lane!(3),
                words = in(reg) words,
                table_a = in(reg) tables[0], table_b = in(reg) tables[1],
                table_c = in(reg) tables[2], table_d = in(reg) tables[3],
                a = out(xmm_reg) a, b = out(xmm_reg) b, c = out(xmm_reg) c, d = out(xmm_reg) d,
                out("rax") _, out("rcx") _,
                options(readonly, nostack),
            );
        }
        [a, b, c, d]
    }
}

/// Keeps loads from `tables` inside the loop. The compiler would move them out, only to copy the
/// tables to the stack for want of registers.
#[inline(always)]
pub(crate) fn unhoisted<T>(tables: &T) -> &T {
    let mut address = std::ptr::from_ref(tables).addr();
    // SAFETY: the assembly is only a comment, so the address stays that of `tables`.
    unsafe {
        std::arch::asm!("/* {} */", inout(reg) address, options(nomem, nostack, preserves_flags));
        &*std::ptr::from_ref(tables).with_addr(address)
    }
}

impl Ymm<AVX2> {
    #[inline(always)]
    fn segments(self) -> [[u32; 4]; 2] {
        // SAFETY: the sizes match and any bits are valid.
        unsafe { std::mem::transmute(self.0) }
    }

    #[inline(always)]
    fn of(words: [u32; 8]) -> Self {
        // SAFETY: the sizes match and any bits are valid.
        Self(unsafe { std::mem::transmute::<[u32; 8], __m256i>(words) })
    }

    /// Reads one lane through memory. Left to itself the compiler would extract it from the
    /// register, which takes two operations on the ports that are busiest.
    #[inline(always)]
    fn reload<Lane: Copy + Into<u16>>(&self, lane: usize) -> Lane {
        assert!(lane < 32 / size_of::<Lane>());
        // SAFETY: the lane, an integer, lies within the vector and is aligned.
        unsafe { std::ptr::from_ref(&self.0).cast::<Lane>().add(lane).read_volatile() }
    }
}

/// The words are split into planes of bytes and joined again.
impl Lookup<4> for Width512 {
    #[inline(always)]
    fn look_up<const T: usize>(
        self,
        indices: [Zmm; 4],
        tables: &Tables<T>,
        choice: [usize; 4],
    ) -> [[Zmm; 4]; 4] {
        let (bytes, planes) = (planes::split_words(self, indices), &unhoisted(tables).planes);
        four!(|byte| planes::join_words(four!(
            |plane| self.substitute(bytes[byte], &planes[choice[byte]][plane])
        )))
    }

    #[inline(always)]
    fn look_up_9_bits(self, indices: [Zmm; 4], tables: &Tables<2>) -> [Zmm; 4] {
        let [low, high, ..] = planes::split_words(self, indices);
        let tables = unhoisted(tables);
        planes::join_words(four!(|plane| {
            let [first, second] =
                each!(2, |table| self.substitute(low, &tables.planes[table][plane]));
            // SAFETY: the token proves AVX-512.
            Zmm(unsafe {
                _mm512_mask_blend_epi8(_mm512_movepi8_mask(high.shl32(7).0), first.0, second.0)
            })
        }))
    }
}

impl Width512 {
    /// Replaces each byte by its entry in `table`.
    #[inline(always)]
    pub(crate) fn substitute(self, bytes: Zmm, table: &[u8; 256]) -> Zmm {
        let [a, b, c, d] = each!(4, |quarter| self.load(&table[64 * quarter..]).0);
        // SAFETY: the token proves AVX-512 with VBMI.
        Zmm(unsafe {
            // Each permutation covers half the table, and leaves the other half's indices in place.
            let upper = _mm512_movepi8_mask(bytes.0);
            let half_done = _mm512_mask2_permutex2var_epi8(c, bytes.0, upper, d);
            _mm512_mask2_permutex2var_epi8(a, half_done, !upper, b)
        })
    }
}
