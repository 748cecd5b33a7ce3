//! An `EVP_CIPHER_CTX` as an engine.

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::ptr::{null, null_mut};

use cipherlab_ciphers::Mode;

use super::Openssl;
use crate::protocol::Operation;
use crate::worker::Result;
use crate::worker::providers::library::{Handle, Library, functions};
use crate::worker::providers::{
    Engine, counter_and_nonce, effective_bits, encrypts, family, split_tag, three_keys, unsupported,
};

const EVP_CTRL_SET_RC2_KEY_BITS: c_int = 0x3;
const EVP_CTRL_AEAD_GET_TAG: c_int = 0x10;
const EVP_CTRL_AEAD_SET_TAG: c_int = 0x11;
const KEEP_DIRECTION: c_int = -1;
/// EVP counts bytes in an `int`.
const MAX_PIECE: usize = 1 << 30;

functions! {
    pub(super) struct Functions {
        fn EVP_CIPHER_fetch(Handle, *const c_char, *const c_char) -> Handle;
        fn EVP_CIPHER_free(Handle);
        fn EVP_CIPHER_CTX_new() -> Handle;
        fn EVP_CIPHER_CTX_free(Handle);
        fn EVP_CIPHER_CTX_ctrl(Handle, c_int, c_int, *mut c_void) -> c_int;
        fn EVP_CIPHER_CTX_set_key_length(Handle, c_int) -> c_int;
        fn EVP_CIPHER_CTX_set_padding(Handle, c_int) -> c_int;
        fn EVP_CipherInit_ex2(Handle, Handle, *const u8, *const u8, c_int, *const Parameter) -> c_int;
        fn EVP_CipherUpdate(Handle, *mut u8, *mut c_int, *const u8, c_int) -> c_int;
        fn EVP_CipherFinal_ex(Handle, *mut u8, *mut c_int) -> c_int;
    }
}

/// `OSSL_PARAM`.
#[repr(C)]
struct Parameter {
    key: *const c_char,
    data_type: c_uint,
    data: *const c_char,
    data_size: usize,
    return_size: usize,
}

impl Parameter {
    const END: Self =
        Self { key: null(), data_type: 0, data: null(), data_size: 0, return_size: 0 };

    fn text(key: &'static CStr, value: &'static CStr) -> Self {
        const OSSL_PARAM_UTF8_STRING: c_uint = 4;
        Self {
            key: key.as_ptr(),
            data_type: OSSL_PARAM_UTF8_STRING,
            data: value.as_ptr(),
            data_size: value.count_bytes(),
            return_size: usize::MAX,
        }
    }

    /// What makes OpenSSL's mode the same as ours.
    fn of(operation: &Operation) -> Self {
        match (operation.mode, family(operation)) {
            (Mode::CbcCs1, _) => Self::text(c"cts_mode", c"CS1"),
            (Mode::CbcCs2, _) => Self::text(c"cts_mode", c"CS2"),
            (Mode::CbcCs3, _) => Self::text(c"cts_mode", c"CS3"),
            (Mode::Xts, "sm4") => Self::text(c"xts_standard", c"IEEE"),
            _ => Self::END,
        }
    }
}

fn name(operation: &Operation) -> Option<String> {
    let bits = operation.cipher.key_bits();
    let cipher = match family(operation) {
        "aes" => format!("AES-{bits}"),
        "camellia" => format!("CAMELLIA-{bits}"),
        "3des" => "DES-EDE3".into(),
        "blowfish" => "BF".into(),
        "cast-128" => "CAST5".into(),
        name @ ("des" | "rc2" | "idea" | "sm4" | "chacha20") => name.to_uppercase(),
        _ => return None,
    };
    Some(match operation.mode {
        Mode::Stream => cipher,
        Mode::CbcCs1 | Mode::CbcCs2 | Mode::CbcCs3 => format!("{cipher}-CBC-CTS"),
        mode => format!("{cipher}-{}", mode.name().to_uppercase()),
    })
}

pub struct Evp {
    openssl: &'static Openssl,
    context: Handle,
    name: String,
    mode: Mode,
    encrypts: bool,
    is_triple_des: bool,
    /// A key waits here for its IV, since one call for both is OpenSSL's fastest way to rekey.
    pending_key: Vec<u8>,
}

// SAFETY: a context may move between threads, and `&mut self` keeps it to one at a time.
unsafe impl Send for Evp {}

