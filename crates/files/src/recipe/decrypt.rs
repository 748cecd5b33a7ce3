//! Opening another program's file: settling on a recipe, then streaming by it.

use std::io::{self, Read, Write};
use std::time::{Duration, Instant};

use cipherlab_ciphers::{Direction, Key, Padding};

use super::armor::Decoder;
use super::body::{Body, Spool};
use super::complete::Recipe;
use super::encoding::Form;
use super::layout::{Ends, Slot};
use super::opened::Opened;
use super::sample::Sample;
use super::search::{Candidate, END_LEN, Search, Verdict};
use super::stated::{Coverage, Stated};
use super::{Error, Settings, survey};
use crate::{Result, Secret, Sink, Source};

/// Leaves room within the promised 10 s for the step that is under way, on a busy machine too.
pub const DEFAULT_SEARCH_TIME: Duration = Duration::from_secs(8);

/// Decrypts any number of inputs, finding whatever the settings leave open.
pub struct Decryptor {
    given: Settings,
    merged: Settings,
    secret: Secret,
    forms: Vec<Form>,
    coverage: Coverage,
    search_time: Duration,
    last_winner: Option<Recipe>,
}

impl Decryptor {
    pub fn new(settings: &Settings, secret: &Secret) -> Result<Self> {
        let merged = settings.merged()?;
        merged.check_secret(secret)?;
        let coverage = Coverage::of(settings, &merged, secret);
        if coverage == Coverage::Whole {
            Recipe::new(&merged, secret)?;
        } else {
            Search::check(&merged, secret)?;
        }
        let (given, forms, secret) = (settings.clone(), merged.forms(secret)?, secret.clone());
        Ok(Self {
            given,
            merged,
            secret,
            forms,
            coverage,
            search_time: DEFAULT_SEARCH_TIME,
            last_winner: None,
        })
    }

    /// Sets how long the search may take for each input.
    pub fn with_search_time(self, search_time: Duration) -> Self {
        Self { search_time, ..self }
    }

    /// Writes nothing until a recipe is settled on. With a tag, a sink that is not provisional gets
    /// nothing until that is verified. Without one, damage near the end shows only after the rest
    /// of a long input has been written.
    pub fn decrypt(&mut self, source: &mut Source, sink: &mut Sink) -> Result<Opened> {
        let samples = Sample::take(source, self.given.armor)?;
        let progress = source.progress();
        let start = Instant::now();
        let is_cancelled = || progress.is_cancelled();
        let chosen = self.choose(samples, &is_cancelled, &|| {
            is_cancelled() || start.elapsed() >= self.search_time
        });
        let (chosen, was_searched) =
            if is_cancelled() { return Err(crate::Error::Cancelled) } else { chosen? };

        let key = chosen.recipe.key(&chosen.keying)?;
        let mut input = Decoder::new(source, chosen.recipe.armor);
        let (chosen, trailing_zeros) = if chosen.recipe.mode.is_aead() && !sink.is_provisional() {
            let mut spool = Spool::new();
            io::copy(&mut input, &mut spool)?;
            stream(&chosen, &key, &mut spool.replay()?, &mut io::sink())?;
            stream(&chosen, &key, &mut spool.replay()?, sink)?
        } else {
            stream(&chosen, &key, &mut input, sink)?
        };
        let is_repeat = self.last_winner.as_ref() == Some(&chosen.recipe);
        let opened = Opened::new(&chosen, &self.merged, was_searched, is_repeat, trailing_zeros);
        self.last_winner = Some(chosen.recipe);
        Ok(opened)
    }

