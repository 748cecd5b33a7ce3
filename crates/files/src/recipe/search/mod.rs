//! Finding the recipe of a file from its one password or key.
//!
//! The search goes in stages from the cheap and likely to the costly and rare, on a sample of fixed
//! size. A stage always runs to its end, because a near miss (the right key with the wrong IV, say)
//! reads well too and must meet the truth to lose to it. It never tries another password.

mod candidate;
mod job;
mod reading;
mod score;
mod space;
mod trial;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use cipherlab_ciphers::{Cipher, Mode};

pub(super) use candidate::{Candidate, Verdict, judge};
pub(super) use reading::Doubt;
pub(super) use score::is_utf8_text;
pub(super) use trial::{END_LEN, Trial};

use super::complete::Recipe;
use super::encoding::Form;
use super::kdf::{Derivation, ShouldStop};
use super::layout::Slot;
use super::sample::Sample;
use super::{Error, Kdf, PasswordEncoding, Settings, named, wrong_call};
use crate::Secret;
use crate::system::cores;
use job::{Findings, Job};
use space::Effort;

/// The effort of each stage, and whether it takes the password as given or its accidents.
const STAGES: [(Effort, bool); 9] = [
    (Effort::Direct, true),
    (Effort::Usual, true),
    (Effort::Direct, false),
    (Effort::Usual, false),
    (Effort::Unusual, true),
    (Effort::Heavy, true),
    (Effort::Heaviest, true),
    (Effort::Unusual, false),
    (Effort::Heavy, false),
];
/// The stages that take no time to speak of.
const QUICK_STAGES: usize = 2;
/// The luck of a named recipe, of which only about 2^4 fit any one file.
const NAMED_LUCK: f64 = 4.0;

pub(super) struct Search<'a> {
    /// Merged settings, which every candidate agrees with.
    pub settings: &'a Settings,
    pub secret: &'a Secret,
    pub forms: &'a [Form],
    pub samples: &'a [Sample],
    /// The winner for the previous file.
    pub last: Option<&'a Recipe>,
    pub should_stop: ShouldStop<'a>,
}

