//! Nettle's block ciphers, whose key schedules have four different signatures.

use std::ffi::{c_char, c_int, c_uint};

use super::Context;
use crate::protocol::Operation;
use crate::worker::Result;
use crate::worker::providers::library::{Handle, Library};
use crate::worker::providers::{effective_bits, family, three_keys, unsupported};

/// `nettle_cipher_func`: context, length, destination, source.
pub type Blocks = unsafe extern "C" fn(Handle, usize, *mut u8, *const u8);
type FixedKey = unsafe extern "C" fn(Handle, *const u8);

/// `struct nettle_cipher`.
#[repr(C)]
struct Description {
    name: *const c_char,
    context_size: c_uint,
    block_size: c_uint,
    key_size: c_uint,
    set_encrypt_key: FixedKey,
    set_decrypt_key: FixedKey,
    encrypt: Blocks,
    decrypt: Blocks,
}

/// Those that return a value say whether the key is weak, and set it all the same.
#[derive(Clone, Copy)]
enum Schedule {
    Fixed { encrypt: FixedKey, decrypt: FixedKey },
    Des(unsafe extern "C" fn(Handle, *const u8) -> c_int),
    Blowfish(unsafe extern "C" fn(Handle, usize, *const u8) -> c_int),
    Variable(unsafe extern "C" fn(Handle, usize, *const u8)),
    Rc2(unsafe extern "C" fn(Handle, usize, *const u8, c_uint), c_uint),
}

#[derive(Clone)]
pub struct BlockCipher {
    pub name: String,
    pub encrypt: Blocks,
    pub decrypt: Blocks,
    schedule: Schedule,
}

impl BlockCipher {
    pub fn find(library: &Library, operation: &Operation) -> Result<Self> {
        let bits = operation.cipher.key_bits();
        // SAFETY: each type is the one in the cipher's header, and each key size is one it takes.
        let found = || unsafe {
            let (name, schedule) = match (family(operation), bits) {
                (name @ ("aes" | "camellia"), _) => {
                    return Self::described(library, format!("{name}{bits}"));
                }
                ("sm4", _) => return Self::described(library, "sm4".into()),
                ("des", _) => ("des", Schedule::Des(library.symbol("nettle_des_set_key")?)),
                ("3des", _) => ("des3", Schedule::Des(library.symbol("nettle_des3_set_key")?)),
                ("blowfish", 64..=448) => {
                    ("blowfish", Schedule::Blowfish(library.symbol("nettle_blowfish_set_key")?))
                }
                ("cast-128", _) => {
                    ("cast128", Schedule::Variable(library.symbol("nettle_cast5_set_key")?))
                }
                (name @ ("serpent" | "twofish"), 128..=256) => {
                    (name, Schedule::Variable(library.symbol(&format!("nettle_{name}_set_key"))?))
                }
                ("rc2", _) => {
                    let set_key = library.symbol("nettle_arctwo_set_key_ekb")?;
                    ("arctwo", Schedule::Rc2(set_key, effective_bits(operation) as c_uint))
                }
                _ => return Err(unsupported(operation)),
            };
            let encrypt = library.symbol(&format!("nettle_{name}_encrypt"))?;
            let decrypt = library.symbol(&format!("nettle_{name}_decrypt"))?;
            Ok(Self { name: name.into(), encrypt, decrypt, schedule })
        };
        found().map_err(|_| unsupported(operation))
    }

    /// A cipher from Nettle's table, which spares us its irregular function names.
    fn described(library: &Library, name: String) -> Result<Self> {
        // SAFETY: `nettle-meta.h` declares each of these as a constant of this type.
        let cipher = unsafe { &*library.symbol::<*const Description>(&format!("nettle_{name}"))? };
        let schedule =
            Schedule::Fixed { encrypt: cipher.set_encrypt_key, decrypt: cipher.set_decrypt_key };
        Ok(Self { name, encrypt: cipher.encrypt, decrypt: cipher.decrypt, schedule })
    }

    /// Expands `key`, which has the length of the operation's cipher.
    pub fn set_key(&self, context: &mut Context, key: &[u8], to_decrypt: bool) {
        let (context, len) = (context.get(), key.len());
        // SAFETY: the context has room for any cipher, and the key has this cipher's length.
        unsafe {
            match self.schedule {
                Schedule::Fixed { decrypt, .. } if to_decrypt => decrypt(context, key.as_ptr()),
                Schedule::Fixed { encrypt, .. } => encrypt(context, key.as_ptr()),
                Schedule::Des(set_key) => _ = set_key(context, three_keys(key).as_ptr()),
                Schedule::Blowfish(set_key) => _ = set_key(context, len, key.as_ptr()),
                Schedule::Variable(set_key) => set_key(context, len, key.as_ptr()),
                Schedule::Rc2(set_key, bits) => set_key(context, len, key.as_ptr(), bits),
            }
        }
    }
}
