//! The serial modes, where each block needs the one before.
//!
//! Their speed is the cipher's latency, so they are compiled for each cipher and keep the feedback
//! in registers, in the form that the rounds use.

use crate::block::{BlockCipher, MAX_BLOCK_LEN, Xor};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Chain {
    Cbc,
    Cfb,
    Ofb,
    Cfb8,
}

/// The forward direction of a cipher, which is all that these modes need.
pub(crate) trait Forward {
    const LEN: usize;
    type Block: Xor;

    fn read(&self, bytes: &[u8]) -> Self::Block;
    fn write(&self, block: Self::Block, bytes: &mut [u8]);
    fn forward(&self, block: Self::Block) -> Self::Block;
}

impl<C: BlockCipher> Forward for C {
    const LEN: usize = C::BLOCK_LEN;
    type Block = C::Block;

    #[inline(always)]
    fn read(&self, bytes: &[u8]) -> C::Block {
        C::load(bytes)
    }

    #[inline(always)]
    fn write(&self, block: C::Block, bytes: &mut [u8]) {
        C::store(block, bytes);
    }

    #[inline(always)]
    fn forward(&self, block: C::Block) -> C::Block {
        self.encrypt(block)
    }
}

#[inline(always)]
pub(crate) fn encrypt<C: Forward>(cipher: &C, chain: Chain, register: &mut [u8], data: &mut [u8]) {
    let mut feedback = cipher.read(register);
    match chain {
        Chain::Cbc => {
            for block in data.chunks_exact_mut(C::LEN) {
                feedback = cipher.forward(feedback.xor(cipher.read(block)));
                cipher.write(feedback, block);
            }
        }
        Chain::Cfb => {
            for block in data.chunks_exact_mut(C::LEN) {
                feedback = cipher.forward(feedback).xor(cipher.read(block));
                cipher.write(feedback, block);
            }
        }
        Chain::Ofb => {
            for block in data.chunks_exact_mut(C::LEN) {
                feedback = cipher.forward(feedback);
                cipher.write(feedback.xor(cipher.read(block)), block);
            }
        }
        Chain::Cfb8 => return cfb8(cipher, register, data),
    }
    cipher.write(feedback, register);
}

/// The shift register lives in 64-bit words: shifting bytes in memory would stall every load.
#[inline(always)]
fn cfb8<C: Forward>(cipher: &C, register: &mut [u8], data: &mut [u8]) {
    let mut window = [0; MAX_BLOCK_LEN];
    window[..C::LEN].copy_from_slice(register);
    for byte in data {
        let mut keystream = [0; MAX_BLOCK_LEN];
        cipher.write(cipher.forward(cipher.read(&window)), &mut keystream);
        *byte ^= keystream[0];

        let words = &mut window.as_chunks_mut::<8>().0[..C::LEN.div_ceil(8)];
        let mut incoming = u64::from(*byte) << (8 * ((C::LEN - 1) % 8));
        for word in words.iter_mut().rev() {
            let value = u64::from_le_bytes(*word);
            *word = (value >> 8 | incoming).to_le_bytes();
            incoming = value << 56;
        }
    }
    register.copy_from_slice(&window[..C::LEN]);
}
