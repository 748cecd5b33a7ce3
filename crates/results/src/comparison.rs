//! Comparing separate runs.
//!
//! A shared machine changes pace from one run to the next, which no interval within a run shows.
//! So two runs on one machine are compared relative to their reference workloads. A cipher may
//! follow any of the references, so its interval spans the correction by each.

use std::collections::HashMap;

use crate::stats::{self, ALPHA, Estimate};
use crate::{Difference, Machine, Ratio, Results, Row, Run, Sample, Task};

/// A new run against an old one.
#[derive(Clone, Debug)]
pub struct Comparison<'a> {
    pub old: &'a Run,
    pub new: &'a Run,
    /// Each shared reference workload's new speed over its old. Empty if nothing was corrected.
    pub drift: Vec<(&'a str, f64)>,
    /// The rows that both runs have, most slowed first.
    pub changes: Vec<Change<'a>>,
    pub only_old: Vec<&'a Row>,
    pub only_new: Vec<&'a Row>,
}

/// One row in both runs.
#[derive(Clone, Copy, Debug)]
pub struct Change<'a> {
    pub old: &'a Row,
    pub new: &'a Row,
    /// New speed over old, corrected for drift. The intervals of all rows hold together at 95%.
    pub ratio: Estimate,
}

impl Change<'_> {
    pub fn difference(&self) -> Difference {
        Ratio { estimate: self.ratio, paired: false }.difference()
    }

    /// Whether the whole interval says that a call takes more than `fraction` longer.
    pub fn is_slower_by(&self, fraction: f64) -> bool {
        self.ratio.has_interval() && 1.0 / self.ratio.high > 1.0 + fraction
    }

    /// Whether the ratio is past that threshold, but its interval leaves room for doubt.
    pub fn may_be_slower_by(&self, fraction: f64) -> bool {
        1.0 / self.ratio.value > 1.0 + fraction && !self.is_slower_by(fraction)
    }
}

impl<'a> Comparison<'a> {
    /// Compares each run of `new` with the run of `old` on the same machine, or else with its first.
    pub fn all(old: &'a Results, new: &'a Results) -> Vec<Self> {
        let compare = |(index, run): (usize, &Run)| {
            let likeness =
                |other: &Run| (is_same(&other.machine, &run.machine), other.name == run.name);
            // Reversed, because the last of equals is taken.
            let baseline =
                (0..old.runs.len()).rev().max_by_key(|&other| likeness(&old.runs[other]))?;
            Some(Self::of((old, baseline), (new, index)))
        };
        new.runs.iter().enumerate().filter_map(compare).collect()
    }

    /// Compares two runs, each given as results and an index into their runs.
    pub fn of(old: (&'a Results, usize), new: (&'a Results, usize)) -> Self {
        let (old_run, new_run) = (&old.0.runs[old.1], &new.0.runs[new.1]);
        let mut unmatched: HashMap<_, &Row> =
            old.0.rows_of(old.1).map(|row| (identity(row), row)).collect();
        let (mut pairs, mut only_new) = (Vec::new(), Vec::new());
        for row in new.0.rows_of(new.1) {
            match unmatched.remove(&identity(row)) {
                Some(before) => pairs.push((before, row)),
                None => only_new.push(row),
            }
        }
        let only_old =
            old.0.rows_of(old.1).filter(|row| unmatched.contains_key(&identity(row))).collect();
        let drift = drift(old_run, new_run);
        let alpha = ALPHA / pairs.len() as f64;
        let change = |(old, new): (&'a Row, &'a Row)| {
            let ratio = time(&old.samples, alpha).over(time(&new.samples, alpha));
            Change { old, new, ratio: corrected(ratio, &drift) }
        };
        let mut changes: Vec<Change> = pairs.into_iter().map(change).collect();
        changes.sort_by(|a, b| a.ratio.value.total_cmp(&b.ratio.value));
        Self { old: old_run, new: new_run, drift, changes, only_old, only_new }
    }

    pub fn is_same_machine(&self) -> bool {
        is_same(&self.old.machine, &self.new.machine)
    }

    /// The geometric mean of all the ratios.
    pub fn overall(&self) -> f64 {
        let logs = self.changes.iter().map(|change| change.ratio.value.ln());
        (logs.sum::<f64>() / self.changes.len() as f64).exp()
    }
}

/// Host names are left out, because a CI service gives the same hardware a new one for each job.
fn is_same(one: &Machine, other: &Machine) -> bool {
    (&one.cpu, &one.architecture, one.cores, &one.os)
        == (&other.cpu, &other.architecture, other.cores, &other.os)
}

fn identity(row: &Row) -> (&Task, &str, Option<&str>) {
    (&row.task, &row.provider, row.backend.as_deref())
}

fn time(samples: &[Sample], alpha: f64) -> Estimate {
    stats::median_estimate_at(samples.iter().map(Sample::seconds_per_call), alpha)
}

fn drift<'a>(old: &'a Run, new: &Run) -> Vec<(&'a str, f64)> {
    if !is_same(&old.machine, &new.machine) {
        return Vec::new();
    }
    let shared = old.references.iter().filter_map(|before| {
        let after = new.references.iter().find(|after| after.name == before.name)?;
        Some((
            before.name.as_str(),
            time(&before.samples, ALPHA).value / time(&after.samples, ALPHA).value,
        ))
    });
    shared.collect()
}

fn corrected(ratio: Estimate, drift: &[(&str, f64)]) -> Estimate {
    let factors = || drift.iter().map(|(_, factor)| *factor);
    let (Some(least), Some(most)) = (factors().reduce(f64::min), factors().reduce(f64::max)) else {
        return ratio;
    };
    let value = ratio.value / stats::median(factors());
    Estimate { value, low: ratio.low / most, high: ratio.high / least, ..ratio }
}
