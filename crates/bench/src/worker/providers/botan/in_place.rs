//! Botan 2's `Cipher_Mode::process`, which is what C++ programs and `botan speed` call.
//!
//! Botan 2's C interface copies its input a byte at a time, which takes longer than AES does:
//! through it, AES-CTR runs at under a third of Botan's speed. So the bulk of the data goes to this
//! public member function instead, by its name in the Itanium C++ ABI. Anything unexpected about the
//! library leaves the C interface in charge, and the row's kernel says which one ran.

use cipherlab_ciphers::Mode;

use crate::worker::providers::library::{Handle, Library};

/// The start of Botan 2's `botan_cipher_struct`.
#[repr(C)]
struct Wrapper {
    vtable: Handle,
    magic: u32,
    mode: Handle,
}

const CIPHER_MAGIC: u32 = 0xb4a2_bf9c;

pub struct InPlace {
    mode: Handle,
    process: unsafe extern "C" fn(Handle, *mut u8, usize) -> usize,
}

impl InPlace {
    /// # Safety
    ///
    /// `cipher` must be a `botan_cipher_t` of Botan 2, and outlive the result.
    pub unsafe fn find(
        library: &Library,
        cipher: Handle,
        mode: Mode,
        encrypts: bool,
    ) -> Option<Self> {
        let class = |stem: &str| {
            let name = match stem {
                "Stream_Cipher_Mode" => stem.to_owned(),
                _ => format!("{stem}_{}", if encrypts { "Encryption" } else { "Decryption" }),
            };
            format!("N5Botan{}{name}", name.len())
        };
        // The object's own class, and the one that it has `process` from.
        let (own, base) = match mode {
            Mode::Cbc => ("CBC", "CBC"),
            Mode::CbcCs3 => ("CTS", "CBC"),
            Mode::Cfb | Mode::Cfb8 => ("CFB", "CFB"),
            Mode::Xts => ("XTS", "XTS"),
            Mode::Gcm => ("GCM", "GCM"),
            Mode::Poly1305 => ("ChaCha20Poly1305", "ChaCha20Poly1305"),
            Mode::Ctr | Mode::Ofb | Mode::Stream => ("Stream_Cipher_Mode", "Stream_Cipher_Mode"),
            _ => return None,
        };
        // SAFETY: the wrapper's pointer is followed only after its magic number confirms the layout,
        // and the object is kept only if its virtual table shows it to be of the expected class.
        unsafe {
            let vtable: *const Handle = library.symbol(&format!("_ZTV{}E", class(own))).ok()?;
            let process = library.symbol(&format!("_Z{}7processEPhm", class(base))).ok()?;
            let wrapper = &*cipher.cast::<Wrapper>();
            // An object points two entries into its class's table, past the type information.
            let is_expected = wrapper.magic == CIPHER_MAGIC
                && *wrapper.mode.cast::<*const Handle>() == vtable.wrapping_add(2);
            is_expected.then_some(Self { mode: wrapper.mode, process })
        }
    }

    /// `data` must be whole blocks in the modes that need them, or Botan throws and the worker ends.
    pub fn process(&mut self, data: &mut [u8]) {
        // SAFETY: the object is live and of this function's class, and the length is the buffer's.
        unsafe { (self.process)(self.mode, data.as_mut_ptr(), data.len()) };
    }
}
