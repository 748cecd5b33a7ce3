//! Nettle's modes over its block ciphers. It has no OFB and no ciphertext stealing for CBC.

use cipherlab_ciphers::Mode;

use super::block::{BlockCipher, Blocks};
use super::{Context, Nettle, settle_tag};
use crate::protocol::Operation;
use crate::worker::Result;
use crate::worker::providers::library::{Handle, Library, functions};
use crate::worker::providers::{Engine, encrypts, split_tag, unsupported};

functions! {
    pub(super) struct Functions {
        fn nettle_gcm_set_key(Handle, Handle, Blocks);
        fn nettle_gcm_set_iv(Handle, Handle, usize, *const u8);
        fn nettle_gcm_encrypt(Handle, Handle, Handle, Blocks, usize, *mut u8, *const u8);
        fn nettle_gcm_decrypt(Handle, Handle, Handle, Blocks, usize, *mut u8, *const u8);
        fn nettle_gcm_digest(Handle, Handle, Handle, Blocks, usize, *mut u8);
        fn nettle_xts_encrypt_message(Handle, Handle, Blocks, *const u8, usize, *mut u8, *const u8);
        fn nettle_xts_decrypt_message(Handle, Handle, Blocks, Blocks, *const u8, usize, *mut u8, *const u8);
    }
}

/// The function that processes data.
#[derive(Clone, Copy)]
enum Call {
    Ecb,
    /// CBC, CFB and CTR: context, block function, block size, IV, length, destination, source.
    Chained(unsafe extern "C" fn(Handle, Blocks, usize, *mut u8, usize, *mut u8, *const u8)),
    /// AES-CBC encryption in one piece of assembly, which is several times faster.
    Fused(unsafe extern "C" fn(Handle, *mut u8, usize, *mut u8, *const u8)),
    Xts,
    Gcm,
}

pub struct BlockMode {
    nettle: &'static Functions,
    cipher: BlockCipher,
    call: Call,
    encrypts: bool,
    /// Whether the cipher itself runs backwards, as in ECB, CBC and XTS decryption.
    inverts: bool,
    block_len: usize,
    iv: [u8; 16],
    key: Box<Context>,
    /// XTS's tweak key, or GCM's hash key.
    second_key: Box<Context>,
    gcm: Box<Context>,
}

impl BlockMode {
    pub fn new(nettle: &'static Nettle, operation: &Operation) -> Result<Self> {
        let cipher = BlockCipher::find(&nettle.library, operation)?;
        let encrypts = encrypts(operation);
        Ok(Self {
            nettle: &nettle.modes,
            call: Call::find(&nettle.library, operation, &cipher.name)?,
            cipher,
            encrypts,
            inverts: !encrypts && matches!(operation.mode, Mode::Ecb | Mode::Cbc | Mode::Xts),
            block_len: operation.block_len(),
            iv: [0; 16],
            key: Context::new(),
            second_key: Context::new(),
            gcm: Context::new(),
        })
    }
}

impl Call {
    fn find(library: &Library, operation: &Operation, cipher: &str) -> Result<Self> {
        let (mode, direction) = (operation.mode.name(), operation.direction.name());
        // SAFETY: each type is the one in the mode's header.
        unsafe {
            if let (Mode::Cbc, Ok(fused)) =
                (operation.mode, library.symbol(&format!("nettle_cbc_{cipher}_{direction}")))
            {
                return Ok(Self::Fused(fused));
            }
            match operation.mode {
                Mode::Ecb => Ok(Self::Ecb),
                Mode::Cbc | Mode::Cfb | Mode::Cfb8 => {
                    library.symbol(&format!("nettle_{mode}_{direction}")).map(Self::Chained)
                }
                Mode::Ctr => library.symbol("nettle_ctr_crypt").map(Self::Chained),
                Mode::Xts => Ok(Self::Xts),
                Mode::Gcm => Ok(Self::Gcm),
                _ => Err(unsupported(operation)),
            }
        }
    }
}

impl Engine for BlockMode {
    fn kernel(&self) -> String {
        let fused = if matches!(self.call, Call::Fused(_)) { "cbc_" } else { "" };
        format!("nettle_{fused}{}", self.cipher.name)
    }

    fn set_key(&mut self, key: &[u8]) -> Result<()> {
        let len = if matches!(self.call, Call::Xts) { key.len() / 2 } else { key.len() };
        self.cipher.set_key(&mut self.key, &key[..len], self.inverts);
        match self.call {
            Call::Xts => self.cipher.set_key(&mut self.second_key, &key[len..], false),
            // SAFETY: the cipher's key is set, and the hash key's context has room.
            Call::Gcm => unsafe {
                (self.nettle.nettle_gcm_set_key)(
                    self.second_key.get(),
                    self.key.get(),
                    self.cipher.encrypt,
                );
            },
            _ => {}
        }
        Ok(())
    }

    fn start(&mut self, iv: &[u8]) -> Result<()> {
        match self.call {
            // SAFETY: the hash key is set, and the length is the IV's.
            Call::Gcm => unsafe {
                (self.nettle.nettle_gcm_set_iv)(
                    self.gcm.get(),
                    self.second_key.get(),
                    iv.len(),
                    iv.as_ptr(),
                );
            },
            _ => self.iv[..iv.len()].copy_from_slice(iv),
        }
        Ok(())
    }

    fn update(&mut self, piece: &mut [u8]) -> Result<()> {
        let (nettle, BlockCipher { encrypt, decrypt, .. }) = (self.nettle, &self.cipher);
        let (key, second_key, iv) = (self.key.get(), self.second_key.get(), self.iv.as_mut_ptr());
        let (data, len) = (piece.as_mut_ptr(), piece.len());
        let blocks = if self.inverts { *decrypt } else { *encrypt };
        // SAFETY: the keys and IV are set, all of these work in place, and the workloads pass the
        // lengths that each mode asserts.
        unsafe {
            match (self.call, self.encrypts) {
                (Call::Ecb, _) => blocks(key, len, data, data),
                (Call::Chained(apply), _) => {
                    apply(key, blocks, self.block_len, iv, len, data, data)
                }
                (Call::Fused(apply), _) => apply(key, iv, len, data, data),
                (Call::Xts, true) => {
                    (nettle.nettle_xts_encrypt_message)(
                        key, second_key, blocks, iv, len, data, data,
                    );
                }
                (Call::Xts, false) => {
                    (nettle.nettle_xts_decrypt_message)(
                        key, second_key, blocks, *encrypt, iv, len, data, data,
                    );
                }
                (Call::Gcm, encrypts) => {
                    let apply = if encrypts {
                        nettle.nettle_gcm_encrypt
                    } else {
                        nettle.nettle_gcm_decrypt
                    };
                    apply(self.gcm.get(), second_key, key, blocks, len, data, data);
                }
            }
        }
        Ok(())
    }

    fn finish(&mut self, piece: &mut [u8]) -> Result<()> {
        if !matches!(self.call, Call::Gcm) {
            return self.update(piece);
        }
        let (data, tag) = split_tag(piece)?;
        self.update(data)?;
        let (gcm, hash_key, key) = (self.gcm.get(), self.second_key.get(), self.key.get());
        let (digest, mut computed) = (self.nettle.nettle_gcm_digest, [0; 16]);
        // SAFETY: a message is under way, and the output has the 16 bytes stated.
        unsafe { digest(gcm, hash_key, key, self.cipher.encrypt, 16, computed.as_mut_ptr()) };
        settle_tag(self.encrypts, computed, tag)
    }
}