impl Evp {
    pub fn new(openssl: &'static Openssl, operation: &Operation) -> Result<Self> {
        let evp = &openssl.ciphers;
        let name = name(operation).ok_or_else(|| unsupported(operation))?;
        let c_name = CString::new(&*name).map_err(|_| unsupported(operation))?;
        // SAFETY: it takes no arguments; `Drop` frees the result.
        let context = openssl.made(unsafe { (evp.EVP_CIPHER_CTX_new)() })?;
        let (mode, encrypts, family) = (operation.mode, encrypts(operation), family(operation));
        let is_triple_des = family == "3des";
        let engine =
            Self { openssl, context, name, mode, encrypts, is_triple_des, pending_key: vec![] };
        // SAFETY: the context is live and takes its own reference to the cipher; the list of
        // parameters is terminated; the other arguments are C strings, integers or allowed nulls.
        unsafe {
            let cipher = openssl.made((evp.EVP_CIPHER_fetch)(null_mut(), c_name.as_ptr(), null()));
            let cipher = cipher.map_err(|_| unsupported(operation))?;
            let parameters = [Parameter::of(operation), Parameter::END];
            let direction = c_int::from(encrypts);
            let status = (evp.EVP_CipherInit_ex2)(
                context,
                cipher,
                null(),
                null(),
                direction,
                parameters.as_ptr(),
            );
            (evp.EVP_CIPHER_free)(cipher);
            openssl.check(status)?;
            if matches!(family, "rc2" | "blowfish" | "cast-128") {
                let len = operation.key.len() as c_int;
                openssl.check((evp.EVP_CIPHER_CTX_set_key_length)(context, len))?;
            }
            if family == "rc2" {
                let bits = effective_bits(operation) as c_int;
                openssl.check((evp.EVP_CIPHER_CTX_ctrl)(
                    context,
                    EVP_CTRL_SET_RC2_KEY_BITS,
                    bits,
                    null_mut(),
                ))?;
            }
            // Only decryption holds a block back for padding, and the setting slows every re-start.
            if !encrypts && matches!(mode, Mode::Ecb | Mode::Cbc) {
                openssl.check((evp.EVP_CIPHER_CTX_set_padding)(context, 0))?;
            }
        }
        Ok(engine)
    }

    fn exchange_tag(&mut self, request: c_int, tag: &mut [u8; 16]) -> Result<()> {
        let control = self.openssl.ciphers.EVP_CIPHER_CTX_ctrl;
        // SAFETY: the context is live, and the tag has the 16 bytes stated.
        self.openssl.check(unsafe { control(self.context, request, 16, tag.as_mut_ptr().cast()) })
    }
}

impl Engine for Evp {
    fn kernel(&self) -> String {
        format!("EVP {}", self.name)
    }

    fn set_key(&mut self, key: &[u8]) -> Result<()> {
        self.pending_key.clear();
        match self.is_triple_des {
            true => self.pending_key.extend(three_keys(key)),
            false => self.pending_key.extend(key),
        }
        Ok(())
    }

    fn start(&mut self, iv: &[u8]) -> Result<()> {
        let or_null = |bytes: &[u8]| if bytes.is_empty() { null() } else { bytes.as_ptr() };
        let iv = if self.mode == Mode::Stream { &counter_and_nonce(iv) } else { iv };
        let (key, iv) = (or_null(&self.pending_key), or_null(iv));
        let init = self.openssl.ciphers.EVP_CipherInit_ex2;
        // SAFETY: the key and IV are null or have the cipher's lengths, checked as the job arrived.
        let status = unsafe { init(self.context, null_mut(), key, iv, KEEP_DIRECTION, null()) };
        self.pending_key.clear();
        self.openssl.check(status)
    }

    fn update(&mut self, piece: &mut [u8]) -> Result<()> {
        let update = self.openssl.ciphers.EVP_CipherUpdate;
        piece.chunks_mut(MAX_PIECE).try_for_each(|piece| {
            let (data, len) = (piece.as_mut_ptr(), piece.len() as c_int);
            // SAFETY: EVP works in place. Pieces are whole blocks wherever it would buffer a part
            // of one, so it writes no more than it reads.
            self.openssl.check(unsafe { update(self.context, data, &mut 0, data, len) })
        })
    }

    fn finish(&mut self, piece: &mut [u8]) -> Result<()> {
        if !self.mode.is_aead() {
            return self.update(piece);
        }
        let (data, tag) = split_tag(piece)?;
        self.update(data)?;
        if !self.encrypts {
            self.exchange_tag(EVP_CTRL_AEAD_SET_TAG, tag)?;
        }
        let finish = self.openssl.ciphers.EVP_CipherFinal_ex;
        // SAFETY: the context is live, and the output has room for a block, though none comes.
        self.openssl.check(unsafe { finish(self.context, [0; 16].as_mut_ptr(), &mut 0) })?;
        if self.encrypts { self.exchange_tag(EVP_CTRL_AEAD_GET_TAG, tag) } else { Ok(()) }
    }
}

impl Drop for Evp {
    fn drop(&mut self) {
        // SAFETY: the context is live and nothing else refers to it.
        unsafe { (self.openssl.ciphers.EVP_CIPHER_CTX_free)(self.context) }
    }
}
