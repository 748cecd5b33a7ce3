//! Twofish's S-boxes by byte shuffles, which look up only 16 entries.
//!
//! That is enough, because q0 and q1 are built from four-bit tables. A byte stays in two planes of
//! nibbles all through an S-box, and every *step* takes two nibbles `(a, b)` through a table each
//! and mixes them into `(a ^ b, spread(a) ^ b)`. That is the specification's mixing, except that the
//! second nibble is rotated left by one bit. The next table undoes the rotation, so `b` enters both
//! sums as it is, and a step takes three shuffles instead of four. The key and the MDS matrix are
//! folded into the tables.

use std::hint::black_box;

use zeroize::DefaultIsZeroes;

use super::{FACTORS, SBoxes, Twofish, crypt};
use crate::Direction;
use crate::ciphers::batches::Batch;
use crate::ciphers::twofish::tables::{NIBBLE_BOXES, Q_CHOICE, mds_product, rotate_nibble};
use crate::simd::inversion::{const_bytes, split_nibbles};
use crate::simd::{Shuffle, ShuffleSimd, each};

type Table = [u8; 16];

/// A table for each segment of a register. On AMD a load that broadcasts takes a shuffle unit too.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Repeated([Table; 2]);

impl DefaultIsZeroes for Repeated {}

/// For each byte of a word, the tables that give `a`, `spread(a)` and `b`.
type Step = [[Repeated; 3]; 4];
/// Two steps for each q, in the order of use. The very last step is left to [`PRODUCTS`].
pub(super) type Steps = [Step; 9];

const SPREAD: Table = const_bytes!(16, |a| rotate_nibble((a ^ a << 3) as u8 & 15, 3));

/// For each of q0 and q1 and each factor, the products of the low and high nibbles of its output.
static PRODUCTS: [[[Repeated; 2]; 3]; 2] = {
    let mut tables = [[[Repeated([[0; 16]; 2]); 2]; 3]; 2];
    let mut i = 0;
    while i < 6 {
        let ([_, _, t2, t3], factor) = (&NIBBLE_BOXES[i / 3], FACTORS[i % 3]);
        tables[i / 3][i % 3] = [
            Repeated([const_bytes!(16, |n| mds_product(factor, t2[n])); 2]),
            Repeated([const_bytes!(16, |n| mds_product(factor, unrotated(t3, n) << 4)); 2]),
        ];
        i += 1;
    }
    tables
};

pub(in crate::ciphers::twofish) fn process<S: ShuffleSimd>(
    simd: S,
    key: &Twofish,
    direction: Direction,
    blocks: &mut [u8],
) {
    let sbox_key = &key.wide.sbox_key[..key.wide.sbox_key_len];
    Batch { blocks: S::BYTES, worth_padding: 23 }.run(key, direction, blocks, |batches| {
        let steps = key.wide.steps.get_or_make(|| steps(sbox_key));
        crypt(simd, key, &&steps[..2 * sbox_key.len() + 1], direction, batches);
    });
}

fn steps(sbox_key: &[u32]) -> Steps {
    let step = |a: Table, b: Table| {
        [a, a.map(|a| SPREAD[usize::from(a % 16)]), b].map(|table| Repeated([table; 2]))
    };
    let mut steps = Steps::default();
    for (pair, stage) in steps.chunks_mut(2).zip((0..=sbox_key.len()).rev()) {
        for position in 0..4 {
            let [t0, t1, t2, t3] = &NIBBLE_BOXES[Q_CHOICE[stage][position]];
            pair[0][position] = step(*t0, const_bytes!(16, |n| unrotated(t1, n)));
            if stage > 0 {
                let key_byte = sbox_key[stage - 1].to_le_bytes()[position];
                let high = const_bytes!(16, |n| unrotated(t3, n) ^ key_byte >> 4);
                pair[1][position] = step(high, t2.map(|low| low ^ key_byte & 15));
            }
        }
    }
    steps
}

const fn unrotated(table: &Table, rotated_index: usize) -> u8 {
    table[rotate_nibble(rotated_index as u8, 1) as usize]
}

impl<S: ShuffleSimd> SBoxes<S> for &[Step] {
    #[inline(always)]
    fn products(&self, simd: S, words: [[S::V; 4]; 2]) -> [[[S::V; 3]; 4]; 2] {
        // Left to see these, the compiler broadcasts them after all, or copies them to the stack.
        let (steps, products) = black_box((*self, &PRODUCTS));
        // Two planes of both words are as much as the registers hold.
        let halves = each!(2, |half| {
            let position = |i: usize| 2 * half + i / 2;
            let mut nibbles = each!(4, |i| {
                let [low, high] = split_nibbles(simd, words[i % 2][position(i)]);
                let spread = simd.splat128(&SPREAD).shuffle_bytes(high);
                step(simd, &steps[0][position(i)], high ^ low, spread ^ low)
            });
            for [between, within] in steps[1..].as_chunks().0 {
                nibbles = each!(4, |i| {
                    // A q ends by swapping its nibbles.
                    let [sum, rotated] =
                        step(simd, &between[position(i)], nibbles[i][1], nibbles[i][0]);
                    step(simd, &within[position(i)], sum, rotated)
                });
            }
            each!(4, |i| each!(3, |factor| {
                let [low, high] = &products[Q_CHOICE[0][position(i)]][factor];
                look_up(simd, low, nibbles[i][0]) ^ look_up(simd, high, nibbles[i][1])
            }))
        });
        each!(2, |word| each!(4, |position| halves[position / 2][position % 2 * 2 + word]))
    }
}

#[inline(always)]
fn step<S: ShuffleSimd>(
    simd: S,
    [for_a, for_spread, for_b]: &[Repeated; 3],
    a: S::V,
    b: S::V,
) -> [S::V; 2] {
    let b = look_up(simd, for_b, b);
    [look_up(simd, for_a, a) ^ b, look_up(simd, for_spread, a) ^ b]
}

#[inline(always)]
fn look_up<S: ShuffleSimd>(simd: S, table: &Repeated, nibbles: S::V) -> S::V {
    const { assert!(S::BYTES <= size_of::<Repeated>()) };
    simd.load(table.0.as_flattened()).shuffle_bytes(nibbles)
}
