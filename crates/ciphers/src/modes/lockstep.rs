//! Serial modes on many messages at once: block `i` of every message goes through one ECB call.

use super::chain::Chain;
use super::scratch::{with_scratch, xor};
use super::staged::STAGE_LEN;
use crate::Direction::Encrypt;
use crate::engine::Engine;

/// The bytes that are taken from a message at a time. Messages often lie a power of two apart and
/// evict each other from the cache, so each line of theirs is visited only once in each direction.
pub(crate) const LINE: usize = 64;

/// Copies a line of every message into a tile with one row for each block, and runs the rows in turn.
pub(crate) fn tiled(
    engine: &dyn Engine,
    chain: Chain,
    registers: &mut [u8],
    messages: &mut [&mut [u8]],
    len: usize,
) {
    let (block_len, row_len) = (engine.block_len(), registers.len());
    let step = LINE - LINE % block_len;
    with_scratch::<{ STAGE_LEN * LINE / 8 }, _>(row_len * (step.min(len) / block_len), |tile| {
        for start in (0..len).step_by(step) {
            let tile = &mut tile[..row_len * (step.min(len - start) / block_len)];
            exchange::<false>(block_len, tile, messages, start);
            for row in tile.chunks_exact_mut(row_len) {
                advance(engine, chain, registers, row);
            }
            exchange::<true>(block_len, tile, messages, start);
        }
    });
}

/// Encrypts one block of every message.
fn advance(engine: &dyn Engine, chain: Chain, registers: &mut [u8], row: &mut [u8]) {
    if chain == Chain::Cbc {
        xor(engine.cpu(), row, registers);
        engine.ecb(Encrypt, row);
    } else {
        engine.ecb(Encrypt, registers);
        xor(engine.cpu(), row, registers);
    }
    if chain != Chain::Ofb {
        registers.copy_from_slice(row);
    }
}

/// Copies the messages from `start` on into the tile's columns, or `BACK`.
fn exchange<const BACK: bool>(
    block_len: usize,
    tile: &mut [u8],
    messages: &mut [&mut [u8]],
    start: usize,
) {
    let rows = tile.len() / block_len / messages.len();
    // Constant sizes turn the copies into straight runs of single moves.
    match (block_len, rows) {
        (8, 8) => exchange_sized::<BACK>(8, 8, tile, messages, start),
        (16, 4) => exchange_sized::<BACK>(16, 4, tile, messages, start),
        (32, 2) => exchange_sized::<BACK>(32, 2, tile, messages, start),
        _ => exchange_sized::<BACK>(block_len, rows, tile, messages, start),
    }
}

#[inline(always)]
fn exchange_sized<const BACK: bool>(
    block_len: usize,
    rows: usize,
    tile: &mut [u8],
    messages: &mut [&mut [u8]],
    start: usize,
) {
    let row_len = block_len * messages.len();
    for (column, message) in messages.iter_mut().enumerate() {
        let line = &mut message[start..][..rows * block_len];
        for row in 0..rows {
            let block = &mut line[row * block_len..][..block_len];
            let cell = &mut tile[row * row_len + column * block_len..][..block_len];
            if BACK { block.copy_from_slice(cell) } else { cell.copy_from_slice(block) }
        }
    }
}
