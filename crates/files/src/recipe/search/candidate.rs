//! Recipes that yield something, and the rule by which one of them wins.

use std::collections::HashSet;

use super::reading::{Decrypted, Doubt, Reading};
use super::trial::END_LEN;
use crate::recipe::complete::{Keying, Recipe};
use crate::recipe::{Error, Suggestion};

/// The strength at which a key counts as right: luck gets that far once in 2^18 searches.
const PROOF: f64 = 18.0;
/// The strength at which a candidate can stand in another's way.
const CONTENTION: f64 = 8.0;
/// The lead in rank that makes a win clear.
const MARGIN: f64 = 10.0;
const MOST_SUGGESTIONS: usize = 5;

#[derive(Clone)]
pub(in crate::recipe) struct Candidate {
    pub recipe: Recipe,
    pub keying: Keying,
    pub reading: Reading,
    /// The bits of evidence that luck accounts for, given how many recipes were as likely.
    pub(super) luck: f64,
    /// The start of the plaintext, if the padding stays open until the input's end is reached.
    unfinished: Option<Decrypted>,
}

pub(in crate::recipe) enum Verdict {
    Winner(Box<Candidate>),
    /// The secret is right, but the recipe or the input is in doubt.
    Unclear(Error),
    Nothing,
}

impl Candidate {
    pub(super) fn new(
        recipe: Recipe,
        keying: Keying,
        reading: Reading,
        unfinished: Option<Decrypted>,
    ) -> Self {
        let recipe = Recipe { padding: reading.padding, pad_to: reading.pad_to, ..recipe };
        Self { recipe, keying, reading, luck: 3.0, unfinished }
    }

    fn strength(&self) -> f64 {
        self.reading.evidence - self.luck
    }

    pub fn is_proven(&self) -> bool {
        self.strength() >= PROOF
    }

    pub fn suggestion(&self) -> Suggestion {
        Suggestion { flags: self.recipe.to_settings().flags(), remark: self.reading.remark() }
    }

    /// Judges the padding, if that was left open, by the last piece of a plaintext of `len` bytes.
    pub fn finished(&self, last_piece: &[u8], len: u64) -> Option<Verdict> {
        // An even offset keeps UTF-16 in step.
        let end_len = END_LEN + (len % 2) as usize;
        let decrypted = self
            .unfinished
            .as_ref()?
            .ending_in(&last_piece[last_piece.len().saturating_sub(end_len)..], len);
        let readings = decrypted.readings(&self.recipe, true).into_iter();
        let finished = |reading| Self::new(self.recipe.clone(), self.keying.clone(), reading, None);
        // The key is no longer in question.
        Some(judge(readings.map(|reading| Self { luck: -PROOF, ..finished(reading) }).collect()))
    }
}

pub(in crate::recipe) fn judge(mut candidates: Vec<Candidate>) -> Verdict {
    candidates.retain(|candidate| candidate.strength() >= CONTENTION);
    let proven: HashSet<_> = candidates
        .iter()
        .filter(|candidate| candidate.is_proven())
        .map(|proven| proven.reading.fingerprint)
        .collect();
    candidates
        .sort_by(|a, b| b.reading.rank.total_cmp(&a.reading.rank).then(a.luck.total_cmp(&b.luck)));
    let mut contenders = distinct(candidates);
    match &contenders[..] {
        [best, ..] if !proven.contains(&best.reading.fingerprint) => Verdict::Nothing,
        [best, ..] if best.reading.doubt == Some(Doubt::Tag) => Verdict::Unclear(Error::BadTag),
        [best, others @ ..] => {
            let rivals = others
                .iter()
                .take_while(|other| best.reading.rank - other.reading.rank < MARGIN)
                .count();
            if rivals == 0 && best.reading.doubt.is_none() {
                return Verdict::Winner(contenders.swap_remove(0).into());
            }
            let listed = contenders.iter().take(MOST_SUGGESTIONS.min(1 + rivals));
            Verdict::Unclear(Error::Unclear(listed.map(Candidate::suggestion).collect()))
        }
        [] => Verdict::Nothing,
    }
}

/// The strongest of candidates among which none is proven.
pub(super) fn suggestions(mut candidates: Vec<Candidate>) -> Vec<Suggestion> {
    candidates.sort_by(|a, b| b.strength().total_cmp(&a.strength()));
    distinct(candidates).iter().take(MOST_SUGGESTIONS).map(Candidate::suggestion).collect()
}

/// The first candidate for each output.
fn distinct(mut candidates: Vec<Candidate>) -> Vec<Candidate> {
    let mut outputs = HashSet::new();
    candidates.retain(|candidate| outputs.insert(candidate.reading.fingerprint));
    candidates
}
