//! Scalar table look-ups and sums with the least latency, which is all that serial modes measure.

/// An integer that fits a register.
pub(crate) trait Word: Copy + Into<u64> {
    #[inline(always)]
    fn opaque(self) -> Self {
        self
    }
}

macro_rules! word {
    ($type:ty, $x86:literal, $arm:literal) => {
        impl Word for $type {
            #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
            #[inline(always)]
            fn opaque(mut self) -> Self {
                // SAFETY: the assembly is only a comment.
                unsafe {
                    #[cfg(target_arch = "x86_64")]
                    std::arch::asm!($x86, inout(reg) self, options(pure, nomem, nostack, preserves_flags));
                    #[cfg(target_arch = "aarch64")]
                    std::arch::asm!($arm, inout(reg) self, options(pure, nomem, nostack, preserves_flags));
                }
                self
            }
        }
    };
}
word!(u32, "/* {:e} */", "/* {:w} */");
word!(u64, "/* {:r} */", "/* {:x} */");

/// Returns `word`, at no cost, in a way that the compiler cannot see through.
///
/// The compiler regroups a chain of XORs without knowing which terms arrive last. Terms that are
/// combined inside this call stay combined, and so stay off the critical path. It also keeps the
/// words of a block from being packed into one register, and unpacked, between two blocks.
#[inline(always)]
pub(crate) fn grouped<W: Word>(word: W) -> W {
    word.opaque()
}

/// Returns `word`, and has the compiler finish it before it starts on the next word that comes here.
/// Left free, it mixes the rounds of interleaved blocks until it runs out of registers.
#[inline(always)]
pub(crate) fn in_order(word: u64) -> u64 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the assembly is only a comment.
    unsafe {
        std::arch::asm!("/* {} */", in(reg) word, options(nostack, preserves_flags));
    }
    word
}

/// The entry of `table` at byte number `byte` of `word`, 0 being the lowest.
#[inline(always)]
pub(crate) fn entry<T: Copy>(table: &[T; 256], word: impl Word, byte: usize) -> T {
    table[usize::from((word.into() >> (8 * byte)) as u8)]
}

/// [`entry`], but a cycle sooner on AMD processors, for the price of a register for the table.
///
/// On x86 the inner bytes of a word take a shift and a mask to isolate. Those can scale the index
/// too, and a load from a plain sum of two registers is quicker than one with a scale or an offset.
#[inline(always)]
pub(crate) fn early_entry<T: Word, W: Word>(table: &[T; 256], word: W, byte: usize) -> T {
    if !cfg!(target_arch = "x86_64") || matches!(byte, 0 | 1 | 3 | 7) {
        return entry(table, word, byte);
    }
    let scale = size_of::<T>().ilog2() as usize;
    scaled_entry(table, (word.into() >> (8 * byte - scale)) as u32)
}

/// The entry of `table` at the byte that `word` holds already shifted left to the entries' size.
#[inline(always)]
pub(crate) fn scaled_entry<T: Word>(table: &[T; 256], word: u32) -> T {
    let offset = word as usize & (0xff * size_of::<T>());
    let address = (table.as_ptr().expose_provenance() as u64).opaque();
    let start = std::ptr::with_exposed_provenance::<T>(address as usize);
    // SAFETY: `start` is the table, and `offset` is the size of an entry times a byte.
    unsafe { *start.byte_add(offset) }
}
