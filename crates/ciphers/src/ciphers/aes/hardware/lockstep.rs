//! Serial modes on many messages, one in each segment of a batch.
//!
//! A cache line of each message is read at a time and transposed in registers, so the feedback
//! never leaves them. While the AES units work on one tile of lines, the other units write out the
//! tile before it and read in the next.

use super::keys::RoundKeys;
use super::{Aes, BATCH};
use crate::engine::Engine;
use crate::modes::chain::Chain;
use crate::modes::lockstep::{self, LINE, read_lines, write_lines};
use crate::simd::transpose::{load_vectors, store_vectors};
use crate::simd::{Crypto, CryptoSimd, Simd, each, prefetch};

pub(super) fn encrypt<S: CryptoSimd>(
    aes: &Aes<S>,
    chain: Chain,
    registers: &mut [u8],
    messages: &mut [&mut [u8]],
    len: usize,
) {
    let lines_len = len - len % LINE;
    let wide = groups(aes.simd, &aes.encrypt, chain, registers, messages, lines_len);
    let fused = wide
        + groups(
            aes.simd.narrow(),
            &aes.encrypt,
            chain,
            &mut registers[16 * wide..],
            &mut messages[wide..],
            lines_len,
        );
    for (register, message) in registers.chunks_exact_mut(16).zip(&mut messages[..fused]) {
        aes.chain(chain, register, &mut message[lines_len..len]);
    }
    if fused < messages.len() {
        lockstep::tiled(aes, chain, &mut registers[16 * fused..], &mut messages[fused..], len);
    }
}

/// Encrypts the messages that fill whole batches, and returns their number.
fn groups<S: Simd<V: Crypto>>(
    simd: S,
    keys: &RoundKeys,
    chain: Chain,
    registers: &mut [u8],
    messages: &mut [&mut [u8]],
    len: usize,
) -> usize {
    let group_size = BATCH * S::SEGMENTS;
    simd.run(
        #[inline(always)]
        || {
            let registers = registers.chunks_exact_mut(16 * group_size);
            for (registers, group) in registers.zip(messages.chunks_exact_mut(group_size)) {
                if len > 0 {
                    encrypt_group(simd, keys, chain, registers, group, len);
                }
            }
        },
    );
    messages.len() - messages.len() % group_size
}

/// For each of a line's four blocks, a batch with that block of every message.
type Tile<V> = [[V; BATCH]; 4];

#[inline(always)]
fn encrypt_group<S: Simd<V: Crypto>>(
    simd: S,
    keys: &RoundKeys,
    chain: Chain,
    registers: &mut [u8],
    group: &mut [&mut [u8]],
    len: usize,
) {
    let group = &mut group[..BATCH * S::SEGMENTS];
    let mut feedback: [S::V; BATCH] = load_vectors(simd, registers);
    let [mut tile, mut other] = [&mut [[simd.zero(); BATCH]; 4], &mut [[simd.zero(); BATCH]; 4]];
    for column in 0..BATCH {
        read_column(simd, tile, column, group, 0);
    }
    for start in (0..len).step_by(LINE) {
        for (index, row) in tile.iter_mut().enumerate() {
            let columns = [2 * index, 2 * index + 1];
            for message in &group[columns[0] * S::SEGMENTS..][..2 * S::SEGMENTS] {
                // Messages a power of two apart have evicted each other, and a store that misses stalls.
                prefetch(message, start.saturating_sub(LINE));
                // The processor's own prefetcher does not keep up with so many streams.
                prefetch(message, start + 3 * LINE);
            }
            advance(simd, keys, chain, &mut feedback, row);
            for column in columns {
                if start > 0 {
                    write_column(simd, other, column, group, start - LINE);
                }
                if start + LINE < len {
                    read_column(simd, other, column, group, start + LINE);
                }
            }
        }
        std::mem::swap(&mut tile, &mut other);
    }
    for column in 0..BATCH {
        write_column(simd, other, column, group, len - LINE);
    }
    store_vectors(simd, feedback, registers);
}

#[inline(always)]
fn read_column<S: Simd>(
    simd: S,
    tile: &mut Tile<S::V>,
    column: usize,
    group: &mut [&mut [u8]],
    start: usize,
) {
    let rows = read_lines::<S, 4>(simd, &mut group[column * S::SEGMENTS..][..S::SEGMENTS], start);
    for (row, blocks) in tile.iter_mut().zip(rows) {
        row[column] = blocks;
    }
}

#[inline(always)]
fn write_column<S: Simd>(
    simd: S,
    tile: &Tile<S::V>,
    column: usize,
    group: &mut [&mut [u8]],
    start: usize,
) {
    write_lines(
        simd,
        each!(4, |row| tile[row][column]),
        &mut group[column * S::SEGMENTS..][..S::SEGMENTS],
        start,
    );
}

/// Encrypts one block of every message.
#[inline(always)]
fn advance<S: Simd<V: Crypto>>(
    simd: S,
    keys: &RoundKeys,
    chain: Chain,
    feedback: &mut [S::V; BATCH],
    row: &mut [S::V; BATCH],
) {
    if chain == Chain::Cbc {
        *feedback = keys.run::<S, BATCH, false>(simd, each!(BATCH, |i| feedback[i] ^ row[i]));
        *row = *feedback;
    } else {
        let keystream = keys.run::<S, BATCH, false>(simd, *feedback);
        *row = each!(BATCH, |i| row[i] ^ keystream[i]);
        *feedback = if chain == Chain::Ofb { keystream } else { *row };
    }
}
