//! The keys of one stream, all derived by HKDF-SHA-256 from a master key and a salt.

use hkdf::Hkdf;
use hmac::{Hmac, Mac};
use sha2::Sha256;
use zeroize::Zeroizing;

pub(super) type HmacSha256 = Hmac<Sha256>;

pub(super) struct KeySchedule(Zeroizing<[u8; 32]>);

impl KeySchedule {
    pub(super) fn new(master_key: &[u8], salt: &[u8]) -> Self {
        Self(Zeroizing::new(Hkdf::<Sha256>::extract(Some(salt), master_key).0.into()))
    }

    /// The MAC of the header, which also commits to the key.
    pub(super) fn header_mac(&self) -> HmacSha256 {
        self.hmac(b"header")
    }

    /// The MAC of the chunks, in modes that have none of their own.
    pub(super) fn chunk_mac(&self) -> HmacSha256 {
        self.hmac(b"mac")
    }

    /// The function from a chunk's nonce to its IV, which CBC and CFB need to be unpredictable.
    pub(super) fn iv_function(&self) -> HmacSha256 {
        self.hmac(b"iv")
    }

    pub(super) fn cipher_key(&self, period: u64, len: usize) -> Zeroizing<Vec<u8>> {
        self.expand(b"key", &period.to_be_bytes(), len)
    }

    fn hmac(&self, purpose: &[u8]) -> HmacSha256 {
        HmacSha256::new_from_slice(&self.expand(purpose, &[], 32)).expect("HMAC takes any key")
    }

    fn expand(&self, purpose: &[u8], suffix: &[u8], len: usize) -> Zeroizing<Vec<u8>> {
        let mut key = Zeroizing::new(vec![0; len]);
        Hkdf::<Sha256>::from_prk(&*self.0)
            .expect("the length is SHA-256's")
            .expand_multi_info(&[b"cipherlab sealed 1 ", purpose, suffix], &mut key)
            .expect("keys are far shorter than HKDF's limit");
        key
    }
}
