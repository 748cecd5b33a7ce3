//! Laying flags over the recipe that they amend.

use cipherlab_ciphers::{Mode, Spec};

use super::layout::Slot;
use super::{Kdf, Layout, Settings, wrong_call};
use crate::Result;
use crate::modes::may_be_padded;

impl Settings {
    /// These settings laid over their recipe, without the recipe's fields that they make pointless.
    pub(super) fn merged(&self) -> Result<Self> {
        if let (Some(mode), Some(named)) = (self.mode, self.cipher.and_then(Spec::mode))
            && mode != named
        {
            return Err(wrong_call(format!(
                "the cipher's name says {named} but the mode is {mode}; give only one"
            )));
        }
        let own = Self {
            mode: self.stated_mode(),
            padding: self.stated_padding(),
            recipe: None,
            ..self.clone()
        };
        let Some(base) = &self.recipe else { return Ok(own) };
        let base = base.merged()?;
        let family = |settings: &Self| settings.cipher.map(|spec| spec.cipher().family());
        let same_family = own.cipher.is_none() || family(&own) == family(&base);
        let resized = own.key_bits.is_some() || own.cipher.is_some_and(Spec::names_key_size);
        let cipher = match family(&base) {
            Some(family) if same_family && own.key_bits.is_some() => {
                own.cipher.or(Some(family.name().parse()?))
            }
            _ => own.cipher.or(base.cipher),
        };
        let is_openssl = base.layout.as_ref().is_some_and(Layout::is_openssl);
        let implied = (own.is_bare_ede && is_openssl).then_some(Mode::Ecb);
        let fits = |mode: &Mode| own.cipher.is_none_or(|spec| spec.cipher().supports(*mode));
        let mode = own.mode.or(implied).or(base.mode.filter(fits));
        let kdf = own.kdf.or(base.kdf);
        let same_kdf = kdf == base.kdf;
        Ok(Self {
            recipe: None,
            is_bare_ede: false,
            cipher,
            mode,
            key_bits: own.key_bits.or(base.key_bits.filter(|_| same_family && !resized)),
            effective_bits: own.effective_bits.or(base.effective_bits.filter(|_| same_family)),
            padding: own
                .padding
                .or(base.padding.filter(|_| mode == base.mode || mode.is_some_and(may_be_padded))),
            pad_to: own.pad_to.or(base.pad_to.filter(|_| mode == base.mode)),
            kdf,
            digest: own.digest.or(base.digest.filter(|_| kdf.is_some_and(Kdf::has_digest))),
            iterations: own.iterations.or(base.iterations.filter(|_| same_kdf)),
            fill: own.fill.or(base.fill.filter(|_| same_kdf)),
            salt: own.salt.or(base.salt.filter(|_| kdf.is_some_and(Kdf::is_salted))),
            iv: own.iv.or(base.iv.filter(|_| mode != Some(Mode::Ecb))),
            layout: own.layout.or(base.layout.map(|layout| without_unused(layout, mode, kdf))),
            armor: own.armor.or(base.armor),
            wrap: own.wrap.or(base.wrap),
            password_encoding: own
                .password_encoding
                .or(base.password_encoding.filter(|_| kdf != Some(Kdf::None))),
        })
    }
}

/// A recipe's layout, fitted to a mode or key derivation that flags may have changed.
fn without_unused(mut layout: Layout, mode: Option<Mode>, kdf: Option<Kdf>) -> Layout {
    let is_aead = mode.is_some_and(Mode::is_aead);
    if is_aead && !layout.has(Slot::Tag) {
        layout = layout.with_tag_last();
    }
    let uses = [
        (Slot::Salt, kdf.is_none_or(Kdf::is_salted)),
        (Slot::Iv, mode != Some(Mode::Ecb)),
        (Slot::Tag, is_aead),
    ];
    uses.into_iter()
        .fold(layout, |layout, (slot, is_used)| if is_used { layout } else { layout.without(slot) })
}
