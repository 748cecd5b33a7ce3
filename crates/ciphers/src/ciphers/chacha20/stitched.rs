//! ChaCha20-Poly1305 in one pass, for AVX2.
//!
//! ChaCha20 fills the vector units and leaves the scalar ones idle, so scalar Poly1305 between its
//! quarter rounds comes nearly free. With AVX-512, a second pass in vectors is quicker.

use super::vector::{ByWords, apply};
use super::{BLOCK_LEN, ChaCha20, Keystream};
use crate::Direction;
use crate::mac::poly1305::{Accumulator, Poly1305};
use crate::simd::x86::{AVX2, Width256};
use crate::simd::{Cpu, Isa, if_isa};

type Batches = ByWords<Width256<AVX2>, 1>;
pub(crate) const BATCH_LEN: usize = Batches::BATCH_LEN;

/// The token for [`process`], where it is the best kernel.
#[inline(always)]
pub(crate) fn suits(cpu: Cpu) -> Option<Width256<AVX2>> {
    if_isa!(avx512, cpu, |_| return None);
    if_isa!(avx2, cpu, |simd| return Some(simd));
    None
}

/// Starts between two blocks. `data` is one or more whole batches, and then at most the end of the
/// message, after which `keystream` is of no more use.
pub(crate) fn process(
    simd: Width256<AVX2>,
    cipher: &ChaCha20,
    keystream: &mut Keystream,
    direction: Direction,
    mac: &mut Poly1305,
    data: &mut [u8],
) {
    match direction {
        Direction::Decrypt => {
            let (batches, rest) = data.split_at_mut(data.len() - data.len() % BATCH_LEN);
            hash_and_xor(simd, cipher, keystream, &mut mac.accumulator, batches, 0);
            mac.update(rest);
            cipher.xor(keystream.take_blocks(0), rest);
        }
        // The ciphertext does not exist yet, so the MAC runs one batch behind.
        Direction::Encrypt => {
            keystream.apply(cipher, &mut data[..BATCH_LEN]);
            hash_and_xor(simd, cipher, keystream, &mut mac.accumulator, data, BATCH_LEN);
            mac.update(&data[(data.len() - 1) / BATCH_LEN * BATCH_LEN..]);
        }
    }
}

/// XORs the keystream into `data[lead..]`, and hashes the batch that starts `lead` before each.
fn hash_and_xor(
    simd: Width256<AVX2>,
    cipher: &ChaCha20,
    keystream: &mut Keystream,
    accumulator: &mut Accumulator,
    data: &mut [u8],
    lead: usize,
) {
    let len = data.len() - lead;
    let position = keystream.take_blocks(len / BLOCK_LEN);
    simd.run(
        #[inline(always)]
        move || {
            let (mut batches, mut sum) = (Batches::new(simd, &cipher.key, position), *accumulator);
            for start in (0..len).step_by(BATCH_LEN) {
                let (first, later) = data[start..][..BATCH_LEN].as_chunks().0.split_at(2);
                first.iter().for_each(|block| sum.absorb(block));
                let [vectors] = batches.next_batch(
                    #[inline(always)]
                    |round, quarter| {
                        if quarter % 3 == 1 {
                            sum.absorb(&later[3 * round + quarter / 3]);
                        }
                    },
                );
                apply(simd, &vectors, &mut data[start + lead..]);
            }
            *accumulator = sum;
        },
    );
}
