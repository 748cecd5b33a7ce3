//! Refusing fields that do not fit each other or the secret.

use cipherlab_ciphers::Mode;

use super::complete::Recipe;
use super::layout::Slot;
use super::{Kdf, Settings, wrong_call};
use crate::{Error, Result, Secret};

impl Settings {
    /// Refuses the fields that have no meaning with this kind of secret or this key derivation.
    pub(super) fn check_secret(&self, secret: &Secret) -> Result<()> {
        let kdf = match (secret, self.kdf) {
            (Secret::Key(_), None | Some(Kdf::None)) => Kdf::None,
            (Secret::Key(_), Some(kdf)) => {
                return Err(wrong_call(format!(
                    "{kdf} derives the key from a password; give one, or add --kdf none"
                )));
            }
            (Secret::Password(_), Some(Kdf::None)) => return Err(needs_key()),
            (Secret::Password(_), Some(kdf)) => kdf,
            (Secret::Password(_), None) => return Ok(()),
        };
        let has_salt = self.salt.is_some()
            || self.layout.as_ref().is_some_and(|layout| layout.has(Slot::Salt));
        let unused = [
            ("digest", self.digest.is_some() && !kdf.has_digest()),
            ("iterations", self.iterations.is_some_and(|count| count > 1) && !kdf.is_salted()),
            ("salt", has_salt && !kdf.is_salted()),
            ("fill", self.fill.is_some() && kdf != Kdf::Pad),
            ("password-encoding", self.password_encoding.is_some() && kdf == Kdf::None),
        ];
        let user = if kdf == Kdf::None { "a raw key".into() } else { format!("--kdf {kdf}") };
        match unused.into_iter().find(|(_, is_unused)| *is_unused) {
            Some((field, _)) => Err(wrong_call(format!("{user} takes no {field}; leave it out"))),
            None => Ok(()),
        }
    }
}

impl Recipe {
    pub fn check(&self) -> Result<(), String> {
        let Self { cipher, mode, derivation, layout, .. } = self;
        if !cipher.supports(*mode) {
            return Err(cipherlab_ciphers::Error::UnsupportedMode { cipher: *cipher, mode: *mode }
                .to_string());
        }
        for (slot, given) in [(Slot::Salt, &self.salt), (Slot::Iv, &self.iv)] {
            if let (Some(given), Some(len)) = (given, layout.len_of(slot))
                && given.len() != len
            {
                return Err(format!(
                    "--{} has {} bytes but the layout has {len}; change one",
                    slot.name(),
                    given.len()
                ));
            }
        }
        match layout.len_of(Slot::Tag) {
            None if mode.is_aead() => {
                return Err(format!("{mode} needs a tag; add tag:16 to the layout"));
            }
            Some(_) if !mode.is_aead() => {
                return Err(format!("{mode} has no tag; take it out of the layout"));
            }
            Some(len) if len < if *mode == Mode::Gcm { 4 } else { 16 } => {
                return Err(format!("{mode} has no tag of {len} bytes; the usual is tag:16"));
            }
            _ => {}
        }
        if mode.needs_whole_blocks() && !self.pad_to.is_multiple_of(self.block_len()) {
            return Err(format!(
                "{mode} needs whole blocks; make --pad-to a multiple of {}",
                self.block_len()
            ));
        }
        if let Some(capacity) = derivation.capacity().filter(|&len| len < cipher.key_len_in(*mode))
        {
            let (kdf, digest) = (derivation.kdf, derivation.digest);
            return Err(format!(
                "{kdf} with {digest} yields {capacity} bytes, too few for {cipher}; change one"
            ));
        }
        self.check_iv()
    }

    fn check_iv(&self) -> Result<(), String> {
        let Self { cipher, mode, derivation, .. } = self;
        let expected = cipher.iv_len(*mode);
        let has_spare_bytes = derivation.capacity().is_none_or(|len| len >= self.derived_len());
        match self.stated_iv_len() {
            Some(_) if expected == 0 => {
                Err(format!("{mode} takes no IV; leave it out of the flags and the layout"))
            }
            Some(len) if !self.takes_iv_of(len) => {
                Err(format!("the IV has {len} bytes; {cipher} in {mode} needs {expected}"))
            }
            None if expected > 0 && (derivation.kdf == Kdf::None || !has_spare_bytes) => {
                Err(format!(
                    "{mode} needs an IV; give --iv, or keep it in the file with --layout 'iv ciphertext'"
                ))
            }
            _ => Ok(()),
        }
    }
}

pub(super) fn needs_key() -> Error {
    wrong_call("this recipe takes a key, not a password; give --key-file or --key, or add --kdf")
}
