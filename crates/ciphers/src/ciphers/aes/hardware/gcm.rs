//! AES-GCM in one pass. The rounds and the carry-less products use different units, so each round
//! of a batch is paired with hashing one register, and a batch is reduced once.

use super::BATCH;
use super::keys::{COMMON_ROUNDS, RoundKeys};
use super::parallel::Counters;
use crate::Direction;
use crate::mac::ghash::Ghash;
use crate::mac::ghash::clmul::Batch;
use crate::simd::transpose::{load_vectors, store_vectors};
use crate::simd::{Crypto, CryptoSimd, Simd, each};

/// `batches` is one or more whole batches.
pub(super) fn process<S: CryptoSimd>(
    simd: S,
    keys: &RoundKeys,
    direction: Direction,
    counter: &mut [u8; 16],
    hash: &mut Ghash<'_>,
    batches: &mut [u8],
) {
    let batch_len = BATCH * S::BYTES;
    let powers = hash.key.many_powers().last(BATCH * S::SEGMENTS);
    let saved_digest = &mut *hash.digest;
    simd.run(
        #[inline(always)]
        move || {
            let mut counters = Counters::new(simd, counter);
            let mut hash = Batch::resume(simd, powers, saved_digest);
            match direction {
                Direction::Decrypt => {
                    for batch in batches.chunks_exact_mut(batch_len) {
                        let keystream =
                            keystream_and_hash(simd, keys, &mut counters, &mut hash, batch);
                        apply(simd, keystream, batch);
                    }
                }
                // The ciphertext does not exist yet, so the hash runs one batch behind.
                Direction::Encrypt => {
                    let (mut previous, later) = batches.split_at_mut(batch_len);
                    apply(
                        simd,
                        keys.run::<S, BATCH, false>(simd, each!(BATCH, |_| counters.next())),
                        previous,
                    );
                    for batch in later.chunks_exact_mut(batch_len) {
                        apply(
                            simd,
                            keystream_and_hash(simd, keys, &mut counters, &mut hash, previous),
                            batch,
                        );
                        previous = batch;
                    }
                    for index in 0..BATCH {
                        hash.add_register(index, previous);
                    }
                    hash.reduce();
                }
            }
            hash.save(saved_digest);
            counters.save(counter);
        },
    );
}

#[inline(always)]
fn keystream_and_hash<S: CryptoSimd>(
    simd: S,
    keys: &RoundKeys,
    counters: &mut Counters<S>,
    hash: &mut Batch<'_, S>,
    ciphertext: &[u8],
) -> [S::V; BATCH] {
    let whitened = each!(BATCH, |_| counters.next() ^ keys.first(simd));
    let mut states = keys.extra_rounds::<S, BATCH, false>(simd, whitened);
    // The first register waits for the last batch's digest, so it goes last.
    macro_rules! paired {
        ($($round:literal)*) => {$(
            states = keys.common_round::<S, BATCH, false>(simd, $round, states);
            hash.add_register(BATCH - 1 - $round, ciphertext);
        )*};
    }
    paired!(0 1 2 3 4 5 6 7);
    states = keys.common_round::<S, BATCH, false>(simd, COMMON_ROUNDS - 1, states);
    hash.reduce();
    each!(BATCH, |i| states[i].aes_last_round(keys.last(simd)))
}

#[inline(always)]
fn apply<S: Simd>(simd: S, keystream: [S::V; BATCH], batch: &mut [u8]) {
    let input: [S::V; BATCH] = load_vectors(simd, batch);
    store_vectors(simd, each!(BATCH, |i| input[i] ^ keystream[i]), batch);
}
