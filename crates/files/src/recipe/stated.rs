//! Following a recipe that the user stated in full. Only the armor, the password's accidents and a
//! padding that was left out remain to be found, and the plaintext need not be recognisable.

use cipherlab_ciphers::Mode;

use super::complete::Recipe;
use super::encoding::Form;
use super::kdf::{Input, ShouldStop};
use super::layout::Slot;
use super::sample::Sample;
use super::search::{Candidate, Doubt, Trial, Verdict, judge};
use super::{Error, Kdf, Settings};
use crate::modes::steals_ciphertext;
use crate::{Result, Secret};

/// Two bytes of valid padding under the password as given make its accidents not worth trying.
const ENOUGH_FOR_GIVEN: f64 = 16.0;

/// How much of a recipe some settings state.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Coverage {
    Partial,
    /// All but a layout or key size for which the default is a fair last resort.
    Nearly,
    Whole,
}

impl Coverage {
    /// `merged` are the `given` settings laid over their recipe.
    pub fn of(given: &Settings, merged: &Settings, secret: &Secret) -> Self {
        let Settings { cipher, mode, key_bits, kdf, digest, iterations, fill, iv, layout, .. } =
            merged;
        let (Some(cipher), Some(mode)) = (cipher, *mode) else {
            return if given.recipe.is_some() { Self::Whole } else { Self::Partial };
        };
        let has_kdf = kdf.is_some_and(|kdf| {
            (digest.is_some() || !kdf.has_digest())
                && (iterations.is_some() || !kdf.is_salted() || kdf == Kdf::EvpBytesToKey)
                && (fill.is_some() || kdf != Kdf::Pad)
        });
        let has_one_size = cipher.cipher().family().key_lens().iter().nth(1).is_none();
        let has_key_size = cipher.names_key_size() || key_bits.is_some() || has_one_size;
        let has_iv = iv.is_some()
            || mode == Mode::Ecb
            || layout.as_ref().is_some_and(|layout| layout.has(Slot::Iv));
        match secret {
            _ if given.recipe.is_some() => Self::Whole,
            Secret::Key(_) if has_iv => Self::Whole,
            Secret::Key(_) if mode.is_aead() => Self::Nearly,
            Secret::Password(_) if has_kdf && has_key_size && layout.is_some() => Self::Whole,
            Secret::Password(_) if has_kdf => Self::Nearly,
            _ => Self::Partial,
        }
    }
}

pub(super) struct Stated<'a> {
    pub recipe: &'a Recipe,
    /// The settings as the user gave them, before merging.
    pub given: &'a Settings,
    pub forms: &'a [Form],
    pub is_cancelled: ShouldStop<'a>,
    /// Ends the trying of accidents.
    pub should_stop: ShouldStop<'a>,
}

impl Stated<'_> {
    /// The first sample and form of the secret that prove themselves, or else the first that pass.
    pub fn choose(&self, samples: &[Sample]) -> Result<Candidate> {
        let mut outcome = None;
        for (sample, form) in
            samples.iter().flat_map(|sample| self.forms.iter().map(move |form| (sample, form)))
        {
            let should_stop = if form.is_given { self.is_cancelled } else { self.should_stop };
            match self.attempt(sample, form, should_stop) {
                Ok(found)
                    if found.is_proven()
                        || form.is_given && found.reading.evidence >= ENOUGH_FOR_GIVEN =>
                {
                    return Ok(found);
                }
                Ok(found) if form.is_given && !matches!(outcome, Some(Ok(_))) => {
                    outcome = Some(Ok(found))
                }
                Err(error) if outcome.is_none() => outcome = Some(Err(error)),
                _ => {}
            }
        }
        outcome.expect("there is a sample and a form")
    }

    fn attempt(&self, sample: &Sample, form: &Form, should_stop: ShouldStop) -> Result<Candidate> {
        let recipe = Recipe { encoding: form.encoding.clone(), ..self.fitted(sample)? };
        let salt = recipe
            .layout
            .read(Slot::Salt, sample.ends())
            .or(recipe.salt.as_deref())
            .unwrap_or_default();
        let iv = recipe.layout.read(Slot::Iv, sample.ends()).or(recipe.iv.as_deref());
        let keying = recipe.derive(Input { password: &form.bytes, salt, should_stop }, iv)?;
        let trial = Trial { sample, recipe: &recipe, keying: &keying, key: &recipe.key(&keying)? };

        let is_padding_open = self.given.recipe.is_none()
            && self.given.stated_padding().is_none()
            && self.given.pad_to.is_none();
        if is_padding_open && let Verdict::Winner(winner) = judge(trial.candidates(true)) {
            return Ok(*winner);
        }
        match trial.candidates(false).pop() {
            Some(found) if found.reading.doubt == Some(Doubt::Tag) => Err(Error::BadTag.into()),
            Some(found) => Ok(found),
            None => Err(Error::BadPadding(recipe.padding).into()),
        }
    }

    /// The recipe with the sample's armor, once its layout and length are known to fit.
    fn fitted(&self, sample: &Sample) -> Result<Recipe, Error> {
        let mut recipe = Recipe { armor: sample.armor, ..self.recipe.clone() };
        let merged = recipe.to_settings();
        // A salt or IV that is given need not be in the file too, as with `openssl enc -S`.
        for slot in [Slot::Salt, Slot::Iv].into_iter().filter(|_| self.given.layout.is_none()) {
            let is_elsewhere = merged
                .given(slot)
                .is_some_and(|given| recipe.layout.read(slot, sample.ends()) != Some(given));
            if is_elsewhere && !(slot == Slot::Salt && sample.is_openssl()) {
                recipe.layout = recipe.layout.without(slot);
            }
        }
        sample.check(&recipe.layout, &merged)?;
        let (mode, block_len) = (recipe.mode, recipe.block_len());
        match sample.body_len(&recipe.layout).map(|len| (len, (len % block_len as u64) as usize)) {
            Some((_, extra)) if extra > 0 && mode.needs_whole_blocks() => {
                Err(Error::PartialBlock { block_len, extra })
            }
            Some((len, _))
                if len < block_len as u64 && (steals_ciphertext(mode) || mode == Mode::Xts) =>
            {
                Err(Error::TooShort(recipe.layout.to_string()))
            }
            _ => Ok(recipe),
        }
    }
}
