//! Nettle's ChaCha20, bare and with Poly1305. The two sets of functions have the same shapes.

use super::{Context, settle_tag};
use crate::protocol::Operation;
use crate::worker::Result;
use crate::worker::providers::library::{Handle, Library};
use crate::worker::providers::{Engine, counter_and_nonce, encrypts, split_tag};

pub struct Chacha {
    name: String,
    context: Box<Context>,
    encrypts: bool,
    set_key: unsafe extern "C" fn(Handle, *const u8),
    set_nonce: unsafe extern "C" fn(Handle, *const u8),
    apply: unsafe extern "C" fn(Handle, usize, *mut u8, *const u8),
    digest: Option<unsafe extern "C" fn(Handle, usize, *mut u8)>,
}

impl Chacha {
    pub fn new(library: &Library, operation: &Operation) -> Result<Self> {
        let is_aead = operation.mode.is_aead();
        let (name, set_nonce, apply) = match is_aead {
            true => ("nettle_chacha_poly1305", "set_nonce", operation.direction.name()),
            false => ("nettle_chacha", "set_nonce96", "crypt32"),
        };
        // SAFETY: each type is the one in `chacha.h` and `chacha-poly1305.h`.
        unsafe {
            Ok(Self {
                name: name.into(),
                context: Context::new(),
                encrypts: encrypts(operation),
                set_key: library.symbol(&format!("{name}_set_key"))?,
                set_nonce: library.symbol(&format!("{name}_{set_nonce}"))?,
                apply: library.symbol(&format!("{name}_{apply}"))?,
                digest: is_aead.then(|| library.symbol(&format!("{name}_digest"))).transpose()?,
            })
        }
    }
}

impl Engine for Chacha {
    fn kernel(&self) -> String {
        self.name.clone()
    }

    fn set_key(&mut self, key: &[u8]) -> Result<()> {
        // SAFETY: the context has room, and the key's 32 bytes were checked as the job arrived.
        unsafe { (self.set_key)(self.context.get(), key.as_ptr()) };
        Ok(())
    }

    fn start(&mut self, iv: &[u8]) -> Result<()> {
        // SAFETY: the key is set, and the nonce has 12 bytes.
        unsafe { (self.set_nonce)(self.context.get(), counter_and_nonce(iv)[4..].as_ptr()) };
        Ok(())
    }

    fn update(&mut self, piece: &mut [u8]) -> Result<()> {
        let data = piece.as_mut_ptr();
        // SAFETY: a message is under way, and it works in place.
        unsafe { (self.apply)(self.context.get(), piece.len(), data, data) };
        Ok(())
    }

    fn finish(&mut self, piece: &mut [u8]) -> Result<()> {
        let Some(digest) = self.digest else { return self.update(piece) };
        let (data, tag) = split_tag(piece)?;
        self.update(data)?;
        let mut computed = [0; 16];
        // SAFETY: a message is under way, and the output has the 16 bytes stated.
        unsafe { digest(self.context.get(), 16, computed.as_mut_ptr()) };
        settle_tag(self.encrypts, computed, tag)
    }
}