    /// The recipe to follow, and whether the search found it.
    fn choose(
        &self,
        mut samples: Vec<Sample>,
        is_cancelled: &(dyn Fn() -> bool + Sync),
        should_stop: &(dyn Fn() -> bool + Sync),
    ) -> Result<(Candidate, bool)> {
        samples.sort_by_key(|sample| Some(sample.armor) != self.merged.armor);
        let (secret, forms, last) = (&self.secret, &self.forms[..], self.last_winner.as_ref());
        let search =
            Search { settings: &self.merged, secret, forms, samples: &samples, last, should_stop };
        let follow = |settings: &Settings| {
            let recipe = &Recipe::new(settings, secret)?;
            Stated { recipe, given: &self.given, forms, is_cancelled, should_stop }.choose(&samples)
        };
        if self.coverage == Coverage::Whole {
            let stated = follow(&self.merged)?;
            // Valid padding is no proof, and the usual mistake is the digest.
            if !stated.is_proven()
                && samples[0].is_whole()
                && stated.recipe.derivation.kdf.is_salted()
            {
                let settings =
                    &Settings { kdf: None, digest: None, iterations: None, ..self.merged.clone() };
                let other = Search { settings, last: None, ..search }.run_quickly().ok();
                if let Some(other) = other.filter(|other| other.keying.key != stated.keying.key) {
                    return Err(Error::AnotherFits(vec![other.suggestion()]).into());
                }
            }
            return Ok((stated, false));
        }
        if self.coverage == Coverage::Partial {
            survey::expect_ciphertext(&samples[0])?;
        }
        match search.run() {
            Ok(winner) => Ok((winner, true)),
            Err(error @ Error::NotFound { .. }) if self.coverage == Coverage::Nearly => {
                let settings = self.with_default_layout(&samples[0]).ok_or(error)?;
                Ok((follow(&settings)?, true))
            }
            Err(error) => Err(error.into()),
        }
    }

    /// The settings with the layout that goes without saying, if one does.
    fn with_default_layout(&self, sample: &Sample) -> Option<Settings> {
        let Settings { layout, kdf, salt, mode, .. } = &self.merged;
        let default = match (&self.secret, kdf) {
            _ if layout.is_some() => return Some(self.merged.clone()),
            (Secret::Key(_), _) => "iv ciphertext tag",
            _ if mode.is_some_and(|mode| mode.is_aead()) => return None,
            _ if sample.is_openssl() => "Salted__ salt ciphertext",
            (_, Some(kdf)) if salt.is_some() || !kdf.is_salted() => "ciphertext",
            _ => return None,
        };
        Some(Settings { layout: default.parse().ok(), ..self.merged.clone() })
    }
}

/// Decrypts all of `input`. Returns the candidate with its padding settled, and the count of zeros
/// that end the output and may be padding.
fn stream(
    chosen: &Candidate,
    key: &Key,
    input: &mut (dyn Read + Send),
    output: &mut (dyn Write + Send),
) -> Result<(Candidate, usize)> {
    let Recipe { layout, mode, .. } = &chosen.recipe;
    let too_short = || Error::TooShort(layout.to_string());
    let mut header = Vec::new();
    input.take(layout.header_len() as u64).read_to_end(&mut header)?;
    let mut body = Body::new(key, Direction::Decrypt, &chosen.keying.iv)?;
    let (processed, mut end) = body.run(input, output, layout.trailer_len() + 2 * END_LEN)?;
    let trailer = end.split_off(end.len().checked_sub(layout.trailer_len()).ok_or_else(too_short)?);
    let ends = Ends { start: &header, end: Some(&trailer) };
    if !layout.matches(ends) {
        return Err(Error::WrongLayout(layout.to_string()).into());
    }

    let (len, block_len) = (processed + end.len() as u64, chosen.recipe.block_len());
    let extra = (len % block_len as u64) as usize;
    if extra > 0 && mode.needs_whole_blocks() {
        return Err(Error::PartialBlock { block_len, extra }.into());
    }
    let (last_piece, authenticator) = body.finish(end)?;
    if let Some(authenticator) = authenticator {
        authenticator
            .verify_truncated(layout.read(Slot::Tag, ends).ok_or_else(too_short)?)
            .map_err(|_| Error::BadTag)?;
    }
    let chosen = match chosen.finished(&last_piece, len) {
        Some(Verdict::Winner(finished)) => *finished,
        Some(Verdict::Unclear(error)) => return Err(error.into()),
        Some(Verdict::Nothing) | None => chosen.clone(),
    };
    let Recipe { padding, pad_to, .. } = chosen.recipe;
    let is_aligned =
        matches!(padding, Padding::None | Padding::Zeros) || len.is_multiple_of(pad_to as u64);
    let content = padding
        .unpad(&last_piece, pad_to)
        .ok()
        .filter(|_| is_aligned)
        .ok_or(Error::BadPadding(padding))?;
    // Nothing tells zeros that pad from zeros that belong, and dropping the latter would lose data.
    let kept = if padding == Padding::Zeros { &last_piece } else { content };
    output.write_all(kept)?;
    Ok((chosen, kept.len() - content.len()))
}