impl Search<'_> {
    /// Refuses settings that leave no cipher to try with this secret.
    pub fn check(settings: &Settings, secret: &Secret) -> crate::Result<()> {
        if let Some(spec) = settings.cipher {
            let cipher = settings.sized_cipher(spec, key_len(secret))?;
            if let Some(mode) = settings.mode.filter(|&mode| !cipher.supports(mode)) {
                return Err(wrong_call(cipherlab_ciphers::Error::UnsupportedMode { cipher, mode }));
            }
        }
        let halves = if settings.mode == Some(Mode::Xts) { 2 } else { 1 };
        if let (Some(bits), Some(len)) = (settings.key_bits, key_len(secret))
            && halves * bits != 8 * len
        {
            return Err(wrong_call(format!(
                "the key has {} bits, not {}; check it or --key-bits",
                8 * len,
                halves * bits
            )));
        }
        // Without settings the input may be sealed, where a key has any length.
        let is_narrowed = *settings != Settings::default();
        if is_narrowed && space::ciphers(settings, key_len(secret), &[], Effort::Direct).is_empty()
        {
            return Err(wrong_call(
                "no cipher takes a key of this size; check the key and the flags",
            ));
        }
        Ok(())
    }

    pub fn run(&self) -> Result<Candidate, Error> {
        self.run_stages(&STAGES)
    }

    pub fn run_quickly(&self) -> Result<Candidate, Error> {
        self.run_stages(&STAGES[..QUICK_STAGES])
    }

    fn run_stages(&self, stages: &[(Effort, bool)]) -> Result<Candidate, Error> {
        if let Verdict::Winner(winner) = judge(self.run_jobs(&self.jobs_like_last(), &mut 0)) {
            return Ok(*winner);
        }
        let mut trials = 0;
        let mut unproven = Vec::new();
        for &(effort, as_given) in stages {
            let candidates = self.run_jobs(&self.jobs(effort, as_given), &mut trials);
            match judge(candidates.clone()) {
                Verdict::Winner(winner) => return Ok(*winner),
                Verdict::Unclear(error) => return Err(error),
                Verdict::Nothing => unproven.extend(candidates),
            }
        }
        Err(Error::NotFound {
            candidates: candidate::suggestions(unproven),
            timed_out: (self.should_stop)(),
        })
    }

    fn jobs(&self, effort: Effort, as_given: bool) -> Vec<Job<'_>> {
        let forms = self.forms.iter().filter(|form| form.is_given == as_given);
        let mut jobs = Vec::new();
        for (form, sample) in
            forms.flat_map(|form| self.samples.iter().map(move |sample| (form, sample)))
        {
            // Without a header the salt's place is a guess, and each guess multiplies the cost.
            let is_salt_known = sample.is_openssl()
                || self.settings.salt.is_some()
                || self.settings.layout.is_some();
            let is_affordable = |salt: &[u8], place: usize| match effort {
                _ if is_salt_known => true,
                Effort::Heaviest => salt.len() == 16 && place < 4,
                _ => as_given || effort <= Effort::Usual,
            };
            for (place, (salt, layouts)) in
                space::layouts_by_salt(self.settings, sample).into_iter().enumerate()
            {
                let derivations = match self.secret {
                    Secret::Password(_) if is_affordable(&salt, place) => {
                        space::derivations(self.settings, effort, &salt, sample.is_openssl())
                    }
                    Secret::Key(_) if effort == Effort::Direct && salt.is_empty() => {
                        vec![(Derivation::usual(Kdf::None), vec![1])]
                    }
                    _ => continue,
                };
                jobs.extend(derivations.into_iter().map(|(derivation, counts)| Job {
                    settings: self.settings,
                    ciphers: self.ciphers(derivation, form, effort),
                    salt: salt.clone(),
                    layouts: layouts.clone(),
                    sample,
                    form,
                    derivation,
                    counts,
                }));
            }
        }
        jobs
    }

    /// The last winner's key derivation, still with every cipher and mode, so that the last winner
    /// cannot win again as a near miss.
    fn jobs_like_last(&self) -> Vec<Job<'_>> {
        let Some(last) = self.last else { return Vec::new() };
        let Some(form) = self.forms.iter().find(|form| form.encoding == last.encoding) else {
            return Vec::new();
        };
        let jobs_for = |sample| {
            let groups = space::layouts_by_salt(self.settings, sample).into_iter();
            let alike = groups.filter(|(_, layouts)| {
                layouts[0].len_of(Slot::Salt) == last.layout.len_of(Slot::Salt)
            });
            alike.map(move |(salt, layouts)| Job {
                settings: self.settings,
                ciphers: self.ciphers(last.derivation, form, Effort::Direct),
                derivation: last.derivation,
                counts: vec![last.derivation.iterations],
                sample,
                form,
                salt,
                layouts,
            })
        };
        self.samples.iter().flat_map(jobs_for).collect()
    }

    fn ciphers(&self, derivation: Derivation, form: &Form, effort: Effort) -> Vec<Cipher> {
        // A password or its digest may be the key just as it is.
        let own_len =
            if derivation.kdf == Kdf::Pad { Some(form.bytes.len()) } else { derivation.capacity() };
        space::ciphers(self.settings, key_len(self.secret), own_len.as_slice(), effort)
    }

    /// Runs `jobs` on every core, and adds their trials to the count so far.
    fn run_jobs(&self, jobs: &[Job], trials: &mut usize) -> Vec<Candidate> {
        let next = AtomicUsize::new(0);
        let work = || -> Vec<(usize, Findings)> {
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let due = indices.take_while(|&index| index < jobs.len() && !(self.should_stop)());
            due.map(|index| (index, jobs[index].run(self.should_stop))).collect()
        };
        let threads = cores().min(jobs.len());
        let mut all = thread::scope(|scope| {
            let helpers: Vec<_> = (1..threads)
                .flat_map(|_| thread::Builder::new().spawn_scoped(scope, work))
                .collect();
            let mut all = work();
            for helper in helpers {
                all.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
            all
        });
        all.sort_by_key(|(index, _)| *index);
        *trials += all.iter().map(|(_, findings)| findings.trials).sum::<usize>();
        let mut candidates: Vec<_> =
            all.into_iter().flat_map(|(_, findings)| findings.candidates).collect();
        self.weigh_likelihood(&mut candidates, *trials);
        candidates
    }

    fn weigh_likelihood(&self, candidates: &mut [Candidate], trials: usize) {
        if candidates.is_empty() {
            return;
        }
        let complete = |settings: &Settings| Recipe::new(settings, self.secret).ok();
        let with_given = |base: &Settings| Settings {
            salt: self.settings.salt.clone(),
            iv: self.settings.iv.clone(),
            ..base.clone()
        };
        let named: Vec<_> =
            named().iter().filter_map(|named| complete(&with_given(&named.settings))).collect();
        let luck = (trials as f64).log2();
        for Candidate { recipe, luck: own_luck, .. } in candidates {
            let is_last = self
                .last
                .is_some_and(|last| is_alike(last, recipe) && last.encoding == recipe.encoding);
            let is_named = recipe.encoding == PasswordEncoding::default()
                && named
                    .iter()
                    .any(|named| is_alike(named, recipe) && named.padding == recipe.padding);
            *own_luck = if is_last || is_named { luck.min(NAMED_LUCK) } else { luck };
        }
    }
}

fn is_alike(one: &Recipe, other: &Recipe) -> bool {
    (one.cipher, one.mode, one.derivation, &one.layout, &one.iv)
        == (other.cipher, other.mode, other.derivation, &other.layout, &other.iv)
}

fn key_len(secret: &Secret) -> Option<usize> {
    match secret {
        Secret::Key(key) => Some(key.bytes().len()),
        Secret::Password(_) => None,
    }
}
