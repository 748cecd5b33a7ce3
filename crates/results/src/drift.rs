//! How a machine's own pace changed between two runs, and what that does to each row.
//!
//! Two things change it. The clock rate scales all code alike, and the latency reference shows it.
//! A neighbour on the same core hardly touches serial code, yet can halve the speed of code that
//! fills the core; the throughput reference shows it. No one factor suits every row, so each row's
//! correction is a range, bounded by how much that row suffered within the runs.

use serde::Serialize;

use crate::stats::{self, Estimate};
use crate::{Run, Sample};

/// Disturbances only ever add time, so the quickest samples are the ones that repeat.
const BEST: f64 = 0.05;
const WORST: f64 = 0.9;
/// The most that a row is taken to suffer from a neighbour, as a power of the reference's loss.
/// AES-CBC decryption on VAES has reached 2.2.
const MOST_SENSITIVITY: f64 = 2.5;
/// A run in which the references' spreads differ by less saw too little of a neighbour to learn from.
const TELLING_SPREAD: f64 = 0.1;

/// The new run's pace over the old one's: below 1 is slower.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Drift {
    /// For code that waits on its own results.
    pub latency: f64,
    /// For code that fills the core.
    pub throughput: f64,
    /// Each run's spreads of the latency and the throughput reference.
    #[serde(skip)]
    spreads: [(f64, f64); 2],
}

impl Drift {
    /// `None` unless both runs timed the same two references.
    pub fn between(old: &Run, new: &Run) -> Option<Self> {
        let pair = |kind: &str| {
            let before =
                old.references.iter().find(|reference| reference.name.starts_with(kind))?;
            let after = new.references.iter().find(|reference| reference.name == before.name)?;
            Some([&before.samples[..], &after.samples[..]])
        };
        let (latency, throughput) = (pair("latency")?, pair("throughput")?);
        let pace = |[old, new]: [&[Sample]; 2]| time_at(old, BEST) / time_at(new, BEST);
        let spreads = [0, 1].map(|run| (spread(latency[run]), spread(throughput[run])));
        Some(Self { latency: pace(latency), throughput: pace(throughput), spreads })
    }

    /// Takes the machine's share out of the speed `ratio` of a row with these old and new samples.
    pub(crate) fn correct(&self, ratio: Estimate, samples: [&[Sample]; 2]) -> Estimate {
        let seen = self.sensitivity(samples);
        // The margin allows for how roughly a spread is known.
        let most = seen.map_or(MOST_SENSITIVITY, |seen| (0.15 + 1.5 * seen).min(MOST_SENSITIVITY));
        let pace = |sensitivity| self.latency * (self.throughput / self.latency).powf(sensitivity);
        Estimate {
            value: ratio.value / pace(seen.unwrap_or(1.0).min(most)),
            low: ratio.low / pace(0.0).max(pace(most)),
            high: ratio.high / pace(0.0).min(pace(most)),
            ..ratio
        }
    }

    /// How much the row suffered from a neighbour: 0 is as the latency reference, 1 as the other.
    fn sensitivity(&self, samples: [&[Sample]; 2]) -> Option<f64> {
        let seen =
            self.spreads.iter().zip(samples).filter_map(|(&(latency, throughput), samples)| {
                let share = (spread(samples) - latency) / (throughput - latency);
                (throughput - latency > TELLING_SPREAD).then_some(share.max(0.0))
            });
        seen.reduce(f64::max)
    }
}

/// The seconds that a call takes when nothing disturbs it.
pub(crate) fn best_time(samples: &[Sample], alpha: f64) -> Estimate {
    stats::low_quantile_estimate(samples.iter().map(Sample::seconds_per_call), BEST, alpha)
}

fn time_at(samples: &[Sample], fraction: f64) -> f64 {
    stats::quantile(samples.iter().map(Sample::seconds_per_call), fraction)
}

fn spread(samples: &[Sample]) -> f64 {
    (time_at(samples, WORST) / time_at(samples, BEST)).ln()
}
