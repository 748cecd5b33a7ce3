//! The speed targets of our ciphers: the plan that measures them, and how each turned out.

mod file;

use cipherlab_ciphers::Cipher;
use cipherlab_results::{
    Estimate, Filter, OURS, Operation, Ratio, Results, Row, Selection, Workload,
};

/// The time that measuring every target gets by default.
const SECONDS_FOR_ALL: f64 = 170.0;

/// A speed to reach, as a multiple of another.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub group: String,
    pub point: Point,
    /// `None` is the fastest other library at the same point.
    baseline: Option<Baseline>,
    pub ratio: f64,
}

/// What is measured.
#[derive(Clone, Debug, PartialEq)]
pub struct Point {
    pub workload: Workload,
    pub cipher: String,
    pub mode: String,
    pub direction: Operation,
    pub bytes: u64,
    pub threads: u32,
}

/// One of our own rows to measure against.
#[derive(Clone, Debug, PartialEq)]
struct Baseline {
    point: Point,
    /// Whether its speed is first divided by the bytes in a block.
    per_block_byte: bool,
}

/// How a target turned out.
#[derive(Clone, Debug)]
pub struct Outcome<'a> {
    pub target: &'a Target,
    pub ours: &'a Row,
    /// The row that ours is measured against, with the ratio. `None` if no peer has the operation.
    pub against: Option<(&'a Row, Estimate)>,
}

/// Whether a target was reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The median ratio reaches it.
    Met,
    /// The median falls short, but the interval reaches it.
    Unsure,
    Short,
    /// There is nothing to measure against.
    NoPeer,
}

impl Target {
    /// The targets that match the filter's workloads, ciphers, modes, directions, sizes and threads.
    pub fn matching(filter: &Filter) -> Vec<Self> {
        let matches = |Target { point, .. }: &Target| {
            filter.allows_cipher(&point.cipher)
                && filter.allows_mode(&point.mode)
                && is_chosen(&filter.workloads, &point.workload)
                && is_chosen(&filter.directions, &point.direction)
                && is_chosen(&filter.sizes, &point.bytes)
                && is_chosen(&filter.threads, &point.threads)
        };
        file::targets().into_iter().filter(matches).collect()
    }

    /// A share of the whole set's time, and enough for a few targets to be sharp.
    pub fn usual_seconds(targets: &[Self]) -> f64 {
        (SECONDS_FOR_ALL * targets.len() as f64 / file::targets().len() as f64).max(3.0)
    }

    /// What must be measured to judge it.
    pub fn selections(&self, backends: &[String]) -> Vec<Selection> {
        let selection = |point: &Point| Selection {
            workload: point.workload,
            ciphers: vec![point.cipher.clone()],
            modes: vec![point.mode.clone()],
            directions: vec![point.direction],
            sizes: Vec::from_iter((point.bytes > 0).then_some(point.bytes)),
            threads: vec![point.threads],
            providers: Vec::from_iter(self.baseline.is_some().then(|| OURS.to_owned())),
            backends: backends.to_vec(),
            ..Selection::default()
        };
        std::iter::once(&self.point)
            .chain(self.baseline.as_ref().map(|baseline| &baseline.point))
            .map(selection)
            .collect()
    }

    /// Judges it by one run; `None` if that run lacks our row.
    pub fn outcome<'a>(&'a self, results: &'a Results, run: usize) -> Option<Outcome<'a>> {
        let rows_at =
            |point: &'a Point| results.rows_of(run).filter(move |row| point.is_measured_by(row));
        let ours = rows_at(&self.point).find(|row| row.provider == OURS)?;
        let other = match &self.baseline {
            Some(baseline) => {
                rows_at(&baseline.point).find(|row| row.contender() == ours.contender())
            }
            None => rows_at(&self.point)
                .filter(|row| row.library() != OURS)
                .max_by(|a, b| a.speed().value.total_cmp(&b.speed().value)),
        };
        let against = other
            .map(|other| (other, Ratio::of(ours, other).estimate.scaled(self.baseline_divisor())));
        Some(Outcome { target: self, ours, against })
    }

