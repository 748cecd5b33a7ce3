//! The key schedule of RFC 2144, section 2.4. Bytes are numbered as there, in hexadecimal.

use super::tables::KEY_BOXES;
use crate::block::{load_be, wipe};
use crate::simd::each;
use crate::simd::scalar::entry;

/// The 16 bytes x0 to xF, or z0 to zF, as big-endian words.
type State = [u32; 4];

/// For each of four subkeys, the bytes that index S5 to S8.
type Taps = [[usize; 4]; 4];
const FROM_THE_MIDDLE: Taps = [[8, 9, 7, 6], [0xa, 0xb, 5, 4], [0xc, 0xd, 3, 2], [0xe, 0xf, 1, 0]];
const FROM_THE_ENDS: Taps = [[3, 2, 0xc, 0xd], [1, 0, 0xe, 0xf], [7, 6, 8, 9], [5, 4, 0xa, 0xb]];

/// Fills in K1 to K16, then K17 to K32.
pub(super) fn expand(key: &[u8], subkeys: [&mut [u32; 16]; 2]) {
    let mut padded = [0; 16];
    padded[..key.len()].copy_from_slice(key);
    let mut x = load_be(&padded);
    wipe(&mut padded);
    for subkeys in subkeys {
        let subkeys = subkeys.as_chunks_mut().0;
        let z = z_from_x(x);
        subkeys[0] = four_subkeys(z, FROM_THE_MIDDLE, [2, 6, 9, 0xc]);
        x = x_from_z(z);
        subkeys[1] = four_subkeys(x, FROM_THE_ENDS, [8, 0xd, 3, 7]);
        let z = z_from_x(x);
        subkeys[2] = four_subkeys(z, FROM_THE_ENDS, [9, 0xc, 2, 6]);
        x = x_from_z(z);
        subkeys[3] = four_subkeys(x, FROM_THE_MIDDLE, [3, 7, 8, 0xd]);
    }
}

#[inline(always)]
fn z_from_x(x: State) -> State {
    let first = x[0] ^ all_boxes(x, [0xd, 0xf, 0xc, 0xe]) ^ s(7, x, 8);
    chain(first, [x[2] ^ s(8, x, 0xa), x[3] ^ s(5, x, 9), x[1] ^ s(6, x, 0xb)])
}

#[inline(always)]
fn x_from_z(z: State) -> State {
    let first = z[2] ^ all_boxes(z, [5, 7, 4, 6]) ^ s(7, z, 0);
    chain(first, [z[0] ^ s(8, z, 2), z[1] ^ s(5, z, 1), z[3] ^ s(6, z, 3)])
}

/// Completes a state, each of whose later words depends on the one before.
#[inline(always)]
fn chain(first: u32, later: [u32; 3]) -> State {
    let mut state = [first, later[0], later[1], later[2]];
    state[1] ^= all_boxes(state, [0, 2, 1, 3]);
    state[2] ^= all_boxes(state, [7, 6, 5, 4]);
    state[3] ^= all_boxes(state, [0xa, 9, 0xb, 8]);
    state
}

#[inline(always)]
fn four_subkeys(state: State, taps: Taps, fifth_taps: [usize; 4]) -> [u32; 4] {
    each!(4, |i| all_boxes(state, taps[i]) ^ s(5 + i, state, fifth_taps[i]))
}

#[inline(always)]
fn all_boxes(state: State, [a, b, c, d]: [usize; 4]) -> u32 {
    s(5, state, a) ^ s(6, state, b) ^ s(7, state, c) ^ s(8, state, d)
}

/// S-box number `sbox`, from 5 to 8, at byte number `byte` of `state`.
#[inline(always)]
fn s(sbox: usize, state: State, byte: usize) -> u32 {
    entry(&KEY_BOXES[sbox - 5], state[byte / 4], 3 - byte % 4)
}
