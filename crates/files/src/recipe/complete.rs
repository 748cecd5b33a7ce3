//! From settings to a whole recipe: the defaults for what they leave open, and the way back.

use cipherlab_ciphers::{Cipher, Key, Mode, Padding, Spec};

use super::check::needs_key;
use super::encoding::Form;
use super::kdf::{Bytes, Derivation, Input};
use super::layout::Slot;
use super::{Armor, Kdf, Layout, PasswordEncoding, Settings, wrong_call};
use crate::{Error, Result, Secret};

/// A recipe with nothing left open.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Recipe {
    pub cipher: Cipher,
    pub mode: Mode,
    pub padding: Padding,
    pub pad_to: usize,
    pub derivation: Derivation,
    pub encoding: PasswordEncoding,
    pub salt: Option<Vec<u8>>,
    pub iv: Option<Vec<u8>>,
    pub layout: Layout,
    pub armor: Armor,
    pub wrap: Option<usize>,
}

/// The key and IV of one file.
#[derive(Clone)]
pub(super) struct Keying {
    pub key: Bytes,
    pub iv: Vec<u8>,
}

impl Settings {
    /// The cipher that `spec` means here, given the length of the key if that is known.
    pub(super) fn sized_cipher(&self, spec: Spec, key_len: Option<usize>) -> Result<Cipher> {
        let halves = if self.mode == Some(Mode::Xts) { 2 } else { 1 };
        let len = self.key_bits.map(|bits| bits / 8).or(key_len.map(|len| len / halves));
        let cipher =
            len.map_or(Ok(spec.cipher()), |len| spec.with_key_len(len)).map_err(wrong_call)?;
        if let Some(given) = key_len.filter(|&len| len != halves * cipher.key_len()) {
            return Err(wrong_call(cipherlab_ciphers::Error::KeyMismatch {
                cipher,
                mode: self.mode,
                given,
            }));
        }
        self.effective_bits
            .map_or(Ok(cipher), |bits| cipher.with_effective_bits(bits))
            .map_err(wrong_call)
    }

    /// The forms of the secret that are worth trying. A key has one.
    pub(super) fn forms(&self, secret: &Secret) -> Result<Vec<Form>> {
        let forms = match secret {
            Secret::Key(key) => {
                vec![Form {
                    encoding: PasswordEncoding::default(),
                    bytes: key.bytes().to_vec().into(),
                    is_given: true,
                }]
            }
            Secret::Password(password) => {
                PasswordEncoding::forms(self.password_encoding.as_ref(), password)
            }
        };
        if forms.is_empty() {
            return Err(wrong_call(
                "--password-encoding cannot express this password; leave it out for UTF-8",
            ));
        }
        Ok(forms)
    }
}

impl Recipe {
    /// Completes settings that are already merged.
    pub fn new(settings: &Settings, secret: &Secret) -> Result<Self> {
        settings.check_secret(secret)?;
        let usual = Derivation::usual(settings.kdf.unwrap_or(Kdf::None));
        let derivation = Derivation {
            digest: settings.digest.unwrap_or(usual.digest),
            iterations: settings.iterations.unwrap_or(usual.iterations),
            fill: settings.fill.unwrap_or(usual.fill),
            ..usual
        };
        let spec = settings.cipher.map_or_else(|| "aes".parse(), Ok)?;
        let key_len = match secret {
            Secret::Key(key) => Some(key.bytes().len()),
            Secret::Password(_) if derivation.kdf == Kdf::None => return Err(needs_key()),
            Secret::Password(_)
                if settings.key_bits.is_some() || settings.mode == Some(Mode::Xts) =>
            {
                None
            }
            // A whole digest is the key where the cipher's name leaves room for that.
            Secret::Password(_) => derivation
                .capacity()
                .filter(|&len| !derivation.kdf.is_salted() && spec.with_key_len(len).is_ok()),
        };
        let cipher = settings.sized_cipher(spec, key_len)?;
        let mode = settings.mode.unwrap_or(if cipher.supports(Mode::Cbc) {
            Mode::Cbc
        } else {
            Mode::Stream
        });
        let recipe = Self::with(
            settings,
            cipher,
            mode,
            derivation,
            &settings.layout.clone().unwrap_or_default(),
        );
        recipe.check().map_err(wrong_call)?;
        Ok(recipe)
    }

