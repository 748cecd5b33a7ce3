//! The ciphers. Each module has its catalogue entry, a scalar version that follows the
//! specification, and its kernels.

pub(crate) mod aes;

pub(crate) mod chacha20;

pub(crate) mod rijndael;
