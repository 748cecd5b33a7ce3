//! GHASH on carry-less multiplication, with one block in each segment.
//!
//! A run of `n` blocks is multiplied by `H^n` down to `H`. The unreduced products are summed, so the
//! run costs three multiplications a register and one reduction.

use super::{POLYNOMIAL, Powers};
use crate::simd::{Crypto, CryptoSimd, REVERSE_BYTES, Segment, Shuffle, Simd, Vector};

/// The end of a table of [`Powers`].
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    powers: &'a [u8],
    folded: &'a [u8],
}

impl<const N: usize> Powers<N> {
    #[inline(always)]
    pub(crate) fn last(&self, blocks: usize) -> Run<'_> {
        Run { powers: self.powers.as_flattened(), folded: self.folded.as_flattened() }
            .last(16 * blocks)
    }
}

impl Run<'_> {
    #[inline(always)]
    fn last(self, len: usize) -> Self {
        let start = self.powers.len() - len;
        Self { powers: &self.powers[start..], folded: &self.folded[start..][..len] }
    }
}

/// A sum of unreduced Karatsuba products.
#[derive(Clone, Copy)]
struct Products<V> {
    low: V,
    middle: V,
    high: V,
}

#[inline(always)]
fn swap_halves<V: Vector>(value: V) -> V {
    value.shuffle32::<0x4e>()
}

#[inline(always)]
fn reverse<S: Simd<V: Shuffle>>(simd: S, blocks: S::V) -> S::V {
    blocks.shuffle_bytes(simd.splat128(&REVERSE_BYTES))
}

impl<V: Crypto> Products<V> {
    #[inline(always)]
    fn zero<S: Simd<V = V>>(simd: S) -> Self {
        Self { low: simd.zero(), middle: simd.zero(), high: simd.zero() }
    }

    #[inline(always)]
    fn add(&mut self, value: V, power: V, folded: V) {
        self.low = self.low ^ value.carryless_mul::<0x00>(power);
        self.high = self.high ^ value.carryless_mul::<0x11>(power);
        self.middle = self.middle ^ (value ^ swap_halves(value)).carryless_mul::<0x00>(folded);
    }

    /// Adds the register at `offset` in `blocks`, plus `digest`, times the powers at that offset.
    #[inline(always)]
    fn add_at<S: Simd<V = V>>(
        &mut self,
        simd: S,
        run: Run<'_>,
        blocks: &[u8],
        offset: usize,
        digest: V,
    ) {
        let value = reverse(simd, simd.load(&blocks[offset..])) ^ digest;
        self.add(value, simd.load(&run.powers[offset..]), simd.load(&run.folded[offset..]));
    }

    /// Two steps of Montgomery reduction, each dividing by x^64.
    #[inline(always)]
    fn reduce<S: Simd<V = V>>(self, simd: S) -> V {
        let Self { low, middle, high } = self;
        let polynomial = simd.splat64(POLYNOMIAL);
        let middle = middle ^ low ^ high ^ swap_halves(low) ^ low.carryless_mul::<0x00>(polynomial);
        high ^ swap_halves(middle) ^ middle.carryless_mul::<0x00>(polynomial)
    }
}

/// Fills the table from its last entry, doubling the known powers at each step.
pub(super) fn complete<S: Simd<V: Crypto>, const N: usize>(narrow: S, table: &mut Powers<N>) {
    narrow.run(
        #[inline(always)]
        || {
            for exponent in 1..=N {
                let mut power = narrow.load(&table.powers[N - 1]);
                if exponent > 1 {
                    let (a, b) = (N - exponent / 2, N - exponent.div_ceil(2));
                    let mut product = Products::zero(narrow);
                    product.add(
                        narrow.load(&table.powers[a]),
                        narrow.load(&table.powers[b]),
                        narrow.load(&table.folded[b]),
                    );
                    power = product.reduce(narrow);
                }
                narrow.store(power, &mut table.powers[N - exponent]);
                narrow.store(power ^ swap_halves(power), &mut table.folded[N - exponent]);
            }
        },
    );
}

/// Hashes any number of whole blocks.
pub(super) fn absorb<S: CryptoSimd>(simd: S, table: Run<'_>, digest: &mut [u8; 16], blocks: &[u8]) {
    let narrow = simd.narrow();
    simd.run(
        #[inline(always)]
        move || {
            let mut state = reverse(narrow, narrow.load(digest));
            for chunk in blocks.chunks(table.powers.len()) {
                let run = table.last(chunk.len());
                let wide_len = chunk.len() - chunk.len() % S::BYTES;
                let mut carried = std::mem::replace(&mut state, narrow.zero());
                if wide_len > 0 {
                    let mut products = Products::zero(simd);
                    for offset in (S::BYTES..wide_len).step_by(S::BYTES) {
                        products.add_at(simd, run, chunk, offset, simd.zero());
                    }
                    products.add_at(
                        simd,
                        run,
                        chunk,
                        0,
                        simd.widen(std::mem::replace(&mut carried, narrow.zero())),
                    );
                    state = simd.fold_segments(products.reduce(simd));
                }
                if wide_len < chunk.len() {
                    let mut products = Products::zero(narrow);
                    for offset in (wide_len..chunk.len()).step_by(16) {
                        products.add_at(
                            narrow,
                            run,
                            chunk,
                            offset,
                            std::mem::replace(&mut carried, narrow.zero()),
                        );
                    }
                    state = state ^ products.reduce(narrow);
                }
            }
            narrow.store(reverse(narrow, state), digest);
        },
    );
}

/// Hashing in steps of one register, for a fused kernel to place between its own.
pub(crate) struct Batch<'a, S: CryptoSimd> {
    simd: S,
    run: Run<'a>,
    digest: Segment<S>,
    products: Products<S::V>,
}

impl<'a, S: CryptoSimd> Batch<'a, S> {
    /// `run` has a power for each block of a batch.
    #[inline(always)]
    pub(crate) fn resume(simd: S, run: Run<'a>, digest: &[u8; 16]) -> Self {
        let digest = reverse(simd.narrow(), simd.narrow().load(digest));
        Self { simd, run, digest, products: Products::zero(simd) }
    }

    /// Takes register `index` of `batch`. They may come in any order.
    #[inline(always)]
    pub(crate) fn add_register(&mut self, index: usize, batch: &[u8]) {
        let simd = self.simd;
        let digest = if index == 0 { simd.widen(self.digest) } else { simd.zero() };
        self.products.add_at(simd, self.run, batch, index * S::BYTES, digest);
    }

    /// Ends a batch.
    #[inline(always)]
    pub(crate) fn reduce(&mut self) {
        let products = std::mem::replace(&mut self.products, Products::zero(self.simd));
        self.digest = self.simd.fold_segments(products.reduce(self.simd));
    }

    #[inline(always)]
    pub(crate) fn save(self, digest: &mut [u8; 16]) {
        self.simd.narrow().store(reverse(self.simd.narrow(), self.digest), digest);
    }
}