    /// Fills in the lesser fields from `settings` and the defaults, without checks.
    pub fn with(
        settings: &Settings,
        cipher: Cipher,
        mode: Mode,
        derivation: Derivation,
        layout: &Layout,
    ) -> Self {
        let len = |slot| settings.given(slot).map(<[u8]>::len);
        let layout = match layout.clone() {
            layout if mode.is_aead() && !layout.has(Slot::Tag) && settings.layout.is_none() => {
                layout.with_tag_last()
            }
            layout => layout,
        };
        let layout = layout.sized(Slot::Salt, len(Slot::Salt).unwrap_or(8)).sized(Slot::Tag, 16);
        Self {
            cipher,
            mode,
            padding: settings.padding.unwrap_or(Self::default_padding(settings, mode)),
            pad_to: settings.pad_to.or(cipher.block_len()).unwrap_or(1),
            derivation,
            encoding: settings.password_encoding.clone().unwrap_or_default(),
            salt: settings.salt.clone(),
            iv: settings.iv.clone(),
            layout: layout.sized(Slot::Iv, len(Slot::Iv).unwrap_or(cipher.iv_len(mode))),
            armor: settings.armor.unwrap_or(Armor::None),
            wrap: settings.wrap,
        }
    }

    pub fn default_padding(settings: &Settings, mode: Mode) -> Padding {
        if mode.needs_whole_blocks() || settings.pad_to.is_some() {
            Padding::Pkcs7
        } else {
            Padding::None
        }
    }

    /// The length of an IV that is given or in the file, as opposed to derived.
    pub fn stated_iv_len(&self) -> Option<usize> {
        self.layout.len_of(Slot::Iv).or(self.iv.as_ref().map(Vec::len))
    }

    pub fn takes_iv_of(&self, len: usize) -> bool {
        self.mode == Mode::Gcm || (len > 0 && len == self.cipher.iv_len(self.mode))
    }

    /// The block size, or 1 for a stream cipher.
    pub fn block_len(&self) -> usize {
        self.cipher.block_len().unwrap_or(1)
    }

    /// How many bytes the key and the IV take together.
    pub fn derived_len(&self) -> usize {
        self.cipher.key_len_in(self.mode) + self.cipher.iv_len(self.mode)
    }

    /// Derives the key, and the IV unless there is one.
    pub fn derive(&self, input: Input, iv: Option<&[u8]>) -> Result<Keying> {
        let outputs =
            self.derivation.outputs(&[self.derivation.iterations], input, self.derived_len());
        let output = outputs.and_then(|mut outputs| outputs.pop()).ok_or(Error::Cancelled)?;
        self.keying(&output, iv)
            .ok_or_else(|| wrong_call("the key derivation yields too few bytes; give --iv"))
    }

    /// The key and IV in a key derivation's `output`, if it is long enough.
    pub fn keying(&self, output: &[u8], iv: Option<&[u8]>) -> Option<Keying> {
        let key_len = self.cipher.key_len_in(self.mode);
        let derived = || self.derivation.iv(output, key_len, self.cipher.iv_len(self.mode));
        Some(Keying {
            key: output.get(..key_len)?.to_vec().into(),
            iv: iv.map(Vec::from).or_else(derived)?,
        })
    }

    pub fn key(&self, keying: &Keying) -> Result<Key> {
        Ok(Key::new(self.cipher, self.mode, &keying.key)?)
    }

    /// The settings that give this recipe, leaving out what goes without saying.
    pub fn to_settings(&self) -> Settings {
        let Self { cipher, derivation: Derivation { kdf, digest, iterations, fill }, .. } = *self;
        let name_lacks_size = cipher.to_string() == cipher.family().name();
        let has_sizes = cipher.family().key_lens().iter().nth(1).is_some();
        Settings {
            recipe: None,
            is_bare_ede: false,
            cipher: cipher.to_string().parse().ok(),
            mode: Some(self.mode),
            key_bits: (name_lacks_size && has_sizes).then_some(cipher.key_bits()),
            effective_bits: cipher
                .effective_bits()
                .filter(|&bits| usize::from(bits) != cipher.key_bits()),
            padding: Some(self.padding),
            pad_to: Some(self.pad_to).filter(|&unit| unit != self.block_len()),
            kdf: Some(kdf).filter(|&kdf| kdf != Kdf::None),
            digest: kdf.has_digest().then_some(digest),
            iterations: kdf
                .is_salted()
                .then_some(iterations)
                .filter(|&count| count > 1 || kdf != Kdf::EvpBytesToKey),
            fill: (kdf == Kdf::Pad).then_some(fill),
            salt: self.salt.clone(),
            iv: self.iv.clone(),
            layout: Some(self.layout.clone()),
            armor: Some(self.armor).filter(|&armor| armor != Armor::None),
            wrap: self.wrap.filter(|_| self.armor != Armor::None),
            password_encoding: Some(self.encoding.clone())
                .filter(|own| *own != PasswordEncoding::default()),
        }
    }
}