    fn baseline_divisor(&self) -> f64 {
        let divided = self.baseline.as_ref().filter(|baseline| baseline.per_block_byte);
        let block_len =
            divided.and_then(|baseline| baseline.point.cipher.parse::<Cipher>().ok()?.block_len());
        block_len.unwrap_or(1) as f64
    }
}

fn is_chosen<T: PartialEq>(chosen: &[T], value: &T) -> bool {
    chosen.is_empty() || chosen.contains(value)
}

impl Point {
    fn is_measured_by(&self, Row { task, .. }: &Row) -> bool {
        (task.workload, task.direction, task.bytes, task.threads)
            == (self.workload, self.direction, self.bytes, self.threads)
            && task.cipher == self.cipher
            && task.mode == self.mode
    }
}

impl Outcome<'_> {
    pub fn verdict(&self) -> Verdict {
        match self.against {
            None => Verdict::NoPeer,
            Some((_, ratio)) if ratio.value >= self.target.ratio => Verdict::Met,
            Some((_, ratio)) if ratio.high >= self.target.ratio => Verdict::Unsure,
            Some(_) => Verdict::Short,
        }
    }
}

#[cfg(test)]
mod tests {
    use cipherlab_results::{Plan, Run, Sample};

    use super::*;
    use crate::{Setup, cases};

    /// Results in which each case of the targets' plan has the speed that `speed` gives it.
    fn measure(targets: &[Target], speed: impl Fn(&cases::Case) -> f64) -> Results {
        let selections = targets.iter().flat_map(|target| target.selections(&[])).collect();
        let cases =
            cases::expand(&Plan { selections, ..Plan::default() }, &Setup::default()).unwrap();
        let row = |case: &cases::Case| {
            let sample = Sample { calls: 1, seconds: 1.0 / speed(case), ..Sample::default() };
            Row::new(case.task.clone(), case.provider.name(), vec![sample])
        };
        Results {
            runs: vec![Run::default()],
            rows: cases.iter().map(row).collect(),
            ..Results::default()
        }
    }

    fn of_mode(cipher: &str, mode: &str) -> Vec<Target> {
        Target::matching(&Filter {
            ciphers: vec![cipher.to_owned()],
            modes: vec![mode.to_owned()],
            ..Filter::default()
        })
    }

    #[test]
    fn the_plan_measures_every_target_and_its_baseline() {
        let targets = Target::matching(&Filter::default());
        let results = measure(&targets, |_| 1.0);
        for target in &targets {
            assert!(
                target.outcome(&results, 0).is_some_and(|outcome| outcome.against.is_some()),
                "{target:?}"
            );
        }
    }

    #[test]
    fn a_target_is_judged_against_the_fastest_peer() {
        let targets = of_mode("aes", "xts");
        let results =
            measure(&targets, |case| if case.provider.name() == "nettle" { 2.0 } else { 1.0 });
        let outcome = targets[0].outcome(&results, 0).unwrap();
        let (peer, ratio) = outcome.against.unwrap();
        assert_eq!(
            (peer.provider.as_str(), ratio.value, outcome.verdict()),
            ("nettle", 0.5, Verdict::Short)
        );
    }

    #[test]
    fn cfb8_decryption_is_judged_against_ecb_over_the_block() {
        let targets = of_mode("aes", "cfb8");
        assert_eq!(targets.iter().map(|target| target.ratio).collect::<Vec<_>>(), [1.5, 0.8]);
        let results = measure(&targets, |case| if case.task.mode == "ecb" { 16.0 } else { 1.0 });
        let outcome = targets[1].outcome(&results, 0).unwrap();
        assert_eq!((outcome.against.unwrap().1.value, outcome.verdict()), (1.0, Verdict::Met));
    }
}
