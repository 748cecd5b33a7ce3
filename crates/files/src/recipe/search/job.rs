//! One key derivation of one secret, tried with every cipher, mode and layout.

use cipherlab_ciphers::{Cipher, Mode};

use super::candidate::Candidate;
use super::space;
use super::trial::Trial;
use crate::modes::steals_ciphertext;
use crate::recipe::complete::Recipe;
use crate::recipe::encoding::Form;
use crate::recipe::kdf::{Derivation, Input, ShouldStop};
use crate::recipe::layout::Slot;
use crate::recipe::sample::Sample;
use crate::recipe::{Kdf, Layout, Settings};

/// Less evidence than one byte of valid padding is not worth listing.
const LEAST_EVIDENCE: f64 = 8.0;
/// With a password there are too many trials to check a long message's tag in each.
const PASSWORD_TAG_REACH: usize = 8 << 10;

pub(super) struct Job<'a> {
    pub settings: &'a Settings,
    pub sample: &'a Sample,
    pub form: &'a Form,
    pub derivation: Derivation,
    pub counts: Vec<u32>,
    pub salt: Vec<u8>,
    pub layouts: Vec<Layout>,
    pub ciphers: Vec<Cipher>,
}

#[derive(Default)]
pub(super) struct Findings {
    pub candidates: Vec<Candidate>,
    pub trials: usize,
}

impl Job<'_> {
    pub fn run(&self, should_stop: ShouldStop) -> Findings {
        let mut findings = Findings::default();
        let mut groups = self.recipes();
        let Some(len) = groups.iter().flatten().map(Recipe::derived_len).max() else {
            return findings;
        };
        let input = Input { password: &self.form.bytes, salt: &self.salt, should_stop };
        let outputs = self.derivation.outputs(&self.counts, input, len).unwrap_or_default();
        // Stopping within one count could keep the truth from outranking a near miss.
        for (&count, output) in self.counts.iter().zip(&outputs).take_while(|_| !should_stop()) {
            for group in &mut groups {
                group.iter_mut().for_each(|recipe| recipe.derivation.iterations = count);
                self.try_all(group, output, &mut findings);
            }
        }
        findings
    }

    /// Tries recipes that share a cipher and a mode, and so an expanded key.
    fn try_all(&self, recipes: &[Recipe], output: &[u8], findings: &mut Findings) {
        let tag_reach =
            if self.derivation.kdf == Kdf::None { usize::MAX } else { PASSWORD_TAG_REACH };
        let mut key = None;
        for recipe in recipes {
            let iv = recipe.layout.read(Slot::Iv, self.sample.ends()).or(recipe.iv.as_deref());
            let Some(keying) = recipe.keying(output, iv) else { continue };
            let Ok(key) = key.get_or_insert_with(|| recipe.key(&keying)) else { return };
            let trial = Trial { sample: self.sample, recipe, keying: &keying, key };
            findings.trials += 1;
            if trial.is_promising(tag_reach) {
                let candidates = trial.candidates(self.settings.padding.is_none()).into_iter();
                findings
                    .candidates
                    .extend(candidates.filter(|found| found.reading.evidence >= LEAST_EVIDENCE));
            }
        }
    }

    /// The recipes that fit the sample, grouped by cipher and mode.
    fn recipes(&self) -> Vec<Vec<Recipe>> {
        let pairs = self.ciphers.iter().flat_map(|&cipher| {
            space::modes(self.settings, cipher, self.sample)
                .into_iter()
                .map(move |mode| (cipher, mode))
        });
        let group = |(cipher, mode): (Cipher, Mode)| {
            let layouts =
                self.layouts.iter().filter(|layout| layout.has(Slot::Tag) == mode.is_aead());
            let recipes = layouts.map(|layout| Recipe {
                encoding: self.form.encoding.clone(),
                armor: self.sample.armor,
                ..Recipe::with(self.settings, cipher, mode, self.derivation, layout)
            });
            recipes
                .filter(|recipe| self.fits(recipe))
                .flat_map(|recipe| self.with_each_iv(recipe))
                .collect()
        };
        pairs.map(group).collect()
    }

    fn fits(&self, recipe: &Recipe) -> bool {
        if recipe.stated_iv_len().is_some_and(|len| !recipe.takes_iv_of(len))
            || self.sample.check(&recipe.layout, self.settings).is_err()
        {
            return false;
        }
        let Some(len) = self.sample.body_len(&recipe.layout) else { return true };
        let block_len = recipe.block_len() as u64;
        let has_whole_blocks = len.is_multiple_of(block_len);
        match recipe.mode {
            // An OpenSSL file that was cut is tried too, so that the error can say so.
            mode if mode.needs_whole_blocks() => {
                len >= block_len && (has_whole_blocks || recipe.layout.is_openssl())
            }
            mode if steals_ciphertext(mode) && self.settings.mode.is_none() => {
                len > block_len && (mode == Mode::CbcCs3 || !has_whole_blocks)
            }
            mode => len > 0 || mode.is_aead(),
        }
    }

    /// A recipe that names no IV may derive one or, as careless programs do, use zeros.
    fn with_each_iv(&self, recipe: Recipe) -> impl Iterator<Item = Recipe> + use<> {
        let iv_len = recipe.cipher.iv_len(recipe.mode);
        let may_be_zeros =
            iv_len > 0 && recipe.stated_iv_len().is_none() && !recipe.layout.is_openssl();
        let zeros = may_be_zeros.then(|| Recipe { iv: Some(vec![0; iv_len]), ..recipe.clone() });
        std::iter::once(recipe).chain(zeros)
    }
}
