//! XTS. A tweak is a little-endian element of GF(2^128), multiplied by x from block to block.

use super::scratch::{store_block, xor};
use super::staged::in_stages;
use crate::Direction;
use crate::engine::Engine;

/// x^128, reduced.
pub(crate) const POLYNOMIAL: u64 = 0x87;

#[inline(always)]
pub(crate) fn times_x(tweak: u128) -> u128 {
    let carry = (tweak.cast_signed() >> 127) as u64;
    tweak << 1 ^ u128::from(carry & POLYNOMIAL)
}

/// The tweak that comes `blocks` blocks after this one.
pub(crate) fn skip(tweak: [u8; 16], blocks: u64) -> [u8; 16] {
    // Branches only on `public`, a power of x.
    let multiply = |secret: u128, public: u128| {
        (0..128)
            .rev()
            .fold(0, |sum, bit| times_x(sum) ^ if public >> bit & 1 == 1 { secret } else { 0 })
    };
    let power = (0..u64::BITS - blocks.leading_zeros()).rev().fold(1, |power, bit| {
        let square = multiply(power, power);
        if blocks >> bit & 1 == 1 { times_x(square) } else { square }
    });
    multiply(u128::from_le_bytes(tweak), power).to_le_bytes()
}

/// Processes a message of at least one block, stealing ciphertext if the last is partial.
#[inline]
pub(crate) fn finish(
    engine: &dyn Engine,
    direction: Direction,
    tweak: &mut [u8; 16],
    data: &mut [u8],
) {
    let partial_len = data.len() % 16;
    if partial_len == 0 {
        return engine.xts(direction, tweak, data);
    }
    let (body, ending) = data.split_at_mut(data.len() - 16 - partial_len);
    engine.xts(direction, tweak, body);

    let mut tweaks = [*tweak; 2];
    let later = usize::from(direction == Direction::Encrypt);
    store_block(engine.cpu(), times_x(u128::from_le_bytes(*tweak)), &mut tweaks[later]);

    // The partial block trades places with the start of the whole one's output.
    let unused_bits = 8 * (16 - partial_len);
    let partial = read(&ending[partial_len..]) >> unused_bits;
    engine.xts(direction, &mut tweaks[0], &mut ending[..16]);
    let output = read(ending);
    ending[partial_len..].copy_from_slice(&(output << unused_bits).to_le_bytes());
    let block = &mut ending.as_chunks_mut().0[0];
    store_block(engine.cpu(), output & u128::MAX << (8 * partial_len) | partial, block);
    engine.xts(direction, &mut tweaks[1], block);
}

fn read(bytes: &[u8]) -> u128 {
    u128::from_le_bytes(bytes.as_chunks().0[0])
}

/// Whole blocks, for any cipher.
pub(crate) fn staged(
    engine: &dyn Engine,
    direction: Direction,
    tweak: &mut [u8; 16],
    blocks: &mut [u8],
) {
    let mut next = u128::from_le_bytes(*tweak);
    in_stages(engine, blocks, |stage, chunk| {
        for slot in stage.as_chunks_mut().0 {
            *slot = next.to_le_bytes();
            next = times_x(next);
        }
        xor(engine.cpu(), chunk, stage);
        engine.ecb(direction, chunk);
        xor(engine.cpu(), chunk, stage);
    });
    *tweak = next.to_le_bytes();
}
