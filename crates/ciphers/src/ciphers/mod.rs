//! The ciphers. Each module has its catalogue entry, a scalar version that follows the
//! specification, and its kernels.

pub(crate) mod aes;

pub(crate) mod chacha20;
pub(crate) mod des;
pub(crate) mod idea;
pub(crate) mod rc2;
pub(crate) mod rc6;
pub(crate) mod serpent;

pub(crate) mod rijndael;

mod lanes;
mod lazy;
mod padded;
#[cfg(test)]
mod published_answers;
