//! Serial modes on many messages, one in each segment of a batch.
//!
//! A cache line of each message is read at a time and transposed in registers, so the feedback
//! never leaves them and each line is fetched once.

use super::keys::RoundKeys;
use super::{Aes, BATCH};
use crate::engine::Engine;
use crate::modes::chain::Chain;
use crate::modes::lockstep::{self, LINE};
use crate::simd::transpose::{load_vectors, store_vectors};
use crate::simd::{Crypto, CryptoSimd, Simd, Vector, each};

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
                let mut feedback: [S::V; BATCH] = load_vectors(simd, registers);
                for start in (0..len).step_by(LINE) {
                    let mut rows = [[simd.zero(); BATCH]; 4];
                    for (column, messages) in group.chunks_exact(S::SEGMENTS).enumerate() {
                        let lines = each!(4, |i| simd.load(
                            &messages[i * S::BYTES / LINE][start..][..LINE][i * S::BYTES % LINE..]
                        ));
                        for (row, blocks) in rows.iter_mut().zip(S::V::unzip_segments(lines)) {
                            row[column] = blocks;
                        }
                    }
                    for row in &mut rows {
                        advance(simd, keys, chain, &mut feedback, row);
                    }
                    for (column, messages) in group.chunks_exact_mut(S::SEGMENTS).enumerate() {
                        let lines = S::V::zip_segments(each!(4, |row| rows[row][column]));
                        for (i, part) in lines.into_iter().enumerate() {
                            simd.store(
                                part,
                                &mut messages[i * S::BYTES / LINE][start..][..LINE]
                                    [i * S::BYTES % LINE..],
                            );
                        }
                    }
                }
                store_vectors(simd, feedback, registers);
            }
        },
    );
    messages.len() - messages.len() % group_size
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
